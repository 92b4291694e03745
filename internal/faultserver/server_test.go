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

// healthyBody is what the server sends when no fault applies.
var healthyBody = new(fault.Response).Body()

// asServerAndProxy runs test twice: against the server alone, and against it as a proxy whose upstream sends the same body.
func asServerAndProxy(t *testing.T, faults string, test func(*testing.T, *servertest.Fixture)) {
	t.Run(faults, func(t *testing.T) {
		test(t, servertest.Start(t, faultserver.Config{}, faults))
	})
	t.Run(faults+" as a proxy", func(t *testing.T) {
		config := inFrontOf(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(healthyBody) })
		test(t, servertest.Start(t, config, faults))
	})
}

func TestConnectionFaultsBreakTheResponseAndAreAccounted(t *testing.T) {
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
		asServerAndProxy(t, faults, func(t *testing.T, f *servertest.Fixture) {
			got := f.Post(f.URL, "x")
			if !errors.Is(got.Err, want.err) {
				t.Errorf("got %+v, want the error %v", got, want.err)
			}
			if want.err == nil {
				testkit.Equal(t, "body", got.Body, string(healthyBody))
			}
			f.Quiesce(time.Minute)
			account := f.Account()
			testkit.Equal(t, "outcomes", account.Outcomes, map[string]int64{want.outcome: 1})
			testkit.Equal(t, "writes", account.Writes, want.writes)
		})
	}
}

func TestSlowFaultsHoldTheClientUntilItLeaves(t *testing.T) {
	for _, faults := range []string{"hang", "stall", "drip:gap=1h", "delay:time=1h"} {
		asServerAndProxy(t, faults, func(t *testing.T, f *servertest.Fixture) {
			ctx, leave := context.WithCancel(t.Context())
			done := make(chan servertest.Response)
			go func() { done <- f.Do(ctx, http.MethodPost, f.URL, "x") }()
			testkit.Eventually(t, "the arrival", func() bool { return f.Account().Arrivals == 1 })
			testkit.Equal(t, "health meanwhile", f.Get(f.AdminURL+"/healthz").Body, "ok\n")
			leave()
			testkit.ErrorContains(t, (<-done).Err, "canceled")
			testkit.Eventually(t, "the client to leave", func() bool { return f.Account().Outcomes["client-left"] == 1 })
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
	date, err := http.ParseTime(f.Get(f.URL).Header.Get("Retry-After"))
	testkit.NoError(t, err)
	testkit.Equal(t, "the date", date, date.Truncate(time.Hour))
}

func TestWritesAreToldApartByKeyOrContent(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{})
	for _, body := range []string{"a", "b", "a"} {
		f.Post(f.URL, body)
	}
	f.Post(f.URL, "c", "Idempotency-Key", "k")
	replay := f.Post(f.URL, "c", "Idempotency-Key", "k")
	testkit.Equal(t, "replay header", replay.Header.Get("Idempotent-Replayed"), "true")
	account := f.Account()
	testkit.Equal(t, "writes", account.Writes, 4)
	testkit.Equal(t, "writes made twice", account.WritesTwice, 1)
	testkit.Equal(t, "writes replayed", account.WritesReplayed, 1)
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
