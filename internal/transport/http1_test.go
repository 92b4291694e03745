package transport

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

const okAnswer = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

type client struct {
	network *Network
	lane    Lane
	message message.Request
	timeout time.Duration
}

func newClient(t *testing.T, address string, options Options) *client {
	t.Helper()
	u, err := url.Parse(address)
	testkit.NoError(t, err)
	network := NewNetwork(options)
	t.Cleanup(network.Close)
	return &client{network, network.NewLane(), message.Request{
		Origin: message.OriginOf(u), Method: http.MethodGet, Target: []byte("/"), Header: []byte("Host: test\r\n"),
	}, time.Minute}
}

func (c *client) send() message.Response {
	var reply message.Response
	limits := message.Limits{Expiry: clock.Now() + c.timeout, Stream: message.BodyLimits{Silence: c.timeout, Final: clock.Now() + time.Minute}}
	c.lane.Send(&c.message, clock.Now(), limits, &reply)
	return reply
}

func (c *client) post(size int) {
	c.message.Method, c.message.Body = http.MethodPost, bytes.Repeat([]byte("x"), size)
	c.message.Header = []byte("Host: test\r\nContent-Length: " + strconv.Itoa(size) + "\r\n")
}

func tlsServer(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	return serveWithTLS(t, nil, handler)
}

func TestEachFailureHasItsClassAndIsSentOnce(t *testing.T) {
	for want, script := range map[outcome.Outcome]func(testkit.Conn){
		outcome.Closed:    func(testkit.Conn) {},
		outcome.Reset:     func(c testkit.Conn) { _ = c.SetLinger(0) },
		outcome.Timeout:   testkit.Conn.Wait,
		outcome.Truncated: func(c testkit.Conn) { c.Say(okAnswer[:len(okAnswer)-1]) },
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
				c.Say(okAnswer)
			}
		}), Options{})
		testkit.Equal(t, "first outcome", c.send().Outcome, 200)
		if want == outcome.Timeout {
			c.timeout = 100 * time.Millisecond
		}
		reply := c.send()
		testkit.Eventually(t, "the second request", func() bool { return requests.Load() >= 2 })
		testkit.Equal(t, want.String(), []any{reply.Outcome, reply.Written, requests.Load()}, []any{want, true, int64(2)})
		if strings.Contains(reply.Err.Error(), "secret") {
			t.Errorf("the error quotes the answer: %v", reply.Err)
		}
	}
}

func TestARefusedConnectionSendsNothing(t *testing.T) {
	reply := newClient(t, "http://"+testkit.ClosedAddress(), Options{}).send()
	testkit.Equal(t, "reply", []any{reply.Outcome, reply.Written}, []any{outcome.Refused, false})
}

func TestShortagesOfOurOwnAreNamedAsSuch(t *testing.T) {
	for want, errno := range map[outcome.Outcome]error{outcome.OutOfPorts: portErrors[0], outcome.OutOfDescriptors: descriptorErrors[0]} {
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
		testkit.NoError(t, c.lane.Prepare(c.message.Origin, clock.Now()+time.Minute))
		for range 2 { // session tickets and silence are no reason to reconnect
			time.Sleep(20 * time.Millisecond)
			testkit.Equal(t, "outcome", c.send().Outcome, 200)
		}
		testkit.Equal(t, "connections", c.network.Connections(), result.Connections{Opened: 1, Peak: 1})
		server.CloseClientConnections()
		time.Sleep(50 * time.Millisecond)
		testkit.Equal(t, "outcome after the close", c.send().Outcome, 200)
		testkit.Equal(t, "connections", c.network.Connections(), result.Connections{Opened: 2, Peak: 1})
	}
}

func TestTLSIsVerified(t *testing.T) {
	server := tlsServer(t, func(http.ResponseWriter, *http.Request) {})
	reply := newClient(t, server.URL, Options{}).send()
	testkit.Equal(t, "outcome", reply.Outcome, outcome.TLS)
	testkit.ErrorContains(t, reply.Err, "certificate")
}

func TestEachAttemptGetsItsWholeTimeout(t *testing.T) {
	c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
		for wait := time.Duration(0); c.Next() != nil; wait = 1200 * time.Millisecond {
			time.Sleep(wait)
			c.Say(okAnswer)
		}
	}), Options{})
	c.timeout = time.Second
	c.send()
	c.timeout = time.Minute // the first attempt's deadline passes during this one
	testkit.Equal(t, "outcome", c.send().Outcome, 200)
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
			reply := c.send()
			testkit.Equal(t, "echo", []any{reply.Outcome, reply.BodyBytes, reply.FirstByte != 0}, []any{outcome.Outcome(200), int64(size), size > 0})
		}
	}
}

func TestAnEarlyAnswerToAnUploadIsRead(t *testing.T) {
	c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
		c.Say("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
		<-t.Context().Done() // and never reads
	}), Options{})
	c.post(32 << 20)
	testkit.Equal(t, "outcome", c.send().Outcome, 413)
}

func TestStrayBytesAreNotTakenForTheNextAnswer(t *testing.T) {
	c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
		for c.Next() != nil {
			c.Say(okAnswer + "HTTP/1.1 500 Stray\r\nContent-Length: 0\r\n\r\n")
		}
	}), Options{})
	testkit.Equal(t, "outcomes", []outcome.Outcome{c.send().Outcome, c.send().Outcome}, []outcome.Outcome{200, 200})
}

func TestAskingForTheHeaderKeepsNoBody(t *testing.T) {
	c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
		for c.Next() != nil {
			c.Say(okAnswer)
		}
	}), Options{})
	c.message.KeepHeader = true
	reply := c.send()
	testkit.Equal(t, "header and body", []string{string(reply.Header), string(reply.Body)}, []string{"Content-Length: 2\n", ""})
}
