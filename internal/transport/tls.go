package transport

import (
	"crypto/tls"
	"net"
	"slices"
	"strings"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// tlsConfig has no session cache. Each connection stands for a new client, and makes a full handshake.
func (o *Options) tlsConfig(origin message.Origin, protocol string) *tls.Config {
	config := &tls.Config{ServerName: origin.Host, RootCAs: o.Roots, NextProtos: []string{protocol}}
	if protocol == http1 { // HTTP/2 forbids renegotiation (RFC 9113, 9.2.1)
		// Up to TLS 1.2, this is how a server asks for a certificate once it has seen the path.
		config.Renegotiation = tls.RenegotiateFreelyAsClient
	}
	if o.Certificate != nil && !origin.Foreign {
		// With Certificates, Go would withhold it from a server that does not list its issuer.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return o.Certificate, nil }
	}
	if o.Insecure {
		config.InsecureSkipVerify = true
		config.MinVersion = tls.VersionTLS10
		config.CipherSuites = lenientCipherSuites()
	}
	return config
}

// lenientCipherSuites returns Go's default suites and those that old servers need, such as RSA key exchange.
func lenientCipherSuites() []uint16 {
	var ids []uint16
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		// A server might prefer these two, which no real client offers.
		if !strings.Contains(suite.Name, "RC4") && !strings.Contains(suite.Name, "3DES") {
			ids = append(ids, suite.ID)
		}
	}
	return ids
}

// handshake starts TLS on conn, and records in response how long that took.
func (n *Network) handshake(conn net.Conn, r *route, response *message.Response) (*tls.Conn, error) {
	began := clock.Now()
	secure := tls.Client(conn, r.tls)
	if err := secure.Handshake(); err != nil {
		return nil, &handshakeError{explainHandshake(err, r.tls)}
	}
	if r.tls.NextProtos[0] == h2 && secure.ConnectionState().NegotiatedProtocol != h2 {
		return nil, &handshakeError{errNotHTTP2}
	}
	response.Handshake = clock.Now() - began
	return secure, nil
}

// The alerts that have a remedy (RFC 8446, 6).
const (
	alertHandshakeFailure      tls.AlertError = 40
	alertProtocolVersion       tls.AlertError = 70
	alertNoApplicationProtocol tls.AlertError = 120
)

// explainHandshake replaces an alert with an error that says which flag to try, if there is one.
func explainHandshake(err error, config *tls.Config) error {
	// crypto/tls does not export the type of an alert that it has received.
	received := func(alert tls.AlertError) bool { return isAlert(err) && strings.HasSuffix(err.Error(), alert.Error()) }
	switch {
	case received(alertNoApplicationProtocol) && config.NextProtos[0] == h2:
		return errNotHTTP2
	case received(alertNoApplicationProtocol):
		return errNotHTTP1
	case !config.InsecureSkipVerify && (received(alertHandshakeFailure) || received(alertProtocolVersion)):
		return errHandshakeRefused
	}
	return err
}
