// Package tls tests what Go's own server cannot do, against OpenSSL's on loopback.
package tls

import (
	"bufio"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

// renegotiatingServer responds to a request only once it has renegotiated, and been
// shown a client certificate. It is s_server, driven through its standard input.
func renegotiatingServer(t *testing.T, certificate string) (url string) {
	t.Helper()
	server := exec.CommandContext(t.Context(), "openssl", "s_server",
		"-accept", "127.0.0.1:0", "-tls1_2", "-msg", "-cert", certificate, "-CAfile", certificate)
	stdin, err := server.StdinPipe()
	testkit.NoError(t, err)
	output, err := server.StdoutPipe()
	testkit.NoError(t, err)
	testkit.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })

	lines := bufio.NewScanner(output)
	skipToLine := func(prefix, part string) bool {
		for lines.Scan() {
			if strings.HasPrefix(lines.Text(), prefix) && strings.Contains(lines.Text(), part) {
				return true
			}
		}
		return false
	}
	if !skipToLine("ACCEPT ", "") {
		t.Fatal("s_server did not start")
	}
	url = "https://" + strings.TrimPrefix(lines.Text(), "ACCEPT ")
	go func() {
		skipToLine("GET /", "HTTP/1.1")
		_, _ = io.WriteString(stdin, "R\n")    // s_server's command to renegotiate and ask for a certificate
		skipToLine("<<<", "CertificateVerify") // only a client that has a certificate sends this
		skipToLine(">>>", "Finished")
		_, _ = io.WriteString(stdin, "HTTP/1.1 204 No Content\r\n\r\n")
		_, _ = io.Copy(io.Discard, output)
	}()
	return url
}

func TestAServerMayRenegotiateForAClientCertificate(t *testing.T) {
	certificate := testkit.File(t, "api.pem", testkit.Certificate())
	for _, command := range [][]string{{"run"}, {"run", "--fault", "delay:time=1ms"}} {
		url := renegotiatingServer(t, certificate)
		args := slices.Concat(command, []string{url, "-n", "1", "--cacert", certificate, "--cert", certificate})
		run := harness.Measure(t, args...).Runs[0]
		testkit.Equal(t, strings.Join(command, " "), run.Attempts.Outcomes, map[string]int64{"204": 1})
	}
}
