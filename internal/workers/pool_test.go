package workers

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"stampede/internal/call"
	"stampede/internal/call/calltest"
	"stampede/internal/clock"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/schedule"
	"stampede/internal/testkit"
	"stampede/internal/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func respond(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func configure(t testing.TB, address, policyText string, load schedule.Load) Config {
	t.Helper()
	plan := calltest.Plan(t, request.Request{Method: http.MethodGet, URL: address}, policyText, load)
	return Config{Plan: plan, Network: transport.NewNetwork(transport.Options{}), Recorder: record.NewRecorder(nil, nil)}
}

// run shows the pool to any observers before it starts. It also checks what must hold on every way out.
func run(ctx context.Context, t testing.TB, config Config, observers ...func(*Pool)) (*result.Run, call.Ending) {
	t.Helper()
	pool, err := New(ctx, config)
	testkit.NoError(t, err)
	defer pool.Close()
	for _, observe := range observers {
		observe(pool)
	}
	ending := pool.Run(ctx, clock.Now()+config.Load.Warmup)
	r := config.Recorder.Run(ending.Scheduled)
	r.Connections = config.Network.Connections()
	c := r.Calls
	testkit.Equal(t, "calls with a fate", c.Succeeded+c.Failed+c.Dropped+c.Cancelled, c.Scheduled)
	testkit.Equal(t, "call latencies", r.LatencyMS[result.Call].Count, c.Succeeded+c.Failed)
	var outcomes int64
	for _, n := range r.Attempts.Outcomes {
		outcomes += n
	}
	testkit.Equal(t, "outcomes, latencies, lags and arrivals",
		[]int64{outcomes, r.LatencyMS[result.Attempt].Count, r.LatencyMS[result.Lag].Count, r.Traffic.Sum(0, time.Hour).Attempts()},
		slices.Repeat([]int64{r.Attempts.Total}, 4))
	return r, ending
}

func TestEveryRequestTheServerSeesIsACountedAttempt(t *testing.T) {
	for name, load := range map[string]schedule.Load{
		"herd": calltest.Herd(150),
		"rate": calltest.Rate(1000, 300*time.Millisecond),
		"loop": calltest.Loop(8, 300),
	} {
		var seen atomic.Int64
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			switch seen.Add(1) % 3 {
			case 0:
				panic(http.ErrAbortHandler)
			case 1:
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		})
		r, _ := run(t.Context(), t, configure(t, url, "full:base=2ms,retries=2", load))
		expected, _ := load.Expected()
		testkit.Equal(t, name, []int64{r.Attempts.Total, r.Calls.Scheduled}, []int64{seen.Load(), int64(expected)})
		testkit.Between(t, "retries", r.Attempts.Retries, 1, 2*r.Calls.Scheduled)
	}
}

func TestAWholeHerdIsInFlightAtOnce(t *testing.T) {
	for _, cold := range []bool{false, true} {
		var arrived sync.WaitGroup
		arrived.Add(150)
		config := configure(t, serve(t, func(http.ResponseWriter, *http.Request) {
			arrived.Done()
			arrived.Wait()
		}), "none", calltest.Herd(150))
		config.Cold = cold
		r, _ := run(t.Context(), t, config)
		testkit.Equal(t, "succeeded, peak connections", []int{int(r.Calls.Succeeded), r.Connections.Peak}, []int{150, 150})
		testkit.Equal(t, "connecting is part of the attempts", r.LatencyMS[result.Connect].Count == 150, cold)
	}
}

func TestAStallShowsInCallLatencyAndIsNotOurLag(t *testing.T) {
	var pool atomic.Pointer[Pool]
	allDue := func() bool { return pool.Load().Scheduled() == 100 }
	// The one slot is held until the last call is due, so the median call waits half a second for it.
	config := configure(t, serve(t, func(http.ResponseWriter, *http.Request) {
		for tick := time.Tick(time.Millisecond); !allDue(); {
			<-tick
		}
	}), "none", calltest.Rate(100, time.Second))
	config.MaxInFlight = 1
	r, _ := run(t.Context(), t, config, pool.Store)
	median := func(measure result.Measure) float64 { return *r.LatencyMS[measure].P50 }
	testkit.Between(t, "call p50", median(result.Call), 480, 60_000)
	testkit.Between(t, "attempt p50", median(result.Attempt), 0, median(result.Call)/2)
	testkit.Between(t, "lag and wait for a slot, p50", median(result.Lag), 0, median(result.SlotWait))
}

func TestTimeoutsStayInTheDistributions(t *testing.T) {
	config := configure(t, serve(t, hang), "fixed:delay=10ms,retries=1", calltest.Herd(5))
	config.Rules.Timeout = 50 * time.Millisecond
	r, ending := run(t.Context(), t, config)
	testkit.Equal(t, "outcomes", r.Attempts.Outcomes, map[string]int64{"timeout": 10})
	testkit.Between(t, "shortest call", *r.LatencyMS[result.Call].Min, 110, 60_000)
	testkit.Equal(t, "slept", r.SleptMS, 50)
	testkit.ErrorContains(t, ending.NoAnswer, "never answered (timeout")
}

