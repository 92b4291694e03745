package transport

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stampede/internal/clock"
	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestEachFailureHasItsClassAndIsSentOnce(t *testing.T) {
	for want, script := range map[outcome.Outcome]func(testkit.Conn){
		outcome.Closed:    func(testkit.Conn) {},
		outcome.Reset:     func(c testkit.Conn) { _ = c.SetLinger(0) },
		outcome.Timeout:   testkit.Conn.Wait,
		outcome.Truncated: func(c testkit.Conn) { c.Say(okResponse[:len(okResponse)-1]) },
		outcome.Malformed: func(c testkit.Conn) { c.Say("SSH-2.0-secret"); c.Wait() },
	} {
		var requests atomic.Int64
		// The failure comes on a reused connection, where net/http would resend.
		c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
			for c.Next() != nil {
				if requests.Add(1) > 1 {
					script(c)
					return
				}
				c.Say(okResponse)
			}
		}), Options{})
		testkit.Equal(t, "first outcome", c.send().Outcome, 200)
		if want == outcome.Timeout {
			c.timeout = 100 * time.Millisecond
		}
		response := c.send()
		testkit.Eventually(t, "the second request", func() bool { return requests.Load() >= 2 })
		testkit.Equal(t, want.String(), []any{response.Outcome, response.Written, requests.Load()}, []any{want, true, int64(2)})
		if strings.Contains(response.Err.Error(), "secret") {
			t.Errorf("the error quotes the response: %v", response.Err)
		}
	}
}

func TestARefusedConnectionSendsNothing(t *testing.T) {
	response := newClient(t, "http://"+testkit.ClosedAddress(), Options{}).send()
	testkit.Equal(t, "response", []any{response.Outcome, response.Written}, []any{outcome.Refused, false})
}

func TestShortagesOfOurOwnAreNamedAsSuch(t *testing.T) {
	for want, errno := range map[outcome.Outcome]error{
		outcome.OutOfPorts:       portErrors[0],
		outcome.OutOfDescriptors: descriptorErrors[0],
	} {
		got, _ := classify(&dialError{&net.OpError{Op: "dial", Err: os.NewSyscallError("connect", errno)}}, false)
		testkit.Equal(t, "class", got, want)
	}
}

func TestAConnectionClosedWhileIdleIsReplacedBeforeUse(t *testing.T) {
	handler := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	plain := httptest.NewServer(handler)
	defer plain.Close()
	for _, server := range []*httptest.Server{plain, tlsServer(t, handler)} {
		c := newClient(t, server.URL, Options{Insecure: true})
		testkit.NoError(t, c.sender.Prepare(c.request.Origin, clock.Now()+time.Minute))
		for range 2 { // being idle is no reason to reconnect
			c.conn().idleSince -= 10 * idleCheckAfter
			testkit.Equal(t, "outcome", c.send().Outcome, 200)
		}
		testkit.Equal(t, "connections", c.network.Connections(), result.Connections{Opened: 1, Peak: 1})
		c.closeFromServer(t, server)
		c.conn().idleSince -= 10 * idleCheckAfter
		testkit.Equal(t, "outcome after the close", c.send().Outcome, 200)
		testkit.Equal(t, "connections", c.network.Connections(), result.Connections{Opened: 2, Peak: 1})
	}
}

func TestTLSIsVerified(t *testing.T) {
	server := tlsServer(t, func(http.ResponseWriter, *http.Request) {})
	response := newClient(t, server.URL, Options{}).send()
	testkit.Equal(t, "outcome", response.Outcome, outcome.TLS)
	testkit.ErrorContains(t, response.Err, "certificate")
}

// A socket keeps an earlier attempt's deadline, to save moving it. That deadline must not end a later attempt.
func TestEachAttemptGetsItsWholeTimeout(t *testing.T) {
	var clientEnd atomic.Pointer[socket]
	c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
		for c.Next() != nil {
			if s := clientEnd.Load(); s != nil {
				_ = s.SetReadDeadline(longAgo) // the earlier deadline passes while the client waits
			}
			c.Say(okResponse)
		}
	}), Options{})
	testkit.Equal(t, "first outcome", c.send().Outcome, 200)
	clientEnd.Store(c.conn().socket)
	testkit.Equal(t, "second outcome", c.send().Outcome, 200)
}

func TestAnEndlessBodyTimesOut(t *testing.T) {
	c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
		c.Say("HTTP/1.1 200 OK\r\n\r\n")
		_, _ = io.Copy(c, endless('x'))
	}), Options{})
	c.timeout = 100 * time.Millisecond
	testkit.Equal(t, "outcome", c.send().Outcome, outcome.Timeout)
}

func TestBodiesOfAnySizeGoBothWays(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}
	plain := httptest.NewServer(http.HandlerFunc(echo))
	defer plain.Close()
	for _, server := range []*httptest.Server{plain, tlsServer(t, echo)} {
		c := newClient(t, server.URL, Options{Insecure: true})
		for _, size := range []int{0, 1, smallRequest - 100, smallRequest, 8 << 20, 5} {
			c.post(size)
			response := c.send()
			testkit.Equal(t, "outcome", response.Outcome, 200)
			testkit.Equal(t, "bytes echoed", response.BodyBytes, int64(size))
			testkit.Equal(t, "whether a first byte was timed", response.FirstByte != 0, size > 0)
		}
	}
}

func TestAnEarlyResponseToAnUploadIsRead(t *testing.T) {
	c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
		c.Say("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
		<-t.Context().Done() // and never reads
	}), Options{})
	c.post(32 << 20)
	testkit.Equal(t, "outcome", c.send().Outcome, 413)
}

func TestExtraBytesAreNotMistakenForTheNextResponse(t *testing.T) {
	c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
		for c.Next() != nil {
			c.Say(okResponse + "HTTP/1.1 500 Extra\r\nContent-Length: 0\r\n\r\n")
		}
	}), Options{})
	testkit.Equal(t, "outcomes", []outcome.Outcome{c.send().Outcome, c.send().Outcome}, []outcome.Outcome{200, 200})
}

func TestAskingForTheHeaderKeepsNoBody(t *testing.T) {
	c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
		for c.Next() != nil {
			c.Say(okResponse)
		}
	}), Options{})
	c.request.KeepHeader = true
	response := c.send()
	testkit.Equal(t, "header", string(response.Header), "Content-Length: 2\n")
	testkit.Equal(t, "body", string(response.Body), "")
}
