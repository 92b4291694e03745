package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"stampede/internal/files"
	"stampede/internal/request/targets"
	"stampede/internal/spec"
	"stampede/internal/transport"
)

// Connection reads the options of GroupConnection by themselves.
func Connection(in Input) (transport.Options, error) {
	r := &reader{in: in, read: files.ReadBytes}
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
	r.readTLS(&o)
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

var errNoKeyPair = errors.New("that is not a certificate and its key in PEM form; give the key with --key, without a passphrase")

// readTLS reads the files of --cacert, --cert and --key.
func (r *reader) readTLS(o *transport.Options) {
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
			r.fail(r.last("cert"), errNoKeyPair)
		}
	}
}

// pastedTLS reads the files that curl commands name for TLS, unless the run has its own.
func (r *reader) pastedTLS(o *transport.Options, files *targets.TLSFiles) {
	pasted := &reader{in: Input{}, read: r.read, err: r.err}
	if files.CACert.Path != "" && !r.has("cacert") && !o.Insecure {
		pasted.adopt("cacert", files.CACert)
	}
	if files.Cert.Path != "" && !r.has("cert") {
		pasted.adopt("cert", files.Cert)
		if base := cmp.Or(r.last(Target).Text, r.last("url").Text); base != "" && !files.AskedFor(base) {
			pasted.refuse("cert", "it was given for another host than the run's; to show it to this one, give stampede --cert")
		}
	}
	if pasted.err == nil {
		pasted.readTLS(o)
	}
	r.err, r.files = pasted.err, append(r.files, pasted.files...)
}

// adopt takes the value of an option from curl commands, which must agree on it.
func (r *reader) adopt(name string, choice targets.TLSChoice) {
	r.in[name] = []Value{{Text: choice.Path, Place: choice.Place + ": curl's --" + name}}
	if choice.KeyPath != "" {
		r.in["key"] = []Value{{Text: choice.KeyPath, Place: choice.Place + ": curl's --key"}}
	}
	const advice = "and a run uses one for all its requests; split the file, or choose one for all with stampede's --"
	switch {
	case choice.Other != "":
		r.refuse(name, "the command at %s names another, %s", choice.Other, advice+name)
	case choice.Without != "":
		r.refuse(name, "the command at %s names none, %s", choice.Without, advice+name)
	}
}

func (r *reader) pem(name string) []byte {
	return []byte(r.text(r.last(name), r.last(name).Text, 16*files.MiB))
}