func TestWaitingCallsHoldNoGoroutineAndNoConnection(t *testing.T) {
	config := configure(t, serve(t, respond(500)), "fixed:delay=1h", calltest.Herd(3000))
	config.MaxInFlight = 4
	ctx, stop := context.WithCancel(t.Context())
	var goroutines int
	var attempts atomic.Int64
	config.Trace = func(Trace) {
		if attempts.Add(1) == 3000 {
			goroutines = runtime.NumGoroutine()
			stop()
		}
	}
	r, _ := run(ctx, t, config)
	testkit.Between(t, "goroutines", goroutines, 1, 50)
	testkit.Equal(t, "cancelled, peak connections", []int{int(r.Calls.Cancelled), r.Connections.Peak}, []int{3000, 4})
	testkit.Between(t, "time slept, which is not the hour that was chosen", r.SleptMS, 0, 3000*60_000)
}

func TestStoppingAtAnyMomentAccountsForEveryCall(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if rand.N(2) == 0 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	thinking := calltest.Loop(20, 0)
	thinking.Think = 3 * time.Millisecond
	for i := range 30 {
		load := []schedule.Load{calltest.Rate(3000, time.Hour), calltest.Loop(10, 0), thinking}[i%3]
		ctx, stop := context.WithTimeoutCause(t.Context(), time.Duration(i)*2*time.Millisecond, errors.New("enough"))
		_, ending := run(ctx, t, configure(t, url, "full:base=5ms,budget=50%", load))
		testkit.ErrorContains(t, ending.Cause, "enough")
		stop()
	}
}

func TestAFullQueueDropsCallsAndDrainEndsTheRest(t *testing.T) {
	config := configure(t, serve(t, hang), "none", calltest.Rate(8000, 1500*time.Millisecond))
	config.MaxInFlight, config.Drain = 2, 10*time.Millisecond
	r, ending := run(t.Context(), t, config)
	testkit.Equal(t, "dropped, cancelled", []int64{r.Calls.Dropped, r.Calls.Cancelled}, []int64{1998, 10_002})
	testkit.Equal(t, "cause", ending.Reason, result.StopDrained)
}

func TestADeadlineEndsCallsThatNeverGotASlot(t *testing.T) {
	config := configure(t, serve(t, hang), "fixed", calltest.Herd(10))
	config.MaxInFlight, config.Rules.Deadline = 1, 200*time.Millisecond
	r, _ := run(t.Context(), t, config)
	testkit.Equal(t, "gave up", r.Calls.GaveUp, map[string]int64{"deadline": 10})
}

func TestTheWarmupIsSentAndLeftOut(t *testing.T) {
	var seen atomic.Int64
	load := calltest.Rate(100, 200*time.Millisecond)
	load.Warmup = 100 * time.Millisecond
	r, _ := run(t.Context(), t, configure(t, serve(t, func(http.ResponseWriter, *http.Request) { seen.Add(1) }), "none", load))
	testkit.Equal(t, "seen, counted", []int64{seen.Load(), r.Attempts.Total}, []int64{30, 20})
}

func TestEachClientHasItsOwnBudget(t *testing.T) {
	config := configure(t, serve(t, respond(500)), "fixed:delay=0s,budget=10%,tokens=2", calltest.Herd(60))
	config.Clients = 3
	r, _ := run(t.Context(), t, config)
	testkit.Equal(t, "retries", r.Attempts.Retries, 6)
}

func TestAFutileRunStopsEarly(t *testing.T) {
	for cause, url := range map[string]string{
		"401 or 403":              serve(t, respond(401)),
		"never answered (refused": testkit.ClosedAddress(),
	} {
		r, ending := run(t.Context(), t, configure(t, url, "none", calltest.Loop(4, 1_000_000)))
		testkit.ErrorContains(t, ending.NoAnswer, cause)
		testkit.Between(t, "calls", r.Calls.Scheduled, call.FailFastCalls, call.FailFastCalls+8)
	}
}

// quickServer allocates nothing per request, so that what is measured is the pool's.
func quickServer(t testing.TB) string {
	return testkit.RawServer(t, func(c testkit.Conn) {
		in, out := make([]byte, 4096), []byte("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
		for {
			if _, err := c.Read(in); err != nil {
				return
			}
			_, _ = c.Write(out)
		}
	})
}

func TestNothingIsAllocatedPerRequest(t *testing.T) {
	const calls = 50_000
	for name, load := range map[string]schedule.Load{"loop": calltest.Loop(4, calls), "herd": calltest.Herd(calls)} {
		config := configure(t, quickServer(t), "full", load)
		config.MaxInFlight = 4
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		run(t.Context(), t, config)
		runtime.ReadMemStats(&after)
		testkit.Between(t, name+": allocations, set-up included", after.Mallocs-before.Mallocs, 0, calls/10)
	}
}

func BenchmarkClosedLoop(b *testing.B) {
	b.ReportAllocs()
	run(b.Context(), b, configure(b, quickServer(b), "full", calltest.Loop(64, int64(b.N))))
}
