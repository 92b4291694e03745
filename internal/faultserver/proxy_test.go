package faultserver_test

import (
	"bufio"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"weak"

	"stampede/internal/fault"
	"stampede/internal/faultserver"
	"stampede/internal/faultserver/servertest"
	"stampede/internal/testkit"
)

func upstreamAt(t *testing.T, address string) faultserver.Config {
	t.Helper()
	u, err := url.Parse(address)
	testkit.NoError(t, err)
	return faultserver.Config{Upstream: &faultserver.Upstream{URL: u}}
}

func inFrontOf(t *testing.T, handler http.HandlerFunc) faultserver.Config {
	t.Helper()
	upstream := httptest.NewServer(handler)
	t.Cleanup(upstream.Close)
	return upstreamAt(t, upstream.URL)
}

func TestTheProxyNeverResends(t *testing.T) {
	var requests atomic.Int64
	f := servertest.Start(t, upstreamAt(t, testkit.RawServer(t, func(c testkit.Conn) {
		for c.Next() != nil && requests.Add(1)%2 == 1 { // every second request kills a reused connection
			c.Say("HTTP/1.1 204 No Content\r\n\r\n")
		}
	})))
	var statuses []int
	for range 2 {
		statuses = append(statuses, f.Get(f.URL).Status, f.Get(f.URL, "Idempotency-Key", "k").Status)
	}
	testkit.Equal(t, "statuses", statuses, []int{204, 502, 204, 502})
	testkit.Equal(t, "requests", requests.Load(), 4)
}

func TestBodiesStreamThroughBothWays(t *testing.T) {
	f := servertest.Start(t, inFrontOf(t, func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			_, _ = io.WriteString(w, lines.Text()+"!\n")
			_ = control.Flush()
		}
	}))
	body, upload := io.Pipe()
	go func() { _, _ = io.WriteString(upload, "one\n") }()
	response, err := f.Client.Post(f.URL, "text/plain", body)
	testkit.NoError(t, err)
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	first, _ := lines.ReadString('\n') // before the upload has ended
	_, _ = io.WriteString(upload, "two\n")
	_ = upload.Close()
	rest, _ := io.ReadAll(lines)
	testkit.Equal(t, "response", first+string(rest), "one!\ntwo!\n")
}

func TestTheUpstreamsCertificateIsVerified(t *testing.T) {
	upstream := httptest.NewUnstartedServer(http.NotFoundHandler())
	upstream.Config.ErrorLog = log.New(io.Discard, "", 0)
	upstream.StartTLS()
	defer upstream.Close()
	for insecure, want := range map[bool]string{false: "certificate", true: "not found"} {
		config := upstreamAt(t, upstream.URL)
		config.Upstream.Transport.Insecure = insecure
		f := servertest.Start(t, config)
		testkit.Contains(t, f.Get(f.URL).Body, want)
	}
}

func TestNoRequestChangesWhereTheProxySends(t *testing.T) {
	var elsewhere atomic.Int64
	otherURL := testkit.RawServer(t, func(testkit.Conn) { elsewhere.Add(1) })
	other := strings.TrimPrefix(otherURL, "http://")
	config := inFrontOf(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "upstream "+r.RequestURI)
	})
	config.Upstream.URL.Path = "/base"
	f := servertest.Start(t, config)
	for line, want := range map[string]string{
		"GET http://" + other + "/x?a=1;b": "upstream /base/x?a=1;b",
		"GET //" + other + "/x":            "upstream /base//" + other,
		"CONNECT " + other:                 "HTTP/1.1 405",
	} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(f.URL, "http://"))
		testkit.NoError(t, err)
		_, _ = io.WriteString(conn, line+" HTTP/1.1\r\nHost: "+other+"\r\nConnection: close\r\n\r\n")
		response, _ := io.ReadAll(conn)
		testkit.Contains(t, string(response), want)
		_ = conn.Close()
	}
	change := `{"faults":[],"upstream":"` + other + `"}`
	testkit.Equal(t, "setting the upstream", f.Post(f.AdminURL+"/api/faults", change).Status, 400)
	testkit.Equal(t, "connections elsewhere", elsewhere.Load(), 0)
}

func TestTheProxyClaimsNoMoreThanItKnows(t *testing.T) {
	responses := map[string]string{
		"/":       "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n",
		"/cut":    "HTTP/1.1 500 Oops\r\nContent-Length: 9\r\n\r\nok",
		"/silent": "",
	}
	upstream := testkit.RawServer(t, func(c testkit.Conn) { c.Say(responses[c.Next().URL.Path]) })
	f := servertest.Start(t, upstreamAt(t, upstream))
	for _, path := range []string{"/", "/", "/silent"} {
		f.Post(f.URL+path, "", "Idempotency-Key", "k")
	}
	testkit.Equal(t, "a response that the upstream cut", f.Get(f.URL+"/cut").Err, io.ErrUnexpectedEOF)
	account := f.Account()
	testkit.Equal(t, "writes", account.Writes, 1)
	testkit.Equal(t, "writes replayed", account.WritesReplayed, 0)
	testkit.Equal(t, "writes unknown", account.WritesUnknown, 2)
}

