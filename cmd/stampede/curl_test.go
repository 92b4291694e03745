package main

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"stampede/internal/testkit"
)

// mutualTLS starts a server that wants a client certificate, and counts the requests that come with one.
// In dir, cert.pem holds its certificate, key.pem its key, and both.pem the two together.
func mutualTLS(t *testing.T) (url, dir string, served *atomic.Int64) {
	both := testkit.Certificate()
	dir = t.TempDir()
	served = new(atomic.Int64)
	cut := strings.Index(both, "-----BEGIN PRIVATE")
	for name, text := range map[string]string{"both.pem": both, "cert.pem": both[:cut], "key.pem": both[cut:]} {
		testkit.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	certificate, err := tls.X509KeyPair([]byte(both), []byte(both))
	testkit.NoError(t, err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL, dir, served
}

func TestCurlCommandsBringTheirCertificates(t *testing.T) {
	url, dir, served := mutualTLS(t)
	both := filepath.Join(dir, "both.pem")
	targets := filepath.Join(dir, "t.curl")
	run := func(code int, commands string, flags ...string) string {
		t.Helper()
		commands = strings.ReplaceAll(commands, "URL", url)
		testkit.NoError(t, os.WriteFile(targets, []byte(commands), 0o600))
		_, stderr := stampede(t, code, append([]string{"run", "--targets", targets, "-c", "1", "-n", "2"}, flags...)...)
		return stderr
	}
	const whole = "curl URL --cacert cert.pem -E both.pem\n"
	run(0, whole+"curl URL/b --cacert ./cert.pem --cert both.pem")
	run(0, "curl URL --cacert cert.pem --cert cert.pem --key key.pem")
	run(0, whole, url+"/moved")
	run(0, "curl URL --cacert missing -E missing\ncurl URL", "--cacert", both, "--cert", both)
	run(0, "curl URL --cacert missing -E both.pem", "-k")
	run(0, whole+"curl http://"+testkit.ClosedAddress(), "--dry-run")
	testkit.Equal(t, "requests with a certificate", served.Load(), 10)

	elsewhere := strings.Replace(url, "127.0.0.1", "localhost", 1)
	testkit.Contains(t, run(exitUsage, whole+"curl "+elsewhere+" --cacert cert.pem"), "curl's --cert", "t.curl:2 names none")
	testkit.Contains(t, run(exitUsage, whole+"curl URL --cacert cert.pem -E cert.pem"), "t.curl:2 names another")
	testkit.Contains(t, run(exitUsage, whole+"curl URL -E both.pem"), "curl's --cacert", "names none")
	testkit.Contains(t, run(exitUsage, whole, elsewhere), "another host")
	testkit.Contains(t, run(exitUsage, "curl URL -E cert.pem"), "t.curl:1: curl's --cert", "--key")
	testkit.Contains(t, run(exitUsage, whole, "--log", both), "already reads or writes")
	testkit.Equal(t, "requests after the refusals", served.Load(), 10)
}

func TestACommandThatConnectsElsewhereNeverLoadsItsURLsOwnHost(t *testing.T) {
	own := newTarget(t, answering(200))
	standIn := newTarget(t, answering(200))
	redirection := "::" + standIn.Listener.Addr().String()
	file := testkit.File(t, "t", "curl "+own.URL+" --connect-to "+redirection)
	_, refusal := stampede(t, exitUsage, "run", "--targets", file, "-n", "1")
	testkit.Contains(t, refusal, "t:1", "run stampede with --connect-to")
	stampede(t, exitUsage, "run", "--targets", file, "-n", "1", "--connect-to", "other.test"+redirection)
	stampede(t, 0, "run", "--targets", file, "-n", "1", "--connect-to", redirection)
	testkit.Equal(t, "requests at each", []int{own.count(), standIn.count()}, []int{0, 1})
}

func TestANearMissInAnEncodedFileIsRefused(t *testing.T) {
	value := testkit.File(t, "value", "{{evn.TOKEN}}")
	file := testkit.File(t, "t", "curl 127.0.0.1:1 --data-urlencode 'a@"+value+"'")
	_, refusal := stampede(t, exitUsage, "run", "--targets", file, "--dry-run")
	testkit.Contains(t, refusal, "did you mean {{env.TOKEN}}?")
}
