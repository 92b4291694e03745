package targets

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"stampede/internal/request"
)

// TLSFiles are the files that curl commands name for TLS. A run has one client certificate
// and one set of authorities, which it uses for all its requests.
type TLSFiles struct {
	Cert, CACert TLSChoice

	certHosts map[string]bool // the hosts of the commands that name a client certificate
	variables variables
}

// TLSChoice is what the commands say about --cert, or about --cacert. A place is a file and a line, or empty if there is none.
type TLSChoice struct {
	Path    string // the first file that was named, if any
	KeyPath string // the file of the certificate's key, if that is separate
	Place   string // the place of the command that named Path
	Other   string // the place of the first command that names a different file
	Without string // the place of the first command that may use TLS and names no file

	name, keyName string // Path and KeyPath as they were written
}

// AskedFor reports whether the client certificate may be used for a URL: either the URL does not use TLS,
// or a command named the certificate for its host. A command whose URL is only a path names it for every host.
func (t *TLSFiles) AskedFor(address string) bool {
	if t.variables.isPlainHTTP(address) || t.certHosts[""] {
		return true
	}
	return t.certHosts[t.variables.origin(address).Host]
}

// tlsNames are the files that one command names.
type tlsNames struct{ cert, key, cacert string }

const adviceOnPassphrase = "stampede cannot read a key that has a passphrase; " +
	"remove the passphrase with openssl pkey -in OLD -out NEW, and give --key NEW"

var (
	errNotPEM = errors.New("stampede reads only PEM files; convert PKCS#12 with openssl pkcs12 -in OLD -out NEW -nodes, " +
		"or DER with openssl x509 and openssl pkey, and name the new file")
	// certAndPassphrase splits at the first colon that is not escaped with a backslash, and does not follow a drive letter.
	certAndPassphrase = regexp.MustCompile(`(?s)^((?:[A-Za-z]:[\\/])?(?:\\:|[^:])*):?(.*)$`)
)

func (n *tlsNames) set(option, value string) error {
	if value == "-" {
		return errors.New("this cannot come from standard input; name a file")
	}
	switch option {
	case "cacert":
		n.cacert = value
	case "key":
		n.key = value
	case "cert":
		return n.setCert(value)
	case "cert-type", "key-type":
		if !strings.EqualFold(value, "PEM") {
			return errNotPEM
		}
	}
	return nil
}

// setCert reads FILE or FILE:PASSPHRASE.
func (n *tlsNames) setCert(value string) error {
	parts := certAndPassphrase.FindStringSubmatch(value)
	file, passphrase := parts[1], parts[2]
	n.cert = strings.ReplaceAll(file, `\:`, ":")
	extension := strings.ToLower(filepath.Ext(n.cert))
	switch {
	case extension == ".p12" || extension == ".pfx" || n.cert == "pkcs11":
		return errNotPEM
	case passphrase != "":
		return errors.New(adviceOnPassphrase)
	}
	return nil
}

// recordTLS adds to TLSFiles what the command says for one of its requests.
func (c *curlCommand) recordTLS(r *request.Request) {
	c.recordChoice(&c.TLS.Cert, c.tls.cert, c.tls.key, r)
	c.recordChoice(&c.TLS.CACert, c.tls.cacert, "", r)
	if c.tls.cert == "" {
		return
	}
	if c.TLS.certHosts == nil {
		c.TLS.certHosts = map[string]bool{}
	}
	c.TLS.certHosts[c.TLS.variables.origin(r.URL).Host] = true
}

func (c *curlCommand) recordChoice(choice *TLSChoice, name, keyName string, r *request.Request) {
	switch {
	case name == "":
		if choice.Without == "" && !c.TLS.variables.isPlainHTTP(r.URL) {
			choice.Without = r.Place()
		}
	case choice.name == "":
		choice.name = name
		choice.keyName = keyName
		choice.Path = c.findFile(name)
		choice.Place = r.Place()
		if keyName != "" {
			choice.KeyPath = c.findFile(keyName)
		}
	case !samePath(name, choice.name) || !samePath(keyName, choice.keyName):
		if choice.Other == "" {
			choice.Other = r.Place()
		}
	}
}

func samePath(a, b string) bool { return filepath.Clean(a) == filepath.Clean(b) }
