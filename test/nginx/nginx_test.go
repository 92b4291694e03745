// Package nginx tests stampede against a real nginx on loopback.
package nginx

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
	"stampede/test/harness"
)

const config = `
daemon off;
pid %[1]s/pid;
events { worker_connections 4096; }
http {
  access_log %[1]s/access.log;
  client_body_temp_path %[1]s;
  proxy_temp_path %[1]s;
  fastcgi_temp_path %[1]s;
  uwsgi_temp_path %[1]s;
  scgi_temp_path %[1]s;
  limit_req_zone $server_port zone=all:1m rate=1r/m;
  server {
    listen %[2]s;
    listen %[3]s ssl http2;
    listen %[4]s http2;
    ssl_certificate %[5]s; ssl_certificate_key %[5]s; ssl_client_certificate %[5]s;
    ssl_verify_client optional;
    keepalive_requests 7;
    gzip on; gzip_min_length 1; gzip_types *;
    location / { return 200 '{"protocol": "$server_protocol", "client": "$ssl_client_verify", "name": "$ssl_server_name"}'; }
    location /limited { limit_req zone=all burst=4 nodelay; limit_req_status 429; empty_gif; }
  }
}
`

type server struct {
	dir, certificate string
	// argsFor holds stampede's arguments for each protocol, the URL first.
	argsFor map[string][]string
}

// listen returns a loopback address, and its socket for another program to inherit.
func listen(t *testing.T) (string, *os.File) {
	t.Helper()
	listener := testkit.Listen(t)
	socket, err := listener.(*net.TCPListener).File()
	testkit.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return listener.Addr().String(), socket
}

func start(t *testing.T) *server {
	t.Helper()
	s := &server{dir: t.TempDir(), certificate: testkit.File(t, "api.pem", testkit.Certificate())}
	plain, plainSocket := listen(t)
	secure, secureSocket := listen(t)
	h2c, h2cSocket := listen(t)
	configPath := testkit.File(t, "nginx.conf", fmt.Sprintf(config, s.dir, plain, secure, h2c, s.certificate))
	nginx := exec.CommandContext(t.Context(), "nginx", "-e", filepath.Join(s.dir, "error.log"), "-c", configPath)
	// nginx takes over the sockets that this variable lists, so nothing else can take their ports first.
	nginx.Env = append(os.Environ(), "NGINX=3;4;5;")
	nginx.ExtraFiles = []*os.File{plainSocket, secureSocket, h2cSocket}
	nginx.Cancel = func() error { return nginx.Process.Signal(syscall.SIGTERM) } // so that it ends its worker too
	testkit.NoError(t, nginx.Start())
	t.Cleanup(func() { _ = nginx.Wait() })
	overTLS := []string{"https://api.test", "--connect-to", "api.test:443:" + secure, "--cacert", s.certificate}
	s.argsFor = map[string][]string{
		"plain":  {"http://" + plain},
		"TLS":    overTLS,
		"h2c":    {"http://" + h2c, "--http", "2"},
		"HTTP/2": append(overTLS, "--http", "2"),
	}
	return s
}

func (s *server) run(t *testing.T, protocol, path string, args ...string) *result.Run {
	t.Helper()
	url, flags := s.argsFor[protocol][0], s.argsFor[protocol][1:]
	command := slices.Concat([]string{"run", url + path}, flags, args)
	return harness.Measure(t, command...).Runs[0]
}

func (s *server) requestsLogged(t *testing.T) int {
	return strings.Count(testkit.Read(t, filepath.Join(s.dir, "access.log")), "stampede")
}

func TestConnectionsThatCloseOftenLoseAndRepeatNothing(t *testing.T) {
	s := start(t)
	var want int
	for protocol := range s.argsFor {
		for _, proxy := range [][]string{nil, {"--fault", "status:code=503,at=1h"}} {
			name := fmt.Sprint(protocol, proxy)
			run := s.run(t, protocol, "/", append(proxy, "-c", "16", "-n", "1000", "--body", "a=1")...)
			testkit.Equal(t, name, run.Attempts.Outcomes, map[string]int64{"200": 1000})
			if proxy == nil {
				testkit.Between(t, name+": connections", run.Connections.Opened, 1000/7, 1000)
			}
			want += 1000
			testkit.Eventually(t, "nginx's log", func() bool { return s.requestsLogged(t) >= want })
			testkit.Equal(t, name+": requests in nginx's log", s.requestsLogged(t), want)
		}
	}
}

func TestChecksReadGzipOverEveryProtocol(t *testing.T) {
	s := start(t)
	for protocol, version := range map[string]string{"plain": "1.1", "TLS": "1.1", "h2c": "2.0", "HTTP/2": "2.0"} {
		get := s.run(t, protocol, "/", "--herd", "5",
			"-H", "Accept-Encoding: gzip, br",
			"--check", "header:Content-Encoding=gzip",
			"--check", "json:protocol=HTTP/"+version)
		testkit.Equal(t, protocol, get.Calls.Succeeded, 5)
		head := s.run(t, protocol, "/", "-c", "1", "-n", "5", "-X", "HEAD")
		testkit.Equal(t, protocol+" HEAD", head.Calls.Succeeded, 5)
	}
}

func TestClientCertificatesAndHandshakeTimes(t *testing.T) {
	s := start(t)
	for _, protocol := range []string{"TLS", "HTTP/2"} {
		run := s.run(t, protocol, "/", "-n", "1", "--cert", s.certificate,
			"--check", "json:client=SUCCESS",
			"--check", "json:name=api.test")
		testkit.Equal(t, protocol+": succeeded", run.Calls.Succeeded, 1)
		testkit.Equal(t, protocol+": connects timed", run.LatencyMS[result.Connect].Count, 1)
		testkit.Equal(t, protocol+": handshakes timed", run.LatencyMS[result.Handshake].Count, 1)
	}
	withoutCACert := s.argsFor["TLS"][:3]
	untrusted := exec.Command(harness.Binary, slices.Concat([]string{"run", "-n", "1"}, withoutCACert)...)
	testkit.Contains(t, harness.Run(t, untrusted, 3), "--cacert")
}

func TestARateLimitIsReportedAsItIs(t *testing.T) {
	s := start(t)
	run := s.run(t, "HTTP/2", "/limited", "--herd", "20", "--retry", "fixed:delay=1ms,retries=1", "--fault", "delay:time=1ms")
	testkit.Equal(t, "outcomes", run.Attempts.Outcomes, map[string]int64{"200": 5, "429": 30})
}
