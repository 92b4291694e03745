package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"

	"stampede/internal/files"
	"stampede/internal/request/targets"
	"stampede/internal/transport"
)

const maxPEMSize = 16 * files.MiB

// readTLS reads the files of --cacert, --cert and --key.
func readTLS(r *reader, options *transport.Options) {
	pem := func(name string) []byte { return []byte(r.fileText(r.last(name), maxPEMSize)) }
	if r.has("cacert") {
		options.Roots = x509.NewCertPool()
		if !options.Roots.AppendCertsFromPEM(pem("cacert")) {
			r.refuse("cacert", "the file holds no certificate in PEM form")
		}
	}
	if r.has("cert") {
		keyOption := "cert" // one file may hold both
		if r.has("key") {
			keyOption = "key"
		}
		certificate, err := tls.X509KeyPair(pem("cert"), pem(keyOption))
		if err != nil {
			r.refuse("cert", "this needs a certificate and its matching private key, both in PEM form and with no passphrase; "+
				"if the key is in another file, give that with --key")
		}
		options.Certificate = &certificate
	}
}

// readCurlTLS reads the TLS files that the curl commands of a targets file name, unless the run has its own.
func readCurlTLS(r *reader, options *transport.Options, named *targets.TLSFiles) {
	curl := r.nested(Input{})
	if named.CACert.Path != "" && !r.has("cacert") && !options.Insecure {
		adoptCurlOption(curl, "cacert", named.CACert)
	}
	if named.Cert.Path != "" && !r.has("cert") {
		adoptCurlOption(curl, "cert", named.Cert)
		target := cmp.Or(r.last(Target).Text, r.last("url").Text)
		if target != "" && !named.AskedFor(target) {
			curl.refuse("cert", "the command gives this certificate to another host than the one under test; "+
				"to present it to this host too, pass it to stampede with --cert")
		}
	}
	if curl.err == nil {
		readTLS(curl, options)
	}
	r.absorb(curl)
}

// adoptCurlOption gives r the value that curl commands have for an option. They must all agree on it.
func adoptCurlOption(r *reader, name string, choice targets.TLSChoice) {
	r.in[name] = []Value{{Text: choice.Path, Place: choice.Place + ": curl's --" + name}}
	if choice.KeyPath != "" {
		r.in["key"] = []Value{{Text: choice.KeyPath, Place: choice.Place + ": curl's --key"}}
	}
	advice := "but a run uses one file for all its requests; " +
		"split the commands into two runs, or choose with stampede's --" + name
	switch {
	case choice.Other != "":
		r.refuse(name, "the command at %s names another file, %s", choice.Other, advice)
	case choice.Without != "":
		r.refuse(name, "the command at %s names none, %s", choice.Without, advice)
	}
}