func TestARequestThatWasAbandonedIsLetGoOf(t *testing.T) {
	config := inFrontOf(t, func(http.ResponseWriter, *http.Request) {})
	var err error
	config.Faults, err = fault.ParseAll([]string{"capacity:workers=1,service=1h,queue=unlimited"})
	testkit.NoError(t, err)
	server, err := faultserver.New(config)
	testkit.NoError(t, err)
	defer server.Close()
	abandon := func() weak.Pointer[http.Request] {
		ctx, leave := context.WithCancel(t.Context())
		leave()
		r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader("a body"))
		func() {
			defer func() { testkit.Equal(t, "how it ended", recover(), any(http.ErrAbortHandler)) }()
			server.ServeHTTP(httptest.NewRecorder(), r)
		}()
		return weak.Make(r)
	}
	served := abandon()
	queued := abandon()
	runtime.GC()
	testkit.Equal(t, "the served request is still held", served.Value() != nil, false)
	testkit.Equal(t, "the queued request is still held", queued.Value() != nil, false)
	testkit.Equal(t, "queue", server.Account().Queue, 1)
}

func TestTheProxyAddsNoContentTypeAndKeepsEscapes(t *testing.T) {
	f := servertest.Start(t, inFrontOf(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		w.Header()["Content-Type"] = nil
		_, _ = io.WriteString(w, "<html>"+r.RequestURI)
	}))
	request, err := http.NewRequest(http.MethodGet, f.URL, nil)
	testkit.NoError(t, err)
	request.URL.Opaque = "/a%2Fb|c"
	response, err := f.Client.Do(request)
	testkit.NoError(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	testkit.Equal(t, "Content-Type headers", len(response.Header["Content-Type"]), 0)
	testkit.Equal(t, "body", string(body), "<html>/a%2Fb%7Cc")
}

func TestALocationLeadsBackThroughTheProxy(t *testing.T) {
	config := inFrontOf(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.Header.Get("X-To"))
		w.WriteHeader(http.StatusCreated)
	})
	upstream := config.Upstream.URL.String()
	withoutScheme := strings.TrimPrefix(upstream, "http:")
	overHTTPS := "https:" + withoutScheme
	config.Upstream.URL.Path = "/api"
	config.Lanes = []string{"lane"}
	f := servertest.Start(t, config)
	for location, want := range map[string]string{
		upstream + "/api/a%2Fb?x=1#top": f.URL + "/lane/a%2Fb?x=1#top",
		upstream + "/api":               f.URL + "/lane",
		withoutScheme + "/api/a":        f.URL + "/lane/a",
		"/api/a?x=/":                    "/lane/a?x=/",
		"/apiary":                       upstream + "/apiary",
		"next":                          "next",
		"https://elsewhere.test/api/a":  "https://elsewhere.test/api/a",
		overHTTPS + "/api/a":            overHTTPS + "/api/a",
	} {
		testkit.Equal(t, location, f.Get(f.URL+"/lane/", "X-To", location).Header.Get("Location"), want)
	}
}

func TestAnUpgradedConnectionPassesThrough(t *testing.T) {
	f := servertest.Start(t, upstreamAt(t, testkit.RawServer(t, func(c testkit.Conn) {
		c.Next()
		c.Say("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\nhello ")
		_, _ = io.CopyN(c, c, 4)
	})))
	request, err := http.NewRequest(http.MethodGet, f.URL, nil)
	testkit.NoError(t, err)
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"echo"}}
	response, err := f.Client.Do(request)
	testkit.NoError(t, err)
	defer response.Body.Close()
	_, _ = io.WriteString(response.Body.(io.Writer), "back")
	echoed, _ := io.ReadAll(response.Body)
	testkit.Equal(t, "echoed", string(echoed), "hello back")
}

func TestAnUpstreamsEndlessHeadIsRefused(t *testing.T) {
	f := servertest.Start(t, upstreamAt(t, testkit.RawServer(t, func(c testkit.Conn) {
		c.Say("HTTP/1.1 200 OK\r\nX: " + strings.Repeat("x", 11<<20))
		c.Wait()
	})))
	testkit.Contains(t, f.Get(f.URL).Body, "larger than 10 MiB")
}
