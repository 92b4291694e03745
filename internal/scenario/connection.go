package scenario

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"stampede/internal/spec"
	"stampede/internal/textfile"
	"stampede/internal/transport"
)

// Connection reads the options of GroupConnection by themselves.
func Connection(in Input) (transport.Options, error) {
	r := &reader{in: in, read: textfile.Bytes}
	options := r.connection()
	return options, r.err
}

func (r *reader) connection() transport.Options {
	o := transport.Options{
		HTTP2:       get(r, "http", "1.1", spec.OneOf("1.1", "2")) == "2",
		Connections: get(r, "connections", 0, spec.Int(1, maxConcurrency)),
		Streams:     get(r, "streams", 0, spec.Int(1, maxConcurrency)),
		NoKeepAlive: get(r, "no-keepalive", false, spec.Bool),
		Insecure:    get(r, "insecure", false, spec.Bool),
		ConnectTo:   getAll(r, "connect-to", transport.ParseRedirection),
		Proxy:       httpproxy.FromEnvironment().ProxyFunc(),
	}
	if r.has("unix-socket") {
		v := r.last("unix-socket")
		o.UnixSocket = v.path(get(r, "unix-socket", "", parsePath))
		if _, err := os.Stat(o.UnixSocket); err != nil && !strings.HasPrefix(v.Text, "@") {
			r.fail(v, fmt.Errorf("there is no socket at %s", o.UnixSocket))
		}
	}
	if r.has("cacert") {
		if o.Roots = x509.NewCertPool(); !o.Roots.AppendCertsFromPEM(r.pem("cacert")) {
			r.refuse("cacert", "the file holds no certificate in PEM form")
		}
	}
	if r.has("cert") {
		keyOption := "cert" // which may hold both
		if r.has("key") {
			keyOption = "key"
		}
		certificate, err := tls.X509KeyPair(r.pem("cert"), r.pem(keyOption))
		if o.Certificate = &certificate; err != nil {
			r.fail(r.last("cert"), errors.New("that is not a certificate and its key in PEM form; give the key with --key, without a passphrase"))
		}
	}
	for _, name := range []string{"connections", "streams"} {
		if r.has(name) && !o.HTTP2 {
			r.refuse(name, "this is for --http 2; with HTTP/1.1, -c sets the connections")
		}
	}
	switch {
	case r.has("key") && !r.has("cert"):
		r.refuse("key", "a key needs its certificate; add --cert")
	case o.HTTP2 && o.NoKeepAlive:
		r.refuse("no-keepalive", "HTTP/2 always keeps its connections")
	}
	return o
}

func (r *reader) pem(name string) []byte {
	return []byte(r.text(r.last(name), r.last(name).Text, 16*textfile.MiB))
}

// ProxyAuthorization is the value of that header on the first request, or empty if it has none.
func (s *Scenario) ProxyAuthorization() string {
	if proxy, _ := s.Transport.ProxyFor(s.Requests.Origins[0]); proxy != nil && proxy.User != nil {
		return transport.BasicAuth(proxy.User)
	}
	return ""
}
