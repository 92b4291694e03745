// Other systems have only one loopback address, unless more are configured.
//go:build linux || windows

package transport

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"testing"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

func TestEveryAddressOfANameIsUsedAndADeadOneSkipped(t *testing.T) {
	first := testkit.Listen(t)
	_, port, _ := net.SplitHostPort(first.Addr().String())
	second, err := net.Listen("tcp", "127.0.0.2:"+port)
	testkit.NoError(t, err)
	for status, listener := range map[int]net.Listener{201: first, 202: second} {
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
	}
	c := newClient(t, "http://api.test:"+port, Options{NoKeepAlive: true})
	addresses := []string{"127.0.0.1", "127.0.0.2", "127.0.0.3"}
	c.network.resolver.lookup = func(context.Context, string, string) (found []netip.Addr, _ error) {
		for _, address := range addresses {
			found = append(found, netip.MustParseAddr(address))
		}
		return found, nil
	}
	outcomes := c.inParallel(1, 40)
	testkit.Between(t, "responses from the first", outcomes[201], 18, 22)
	testkit.Equal(t, "responses", outcomes[201]+outcomes[202], 40)
	testkit.Equal(t, "connections", c.network.Connections().Opened, 40)

	addresses = addresses[1:2]
	for _, known := range c.network.resolver.names {
		known.resolved -= resolveEvery
	}
	testkit.Equal(t, "after the name has moved", c.inParallel(1, 4), map[outcome.Outcome]int{202: 4})
}
