package faultserver

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"stampede/internal/fault"
	"stampede/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fixture struct {
	*Server
	t          *testing.T
	url, admin string
	client     *http.Client
}

func start(t *testing.T, config Config, faults ...string) *fixture {
	t.Helper()
	var err error
	config.Faults, err = fault.ParseAll(faults)
	testkit.NoError(t, err)
	server, err := New(config)
	testkit.NoError(t, err)
	listener, admin := testkit.Listen(t), testkit.Listen(t)
	server.Serve(listener)
	server.ServeAdmin(admin, "")
	t.Cleanup(server.Close)
	// A new connection for each request keeps net/http from resending any.
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return &fixture{server, t, "http://" + listener.Addr().String(), "http://" + admin.Addr().String(), client}
}

type reply struct {
	status int
	header http.Header
	body   string
	err    error
}

// do sends a request with headers given as name, value, name, value.
func (f *fixture) do(ctx context.Context, method, url, body string, header ...string) reply {
	f.t.Helper()
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	testkit.NoError(f.t, err)
	for pair := range slices.Chunk(header, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	response, err := f.client.Do(request)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(data), err}
}

func (f *fixture) get(url string, header ...string) reply {
	return f.do(f.t.Context(), http.MethodGet, url, "", header...)
}

func (f *fixture) post(url, body string, header ...string) reply {
	return f.do(f.t.Context(), http.MethodPost, url, body, header...)
}

// bothWays runs test against the server itself, and in front of a service that answers alike.
func bothWays(t *testing.T, faults string, test func(*testing.T, *fixture)) {
	t.Run(faults, func(t *testing.T) { test(t, start(t, Config{}, faults)) })
	t.Run(faults+" as a proxy", func(t *testing.T) {
		test(t, start(t, inFrontOf(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(new(fault.Answer).Body()) }), faults))
	})
}

func TestConnectionFaultsBreakTheAnswerAndAreAccounted(t *testing.T) {
	for faults, want := range map[string]struct {
		err     error
		outcome string
		writes  int64
	}{
		"reset":                {syscall.ECONNRESET, "reset", 0},
		"lose-reply":           {io.EOF, "closed", 1},
		"truncate":             {io.ErrUnexpectedEOF, "truncated", 1},
		"drip:gap=1ms,bytes=5": {nil, "200", 1},
	} {
		bothWays(t, faults, func(t *testing.T, f *fixture) {
			got := f.post(f.url, "x")
			if !errors.Is(got.err, want.err) || want.err == nil && got.body != string(new(fault.Answer).Body()) {
				t.Errorf("got %+v, want the error %v", got, want.err)
			}
			f.Quiesce(time.Minute)
			account := f.Account()
			testkit.Equal(t, "account", []any{account.Outcomes, account.Writes}, []any{map[string]int64{want.outcome: 1}, want.writes})
		})
	}
}

func TestSlowFaultsHoldTheClientUntilItLeaves(t *testing.T) {
	for _, faults := range []string{"hang", "stall", "drip:gap=1h", "delay:time=1h"} {
		bothWays(t, faults, func(t *testing.T, f *fixture) {
			ctx, leave := context.WithCancel(t.Context())
			done := make(chan reply)
			go func() { done <- f.do(ctx, http.MethodPost, f.url, "x") }()
			testkit.Eventually(t, "the arrival", func() bool { return f.Account().Arrivals == 1 })
			testkit.Equal(t, "health meanwhile", f.get(f.admin+"/healthz").body, "ok\n")
			leave()
			testkit.ErrorContains(t, (<-done).err, "canceled")
			testkit.Eventually(t, "the leaving", func() bool { return f.Account().Outcomes["client-left"] == 1 })
		})
	}
}

func TestRetryAfterOnTheWire(t *testing.T) {
	f := start(t, Config{}, "status:code=503,retry-after=7s")
	testkit.Equal(t, "seconds", f.get(f.url).header.Get("Retry-After"), "7")
	f.get(f.url)
	testkit.Equal(t, "early retries", f.Account().EarlyRetries, 1)

	f = start(t, Config{}, "limit:rate=1/h,window=1h")
	testkit.Eventually(t, "a refusal", func() bool { return f.get(f.url).status == http.StatusTooManyRequests })
	if date, err := http.ParseTime(f.get(f.url).header.Get("Retry-After")); err == nil {
		testkit.Equal(t, "the date", date, date.Truncate(time.Hour))
	} else {
		t.Error(err)
	}
}

func TestWritesAreToldApartByKeyOrContent(t *testing.T) {
	f := start(t, Config{})
	for _, body := range []string{"a", "b", "a"} {
		f.post(f.url, body)
	}
	f.post(f.url, "c", "Idempotency-Key", "k")
	testkit.Equal(t, "replay header", f.post(f.url, "c", "Idempotency-Key", "k").header.Get("Idempotent-Replayed"), "true")
	account := f.Account()
	testkit.Equal(t, "writes, twice, replayed", []int64{account.Writes, account.WritesTwice, account.WritesReplayed}, []int64{4, 1, 1})
}

func TestHugeRequestsMeetTheLimits(t *testing.T) {
	f := start(t, Config{})
	for head, want := range map[string]string{
		"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999999\r\n\r\n":          "413",
		"GET / HTTP/1.1\r\nHost: x\r\nX: " + strings.Repeat("x", maxHeaderBytes+5000): "431",
	} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(f.url, "http://"))
		testkit.NoError(t, err)
		_, _ = io.WriteString(conn, head)
		answer := make([]byte, len("HTTP/1.1 413"))
		_, _ = io.ReadFull(conn, answer)
		testkit.Contains(t, string(answer), want)
		_ = conn.Close()
	}
}

func TestLanesHaveTheirOwnFaultState(t *testing.T) {
	f := start(t, Config{Lanes: []string{"a", "b"}}, "limit:rate=1/h")
	var statuses []int
	for _, path := range []string{"/a", "/a/x", "/b/x", "/c"} {
		statuses = append(statuses, f.get(f.url+path).status)
	}
	testkit.Equal(t, "statuses", statuses, []int{200, 429, 200, 404})
	testkit.Contains(t, f.get(f.admin+"/api/account?lane=b").body, `"arrivals":1`)
}
