package transport

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"sync"
	"testing"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

const okResponse = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

// client is a Sender and the request that it sends.
type client struct {
	network *Network
	sender  Sender
	request message.Request
	timeout time.Duration
}

func newClient(t *testing.T, address string, options Options) *client {
	t.Helper()
	u, err := url.Parse(address)
	testkit.NoError(t, err)
	network := NewNetwork(options)
	t.Cleanup(network.Close)
	return &client{
		network: network,
		sender:  network.NewSender(),
		request: message.Request{
			Origin: message.OriginOf(u),
			Method: http.MethodGet,
			Target: []byte("/"),
			Header: []byte("Host: test\r\n"),
		},
		timeout: time.Minute,
	}
}

func (c *client) send() message.Response {
	now := clock.Now()
	limits := message.Limits{
		Expiry: now + c.timeout,
		Stream: message.BodyLimits{Silence: c.timeout, Final: now + time.Minute + time.Second},
	}
	var response message.Response
	c.sender.Send(&c.request, now, limits, &response)
	return response
}

// conn returns the connection that an HTTP/1.1 client holds.
func (c *client) conn() *http1Conn { return c.sender.(*http1Sender).conn }

// closeFromServer has the server close its connections, and waits until the client's end could see that.
func (c *client) closeFromServer(t *testing.T, server *httptest.Server) {
	t.Helper()
	server.CloseClientConnections()
	testkit.Eventually(t, "the close", func() bool { return !c.conn().isOpenAndSilent() })
}

func (c *client) post(size int) {
	c.request.Method = http.MethodPost
	c.request.Body = bytes.Repeat([]byte("x"), size)
	c.request.Header = []byte("Host: test\r\nContent-Length: " + strconv.Itoa(size) + "\r\n")
}

func tlsServer(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	return serveWithTLS(t, nil, handler)
}

// anyServer speaks HTTP/1.1 and HTTP/2, over TLS or not.
func anyServer(t *testing.T, secure bool, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: 10}
	if secure {
		server.EnableHTTP2 = true
		server.StartTLS()
	} else {
		server.Config.Protocols = new(http.Protocols)
		server.Config.Protocols.SetHTTP1(true)
		server.Config.Protocols.SetUnencryptedHTTP2(true)
		server.Start()
	}
	t.Cleanup(server.Close)
	return server
}

// inParallel runs several Senders at once, each for a number of attempts, and counts the outcomes.
func (c *client) inParallel(senders, each int) map[outcome.Outcome]int {
	var mu sync.Mutex
	var running sync.WaitGroup
	outcomes := map[outcome.Outcome]int{}
	for range senders {
		own := *c
		own.sender = c.network.NewSender()
		running.Go(func() {
			for range each {
				response := own.send()
				mu.Lock()
				outcomes[response.Outcome]++
				mu.Unlock()
			}
		})
	}
	running.Wait()
	return outcomes
}
