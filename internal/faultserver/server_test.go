package faultserver_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"stampede/internal/fault"
	"stampede/internal/faultserver"
	"stampede/internal/faultserver/servertest"
	"stampede/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// bothWays runs test against the server itself, and in front of a service that answers alike.
func bothWays(t *testing.T, faults string, test func(*testing.T, *servertest.Fixture)) {
	t.Run(faults, func(t *testing.T) { test(t, servertest.Start(t, faultserver.Config{}, faults)) })
	t.Run(faults+" as a proxy", func(t *testing.T) {
		test(t, servertest.Start(t, inFrontOf(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(new(fault.Response).Body()) }), faults))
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
		bothWays(t, faults, func(t *testing.T, f *servertest.Fixture) {
			got := f.Post(f.URL, "x")
			if !errors.Is(got.Err, want.err) || want.err == nil && got.Body != string(new(fault.Response).Body()) {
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
		bothWays(t, faults, func(t *testing.T, f *servertest.Fixture) {
			ctx, leave := context.WithCancel(t.Context())
			done := make(chan servertest.Response)
			go func() { done <- f.Do(ctx, http.MethodPost, f.URL, "x") }()
			testkit.Eventually(t, "the arrival", func() bool { return f.Account().Arrivals == 1 })
			testkit.Equal(t, "health meanwhile", f.Get(f.AdminURL+"/healthz").Body, "ok\n")
			leave()
			testkit.ErrorContains(t, (<-done).Err, "canceled")
			testkit.Eventually(t, "the leaving", func() bool { return f.Account().Outcomes["client-left"] == 1 })
		})
	}
}

func TestRetryAfterOnTheWire(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{}, "status:code=503,retry-after=7s")
	testkit.Equal(t, "seconds", f.Get(f.URL).Header.Get("Retry-After"), "7")
	f.Get(f.URL)
	testkit.Equal(t, "early retries", f.Account().EarlyRetries, 1)

	f = servertest.Start(t, faultserver.Config{}, "limit:rate=1/h,window=1h")
	testkit.Eventually(t, "a refusal", func() bool { return f.Get(f.URL).Status == http.StatusTooManyRequests })
	if date, err := http.ParseTime(f.Get(f.URL).Header.Get("Retry-After")); err == nil {
		testkit.Equal(t, "the date", date, date.Truncate(time.Hour))
	} else {
		t.Error(err)
	}
}

func TestWritesAreToldApartByKeyOrContent(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{})
	for _, body := range []string{"a", "b", "a"} {
		f.Post(f.URL, body)
	}
	f.Post(f.URL, "c", "Idempotency-Key", "k")
	testkit.Equal(t, "replay header", f.Post(f.URL, "c", "Idempotency-Key", "k").Header.Get("Idempotent-Replayed"), "true")
	account := f.Account()
	testkit.Equal(t, "writes, twice, replayed", []int64{account.Writes, account.WritesTwice, account.WritesReplayed}, []int64{4, 1, 1})
}

func TestHugeRequestsMeetTheLimits(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{})
	for head, want := range map[string]string{
		"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999999\r\n\r\n": "413",
		"GET / HTTP/1.1\r\nHost: x\r\nX: " + strings.Repeat("x", 70<<10):     "431",
	} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(f.URL, "http://"))
		testkit.NoError(t, err)
		_, _ = io.WriteString(conn, head)
		response := make([]byte, len("HTTP/1.1 413"))
		_, _ = io.ReadFull(conn, response)
		testkit.Contains(t, string(response), want)
		_ = conn.Close()
	}
}

func TestLanesHaveTheirOwnFaultState(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{Lanes: []string{"a", "b"}}, "limit:rate=1/h")
	var statuses []int
	for _, path := range []string{"/a", "/a/x", "/b/x", "/c"} {
		statuses = append(statuses, f.Get(f.URL+path).Status)
	}
	testkit.Equal(t, "statuses", statuses, []int{200, 429, 200, 404})
	testkit.Contains(t, f.Get(f.AdminURL+"/api/account?lane=b").Body, `"arrivals":1`)
}
