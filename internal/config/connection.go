package config

import (
	"fmt"
	"os"
	"strings"

	"stampede/internal/files"
	"stampede/internal/spec"
	"stampede/internal/transport"
)

// Connection reads only the options of GroupConnection, for a command that runs no scenario.
func Connection(in Input, env Environment) (transport.Options, error) {
	r := &reader{in: in, env: env, read: files.ReadBytes}
	options := readConnection(r)
	return options, r.err
}

func readConnection(r *reader) transport.Options {
	options := transport.Options{
		HTTP2:       get(r, "http", "1.1", spec.OneOf(httpVersions...)) == "2",
		Connections: get(r, "connections", 0, spec.Int(1, maxConcurrency)),
		Streams:     get(r, "streams", 0, spec.Int(1, maxConcurrency)),
		NoKeepAlive: get(r, "no-keepalive", false, spec.Bool),
		Insecure:    get(r, "insecure", false, spec.Bool),
		ConnectTo:   getAll(r, "connect-to", transport.ParseRedirection),
		UnixSocket:  readUnixSocket(r),
		Proxy:       r.env.proxyFunc(),
	}
	readTLS(r, &options)
	if !options.HTTP2 {
		for _, name := range []string{"connections", "streams"} {
			r.refuseIfGiven(name, "this applies only with --http 2; with HTTP/1.1, use -c to limit the connections")
		}
	}
	switch {
	case r.has("key") && !r.has("cert"):
		r.refuse("key", "a key needs its certificate; add --cert")
	case options.HTTP2 && options.NoKeepAlive:
		r.refuse("no-keepalive", "HTTP/2 always reuses its connections; leave out this or --http 2")
	}
	return options
}

func readUnixSocket(r *reader) string {
	if !r.has("unix-socket") {
		return ""
	}
	v := r.last("unix-socket")
	path := v.path(get(r, "unix-socket", "", parsePath))
	isAbstract := strings.HasPrefix(v.Text, "@") // such a socket has no file
	if _, err := os.Stat(path); err != nil && !isAbstract {
		r.fail(v, fmt.Errorf("there is no socket at %s", path))
	}
	return path
}
