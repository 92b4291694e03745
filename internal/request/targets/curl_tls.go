package targets

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request"
	"stampede/internal/request/template"
)

// TLSFiles are the files that curl commands name for TLS. A run has one of each, for all its requests.
type TLSFiles struct {
	Cert, CACert TLSChoice
	hosts        map[string]bool // whose commands name a client certificate
}

// TLSChoice is what the commands say of --cert, or of --cacert.
type TLSChoice struct {
	// Path is the first file that was named, if any was, and Place is where.
	Path, Place string
	KeyPath     string // of a certificate whose key is in another file
	// Other is the place of a command that names another file, and Without that of one that names none.
	Other, Without string

	name, keyName string // as they were written
}

// AskedFor reports whether a command gave its client certificate for the host of a URL.
// One whose own URL is only a path gave it for any host.
func (t *TLSFiles) AskedFor(address string) bool {
	return isPlainHTTP(address) || t.hosts[""] || t.hosts[serverOf(address).Host]
}

// serverOf is the origin of a URL that may hold variables.
func serverOf(address string) message.Origin {
	origin, _, _ := splitURL(template.ReplaceEnv(address, os.Getenv))
	if u, err := request.ParseURL(origin); err == nil {
		return message.OriginOf(u)
	}
	return message.Origin{Host: origin}
}

// isPlainHTTP reports whether a URL is known to need no TLS.
func isPlainHTTP(address string) bool {
	origin, _, _ := splitURL(template.ReplaceEnv(strings.TrimSpace(address), os.Getenv))
	return origin != "" && !strings.HasPrefix(strings.ToLower(origin), "https:")
}

// tlsNames are the files that one command names.
type tlsNames struct{ cert, key, cacert string }

const adviceOnPassphrase = "stampede takes no passphrase; remove it with openssl pkey -in OLD -out NEW, and give --key NEW"

var (
	errNotPEM = errors.New("stampede reads only PEM files; convert PKCS#12 with openssl pkcs12 -in OLD -out NEW -nodes, " +
		"or DER with openssl x509 and openssl pkey, and name the new file")
	// certAndPassphrase cuts at the first colon that neither a backslash nor a drive's letter comes before.
	certAndPassphrase = regexp.MustCompile(`(?s)^((?:[A-Za-z]:[\\/])?(?:\\:|[^:])*):?(.*)$`)
)

func (n *tlsNames) set(option, value string) error {
	if value == "-" {
		return errors.New("name a file")
	}
	switch option {
	case "cacert":
		n.cacert = value
	case "key":
		n.key = value
	case "cert":
		parts := certAndPassphrase.FindStringSubmatch(value)
		n.cert = strings.ReplaceAll(parts[1], `\:`, ":")
		if kind := strings.ToLower(filepath.Ext(n.cert)); kind == ".p12" || kind == ".pfx" || n.cert == "pkcs11" {
			return errNotPEM
		}
		if parts[2] != "" {
			return errors.New(adviceOnPassphrase)
		}
	case "cert-type", "key-type":
		if !strings.EqualFold(value, "PEM") {
			return errNotPEM
		}
	}
	return nil
}

// recordTLS notes what the command says of TLS for its latest request.
func (c *curlCommand) recordTLS(address string) {
	c.choose(&c.TLS.Cert, c.tls.cert, c.tls.key, address)
	c.choose(&c.TLS.CACert, c.tls.cacert, "", address)
	if c.tls.cert != "" {
		if c.TLS.hosts == nil {
			c.TLS.hosts = map[string]bool{}
		}
		c.TLS.hosts[serverOf(address).Host] = true
	}
}

func (c *curlCommand) choose(choice *TLSChoice, name, keyName, address string) {
	place := c.Requests[len(c.Requests)-1].Place
	switch {
	case name == "":
		if choice.Without == "" && !isPlainHTTP(address) {
			choice.Without = place()
		}
	case choice.name == "":
		choice.name, choice.keyName = name, keyName
		choice.Path, choice.Place = c.locate(name), place()
		if keyName != "" {
			choice.KeyPath = c.locate(keyName)
		}
	case filepath.Clean(name) != filepath.Clean(choice.name) || filepath.Clean(keyName) != filepath.Clean(choice.keyName):
		choice.Other = cmp.Or(choice.Other, place())
	}
}
