package transport

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
	"stampede/internal/testkit"
)

func TestIPv6AndUnixSockets(t *testing.T) {
	for network, address := range map[string]string{"tcp6": "[::1]:0", "unix": filepath.Join(t.TempDir(), "s")} {
		listener, err := net.Listen(network, address)
		if err != nil {
			t.Logf("this machine has no %s", network)
			continue
		}
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.NotFoundHandler()}}
		server.Start()
		c := newClient(t, "http://api.test", Options{UnixSocket: address})
		if network == "tcp6" {
			c = newClient(t, server.URL, Options{})
		}
		testkit.Equal(t, network, c.send().Outcome, 404)
		server.Close()
	}
}

func TestProxiesGetWholeURLsOrTunnels(t *testing.T) {
	secure := anyServer(t, true, func(w http.ResponseWriter, r *http.Request) {
		testkit.Equal(t, "the proxy's password at the server", r.Header.Get("Proxy-Authorization"), "")
		w.WriteHeader(http.StatusCreated)
	})
	var mu sync.Mutex
	var asked []string
	proxy, _ := url.Parse(testkit.RawServer(t, func(c testkit.Conn) {
		r := c.Next()
		mu.Lock()
		asked = append(asked, r.Method+" "+r.RequestURI+" "+r.Header.Get("Proxy-Authorization"))
		mu.Unlock()
		c.Say("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
		if r.Method == http.MethodConnect {
			server, _ := net.Dial("tcp", strings.TrimPrefix(secure.URL, "https://"))
			defer server.Close()
			go func() { _, _ = io.Copy(c, server) }()
			_, _ = io.Copy(server, c)
		}
	}))
	proxy.User = url.UserPassword("u", "p")
	options := Options{Insecure: true, Proxy: func(*url.URL) (*url.URL, error) { return proxy, nil }}
	testkit.Equal(t, "plain", newClient(t, "http://api.test", options).send().Outcome, 200)
	options.HTTP2 = true
	testkit.Equal(t, "tunnelled", newClient(t, "https://api.test", options).send().Outcome, 201)
	mu.Lock()
	defer mu.Unlock()
	testkit.Equal(t, "asked of the proxy", asked, []string{"GET http://api.test/ Basic dTpw", "CONNECT api.test:443 Basic dTpw"})
}

func TestConnectionsSurviveVisitsToOtherOrigins(t *testing.T) {
	host, port, _ := net.SplitHostPort(anyServer(t, false, http.NotFound).Listener.Addr().String())
	c := newClient(t, "http://a.test", Options{ConnectTo: []Redirection{{ToHost: host, ToPort: port}}})
	for i := range 10 {
		c.request.Origin.Host = []string{"a.test", "b.test"}[i%2]
		testkit.Equal(t, "outcome", c.send().Outcome, 404)
	}
	testkit.Equal(t, "connections", c.network.Connections().Opened, 2)
}

func TestConnectionsAreSpreadAgainAfterARestart(t *testing.T) {
	var names resolver
	addresses := []netip.Addr{
		netip.MustParseAddr("127.0.0.1"),
		netip.MustParseAddr("127.0.0.2"),
		netip.MustParseAddr("127.0.0.3"),
	}
	names.lookup = func(context.Context, string, string) ([]netip.Addr, error) { return addresses, nil }
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, port, _ := net.SplitHostPort(testkit.ClosedAddress())
	peer := message.Origin{Host: "api.test", Port: port}
	_, err := names.dial(ctx, peer)
	testkit.ErrorContains(t, err, "dial")

	firstChoices := func() []int {
		counts := make([]int, len(addresses))
		for range 90 {
			address, _ := names.next(names.names[peer], nil)
			counts[slices.Index(addresses, address)]++
		}
		return counts
	}
	testkit.Equal(t, "after all refused", firstChoices(), []int{30, 30, 30})
	names.avoid(names.names[peer], addresses[1], clock.Now(), refusedErrors[0])
	testkit.Eventually(t, "one that refused to be back in turn", func() bool {
		return slices.Equal(firstChoices(), []int{30, 30, 30})
	})
	names.avoid(names.names[peer], addresses[1], clock.Now(), context.DeadlineExceeded)
	testkit.Equal(t, "after one was silent", firstChoices(), []int{45, 0, 45})
}
