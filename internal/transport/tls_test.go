package transport

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

func serveWithTLS(t *testing.T, config *tls.Config, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = config
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestOldServersAreReachedOnlyWhenInsecure(t *testing.T) {
	for name, config := range map[string]*tls.Config{
		"RSA key exchange": {MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}},
		"TLS 1.0":          {MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10},
	} {
		server := serveWithTLS(t, config, http.NotFound)
		testkit.Equal(t, name, newClient(t, server.URL, Options{Insecure: true}).send().Outcome, 404)
		response := newClient(t, server.URL, Options{}).send()
		testkit.Equal(t, name+", without -k", response.Outcome, outcome.TLS)
		testkit.ErrorContains(t, response.Err, "older TLS or ciphers (-k)")
	}
}

func TestAClientCertificateIsShownWhateverIssuersTheServerLists(t *testing.T) {
	pem := []byte(testkit.Certificate())
	certificate, err := tls.X509KeyPair(pem, pem)
	testkit.NoError(t, err)
	otherIssuer := x509.NewCertPool()
	otherIssuer.AddCert(tlsServer(t, http.NotFound).Certificate())
	server := serveWithTLS(t, &tls.Config{ClientAuth: tls.RequireAnyClientCert, ClientCAs: otherIssuer}, http.NotFound)
	testkit.Equal(t, "outcome", newClient(t, server.URL, Options{Insecure: true, Certificate: &certificate}).send().Outcome, 404)
}

func TestEveryConnectionMakesAFullHandshake(t *testing.T) {
	c := newClient(t, tlsServer(t, func(_ http.ResponseWriter, r *http.Request) {
		testkit.Equal(t, "resumed", r.TLS.DidResume, false)
	}).URL, Options{Insecure: true, NoKeepAlive: true})
	testkit.Equal(t, "outcomes", c.inParallel(1, 3), map[outcome.Outcome]int{200: 3})
}

func TestAServerThatRejectsTheProtocolIsNamed(t *testing.T) {
	onlyOther := serveWithTLS(t, &tls.Config{NextProtos: []string{"other"}}, http.NotFound)
	testkit.ErrorContains(t, newClient(t, onlyOther.URL, Options{Insecure: true}).send().Err, "try --http 2")
	onlyHTTP1 := tlsServer(t, http.NotFound)
	testkit.ErrorContains(t, newClient(t, onlyHTTP1.URL, Options{Insecure: true, HTTP2: true}).send().Err, "try --http 1.1")
}
