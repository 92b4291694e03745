package sim

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"stampede/internal/call"
	"stampede/internal/call/calltest"
	"stampede/internal/fault"
	"stampede/internal/message"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/schedule"
	"stampede/internal/testkit"
)

const roundTrip = 10 * time.Millisecond

func configure(t testing.TB, policy string, load schedule.Load, faults ...string) Config {
	t.Helper()
	plan := calltest.Plan(t, request.Request{Method: http.MethodGet, URL: "http://localhost"}, policy, load)
	plan.Injected = true
	specs, err := fault.ParseAll(faults)
	testkit.NoError(t, err)
	return Config{Plan: plan, Faults: specs, RoundTrip: roundTrip, Recorder: record.NewRecorder(nil, nil)}
}

// run also checks what must hold on every way out.
func run(t testing.TB, config Config) (*result.Run, call.Ending) {
	t.Helper()
	ending, account := New(config).Run(t.Context())
	r := config.Recorder.Run(ending.Scheduled)
	r.Server = &account
	c := r.Calls
	testkit.Equal(t, "calls with a fate", c.Succeeded+c.Failed+c.Dropped+c.Cancelled, c.Scheduled)
	var ended int64
	for _, n := range account.Outcomes {
		ended += n
	}
	testkit.Equal(t, "arrivals, and those that ended",
		[]int64{account.Arrivals, ended}, []int64{r.Attempts.Total, r.Attempts.Total})
	return r, ending
}

func TestHowLongAnAttemptTakesAndHowItEnds(t *testing.T) {
	for _, c := range []struct {
		faults  []string
		outcome string
		ms      float64
	}{
		{[]string{"delay:time=30ms"}, "200", 40},
		{[]string{"reset"}, "reset", 10},
		{[]string{"hang"}, "timeout", 1000},
		{[]string{"delay:time=995ms"}, "timeout", 1000},
		{[]string{"drip:gap=20ms,bytes=4"}, "200", 70},
		{[]string{"drip:gap=200ms"}, "timeout", 1000},
		{[]string{"drip:gap=200ms", "status:code=204"}, "204", 10},
		{[]string{"stream:events=5,gap=500ms"}, "200", 2510}, // for a stream, the timeout limits each silence
		{[]string{"stream:events=5,gap=2s"}, "timeout", 1010},
		{[]string{"stream:events=2,gap=100ms,end=silence"}, "timeout", 1210},
		{[]string{"truncate", "stream:events=5,gap=100ms"}, "truncated", 110},
		{[]string{"lose-reply", "stream:events=5,gap=500ms"}, "timeout", 1000},
		{[]string{"drip:gap=10ms,bytes=10", "stream:events=2,gap=100ms"}, "200", 270},
	} {
		r, _ := run(t, configure(t, "fixed:retries=0,timeout=1s", calltest.Herd(1), c.faults...))
		testkit.Equal(t, c.faults[0], []any{r.Attempts.Outcomes, r.DurationMS}, []any{map[string]int64{c.outcome: 1}, c.ms})
	}
}

func TestAServerGoesOnWithWorkThatItsClientHasLeft(t *testing.T) {
	r, _ := run(t, configure(t, "fixed:delay=10s,retries=1,timeout=1s", calltest.Herd(3), "delay:time=2s"))
	testkit.Equal(t, "abandoned, retries", []int64{r.Server.WorkAbandoned, r.Server.Retries}, []int64{3, 3})
}

func TestTheLimitInFlightQueuesCalls(t *testing.T) {
	config := configure(t, "none", calltest.Herd(6), "delay:time=90ms")
	config.MaxInFlight = 2
	r, _ := run(t, config)
	testkit.Equal(t, "length, longest wait for a slot",
		[]float64{r.DurationMS, *r.LatencyMS[result.SlotWait].Max}, []float64{300, 200})
}

func TestAbortIfIsAskedInVirtualTimeAndHeldAttemptsGetASecond(t *testing.T) {
	config := configure(t, "none", calltest.Rate(1, time.Hour), "hang")
	config.AbortIf = func(elapsed time.Duration) error {
		if elapsed >= 2500*time.Millisecond {
			return errors.New("enough")
		}
		return nil
	}
	r, ending := run(t, config)
	testkit.Equal(t, "ending", []any{ending.Reason, ending.LoadTime}, []any{result.StopAbortIf, 2600 * time.Millisecond})
	testkit.Equal(t, "outcomes, length", []any{r.Attempts.Outcomes, r.DurationMS}, []any{map[string]int64{"cancelled": 3}, 3600.0})
}

func TestNothingIsAllocatedPerAttempt(t *testing.T) {
	const calls = 50_000
	allocations := testing.AllocsPerRun(1, func() {
		run(t, configure(t, "full:base=1ms", calltest.Loop(10, calls), "status:code=503,retry-after=0s,share=50%"))
	})
	testkit.Between(t, "allocations, set-up included", allocations, 0, calls/5)
}

func TestOnlyTheEventsThatCameHaveGaps(t *testing.T) {
	config := configure(t, "none", calltest.Herd(2), "stream:events=20,gap=80ms")
	config.Drain = 200 * time.Millisecond
	r, _ := run(t, config)
	counts := []int64{r.LatencyMS[result.FirstByte].Count, r.LatencyMS[result.EventGap].Count}
	testkit.Equal(t, "first bytes, and gaps", counts, []int64{2, 2})
}

func TestCallsWithUniqueKeysAreRememberedHoweverMany(t *testing.T) {
	const calls = 2*fault.Remembered + 1
	config := configure(t, "fixed:delay=1s", calltest.Herd(calls), "status:code=503,for=500ms")
	key := request.Field{Name: message.IdempotencyKey, Value: "order-{{uuid}}"}
	keyed := request.Request{Method: http.MethodPost, URL: "http://localhost", Header: []request.Field{key}}
	config.Source = calltest.Plan(t, keyed, "none", config.Load).Source
	config.MaxInFlight = calls
	r, _ := run(t, config)
	testkit.Equal(t, "retries at the server", r.Server.Retries, calls)
}
