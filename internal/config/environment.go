package config

import (
	"cmp"
	"net/url"

	"golang.org/x/net/http/httpproxy"
)

// Environment looks up an environment variable, as os.Getenv does. A nil Environment has no variables.
type Environment func(name string) string

func (env Environment) get(name string) string {
	if env == nil {
		return ""
	}
	return env(name)
}

// with returns env, with the given variables in place of its own.
func (env Environment) with(variables map[string]string) Environment {
	return func(name string) string { return cmp.Or(variables[name], env.get(name)) }
}

// proxyFunc chooses the proxy for a URL. It reads the variables that httpproxy.FromEnvironment does, in the same order.
func (env Environment) proxyFunc() func(*url.URL) (*url.URL, error) {
	proxies := httpproxy.Config{
		HTTPProxy:  cmp.Or(env.get("http_proxy"), env.get("HTTP_PROXY")),
		HTTPSProxy: cmp.Or(env.get("https_proxy"), env.get("HTTPS_PROXY")),
		NoProxy:    cmp.Or(env.get("no_proxy"), env.get("NO_PROXY")),
		CGI:        env.get("REQUEST_METHOD") != "",
	}
	return proxies.ProxyFunc()
}
