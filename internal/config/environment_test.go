package config

import (
	"testing"

	"stampede/internal/scenario"
	"stampede/internal/testkit"
)

func environmentOf(variables map[string]string) Environment {
	return func(name string) string { return variables[name] }
}

// proxyOf is the address of the proxy that a scenario would use, or empty if it would use none.
func proxyOf(t *testing.T, s *scenario.Scenario) string {
	t.Helper()
	proxy, err := s.Transport.ProxyFor(s.Requests.Origins[0])
	testkit.NoError(t, err)
	if proxy == nil {
		return ""
	}
	return proxy.Host
}

func TestTheProxyComesOnlyFromTheGivenEnvironment(t *testing.T) {
	t.Setenv("http_proxy", "process.test:1")
	for _, c := range []struct {
		name      string
		url       string
		variables map[string]string
		want      string
	}{
		{"none given", "http://api.test", nil, ""},
		{"upper case", "http://api.test", map[string]string{"HTTP_PROXY": "a.test:1"}, "a.test:1"},
		{"both cases", "http://api.test", map[string]string{"HTTP_PROXY": "a.test:1", "http_proxy": "b.test:1"}, "b.test:1"},
		{"https", "https://api.test", map[string]string{"HTTP_PROXY": "a.test:1", "HTTPS_PROXY": "b.test:1"}, "b.test:1"},
		{"excepted", "http://api.test", map[string]string{"HTTP_PROXY": "a.test:1", "NO_PROXY": "api.test"}, ""},
	} {
		cfg, err := Build(Input{"url": {{Text: c.url}}}, Run, environmentOf(c.variables))
		testkit.NoError(t, err)
		testkit.Equal(t, c.name, proxyOf(t, &cfg.Scenario), c.want)
	}
}
