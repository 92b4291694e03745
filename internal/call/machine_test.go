package call_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"stampede/internal/call"
	"stampede/internal/call/calltest"
	"stampede/internal/message"
	"stampede/internal/outcome"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/testkit"
)

// zero is the clock's reading when a test's run starts.
const zero = time.Hour

var date = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// driver moves a machine along one step at a time.
type driver struct {
	*call.Machine
	t       *testing.T
	plan    call.Plan
	now     time.Duration
	attempt call.Attempt
	ended   []record.Event // between attempts
}

func plan(t *testing.T, method, policy string, load schedule.Load) call.Plan {
	t.Helper()
	return calltest.Plan(t, request.Request{Method: method, URL: "http://localhost"}, policy, load)
}

func start(t *testing.T, plan call.Plan) *driver {
	d := &driver{t: t, plan: plan, now: zero}
	d.Machine = call.NewMachine(plan, call.DriverConfig{
		Record:   func(event record.Event) { d.ended = append(d.ended, event) },
		WallTime: func(at time.Duration) time.Time { return date.Add(at - zero) },
	}, zero)
	return d
}

// next waits for the next call that is due, and gives it a slot.
func (d *driver) next() *call.Call {
	d.t.Helper()
	d.now = max(d.now, d.NextDue())
	c := new(call.Call)
	testkit.Equal(d.t, "released", d.Release(d.now, 1, c), true)
	return c
}

// send begins the next call that is due.
func (d *driver) send() *call.Call {
	d.t.Helper()
	c := d.next()
	step, _ := d.Begin(c, d.now)
	testkit.Equal(d.t, "the step of a call that is due", step, call.Send)
	return c
}

// respond ends c's attempt, and puts to sleep whatever is to wait.
func (d *driver) respond(c *call.Call, o outcome.Outcome, header string) (call.Step, record.Event) {
	var draft request.Draft
	d.plan.Source.Pick(c.Number, &draft)
	d.attempt.Request = &draft.Traits
	d.attempt.Admitted = d.now
	d.attempt.Response = message.Response{
		Outcome: o, Header: []byte(header), Written: o != outcome.Refused, Heard: o.IsStatus(), Began: d.now, Done: d.now,
	}
	var event record.Event
	step := d.Finish(c, &d.attempt, &event)
	if step == call.Wait {
		d.Sleep(c, d.now)
	}
	return step, event
}

func (d *driver) fates() map[retry.Fate]int {
	fates := map[retry.Fate]int{}
	for _, event := range d.ended {
		fates[event.Fate]++
	}
	return fates
}

func TestACallIsRetriedUntilItSucceeds(t *testing.T) {
	d := start(t, plan(t, http.MethodGet, "fixed:delay=2s", calltest.Herd(1)))
	step, event := d.respond(d.send(), 503, "")
	testkit.Equal(t, "after a 503", []any{step, event.Fate, d.NextDue()}, []any{call.Wait, retry.Retrying, zero + 2*time.Second})

	step, event = d.respond(d.send(), 200, "")
	testkit.Equal(t, "after a 200", []any{step, event.Fate, event.Attempt}, []any{call.Done, retry.Succeeded, int32(2)})
	testkit.Equal(t, "latency from when the call was due", event.Done-event.CallDue, 2*time.Second)
	testkit.Equal(t, "idle", d.Idle(), true)
	testkit.Equal(t, "ending", d.End(d.now), call.Ending{Scheduled: 1})
}

func TestAWriteIsRetriedOnlyIfItWasNeverSent(t *testing.T) {
	d := start(t, plan(t, http.MethodPost, "fixed", calltest.Herd(1)))
	_, refused := d.respond(d.send(), outcome.Refused, "")
	_, lost := d.respond(d.send(), outcome.Closed, "")
	testkit.Equal(t, "fates", []retry.Fate{refused.Fate, lost.Fate}, []retry.Fate{retry.Retrying, retry.UnsafeWrite})
}

func TestRetryAfterIsReadAfreshWheneverItChanges(t *testing.T) {
	d := start(t, plan(t, http.MethodGet, "fixed:delay=1s,retry-after=exact", calltest.Herd(5)))
	dated := "retry-after: " + date.Add(30*time.Second).Format(http.TimeFormat) + "\n"
	var waits []time.Duration
	for _, header := range []string{"retry-after: 20\n", "retry-after: 40\n", dated, dated, "server: x\n"} {
		_, event := d.respond(d.send(), 429, header)
		waits = append(waits, event.Wait/time.Second)
		d.now += time.Second
	}
	testkit.Equal(t, "seconds waited", waits, []time.Duration{20, 40, 28, 27, 1})
}

func TestAClosedLoopFollowsEachCallWithTheNextUntilItsCount(t *testing.T) {
	load := calltest.Loop(1, 2)
	load.Think = time.Second
	d := start(t, plan(t, http.MethodGet, "none", load))
	first, _ := d.respond(d.send(), 500, "")
	testkit.Equal(t, "when the next is due", d.NextDue(), zero+time.Second)
	second, event := d.respond(d.send(), 200, "")
	testkit.Equal(t, "steps, and the call", []any{first, second, event.Call}, []any{call.Wait, call.Done, int64(1)})
	testkit.Equal(t, "ending", d.End(d.now), call.Ending{Scheduled: 2, LoadTime: time.Second})
}

func TestACallPastItsDeadlineMakesNoAttempt(t *testing.T) {
	d := start(t, plan(t, http.MethodGet, "fixed:deadline=1s", calltest.Herd(1)))
	step, _ := d.Begin(d.next(), zero+time.Second)
	testkit.Equal(t, "step", step, call.Done)
	testkit.Equal(t, "fates", d.fates(), map[retry.Fate]int{retry.PastDeadline: 1})
}

func TestCallsWaitForASlotInOrderAndThatIsNotLag(t *testing.T) {
	d := start(t, plan(t, http.MethodGet, "none", calltest.Rate(1, 3*time.Second)))
	for d.NextDue() != call.Never {
		testkit.Equal(t, "released with no slot free", d.Release(d.NextDue(), 0, new(call.Call)), false)
	}
	d.now = zero + 5*time.Second
	var waits []time.Duration
	for d.Ready() > 0 {
		c := d.Take()
		_, event := d.respond(&c, 200, "")
		waits = append(waits, event.SlotWait/time.Second)
	}
	testkit.Equal(t, "seconds waited for a slot", waits, []time.Duration{5, 4, 3})
}

func TestCallsAreDroppedOnceTheBacklogIsFull(t *testing.T) {
	d := start(t, plan(t, http.MethodGet, "none", calltest.Rate(1000, 12*time.Second)))
	for d.NextDue() != call.Never {
		d.Release(d.NextDue(), 0, new(call.Call))
	}
	testkit.Equal(t, "ready, dropped, scheduled",
		[]int{d.Ready(), d.fates()[retry.Dropped], int(d.Scheduled())}, []int{10_000, 2000, 12_000})
}

func TestDrainingEndsByCancellingWhatIsLeft(t *testing.T) {
	d := start(t, plan(t, http.MethodGet, "fixed:delay=1h", calltest.Herd(2)))
	d.respond(d.send(), 500, "")
	d.send()
	testkit.Equal(t, "when the drain ends", d.NextTimer(), zero+time.Minute)
	testkit.Equal(t, "aborts, before and then",
		[]bool{d.Advance(zero + time.Second), d.Advance(zero + time.Minute)}, []bool{false, true})
	testkit.Equal(t, "fates", d.fates(), map[retry.Fate]int{retry.Cancelled: 1})
	testkit.Equal(t, "the sleep that was not taken", d.ended[0].Wait, -59*time.Minute)
	testkit.Equal(t, "the next timer", d.NextTimer(), call.Never)

	ending := d.End(d.now)
	testkit.Equal(t, "ending", []any{ending.Reason, ending.SentWholeLoad()}, []any{result.StopDrained, true})
}

func TestAStoppedRunBeginsNothingAndGivesAttemptsInFlightASecond(t *testing.T) {
	d := start(t, plan(t, http.MethodGet, "fixed:delay=1h", calltest.Rate(1, time.Hour)))
	d.respond(d.send(), 500, "")
	inFlight, released := d.send(), d.next()
	first := errors.New("the first cause")
	d.Stop(result.StopInterrupted, first, d.now)
	d.Stop(result.StopAbortIf, errors.New("a later cause"), d.now)

	testkit.Equal(t, "abort at once", d.Advance(d.now), false)
	step, _ := d.Begin(released, d.now)
	testkit.Equal(t, "step", step, call.Done)
	d.respond(inFlight, 500, "")
	testkit.Equal(t, "fates", d.fates(), map[retry.Fate]int{retry.Cancelled: 3})
	testkit.Equal(t, "idle, and when it aborts", []any{d.Idle(), d.NextTimer()}, []any{true, d.now + time.Second})
	testkit.Equal(t, "ending",
		d.End(d.now), call.Ending{Scheduled: 3, LoadTime: 2 * time.Second, Reason: result.StopInterrupted, Cause: first})
}

func TestACallThatWasStillThinkingWasNeverScheduled(t *testing.T) {
	load := calltest.Loop(1, 0)
	load.Think = time.Minute
	d := start(t, plan(t, http.MethodGet, "none", load))
	d.respond(d.send(), 200, "")
	d.Stop(result.StopInterrupted, errors.New("enough"), d.now)
	d.Advance(d.now)
	testkit.Equal(t, "scheduled, ended between attempts", []int{int(d.Scheduled()), len(d.ended)}, []int{1, 0})
}

func TestTheLimitOnRequestsHaltsARunAndLetsItDrain(t *testing.T) {
	limited := plan(t, http.MethodGet, "none", calltest.Herd(5))
	limited.MaxRequests = 2
	d := start(t, limited)
	d.send()
	testkit.Equal(t, "a redirect, and another", []bool{d.TakeRequest(d.now), d.TakeRequest(d.now)}, []bool{true, false})
	d.Advance(d.now)
	testkit.Equal(t, "idle, and when it aborts", []any{d.Idle(), d.NextTimer()}, []any{true, zero + time.Minute})
	testkit.Equal(t, "reason", d.End(d.now).Reason, result.StopMaxAttempts)
}

func TestWhenARunFailsFast(t *testing.T) {
	for name, c := range map[string]struct {
		first, rest outcome.Outcome
		injected    bool
		calls       int64
		reason      result.NoAnswerReason
	}{
		"denied":               {401, 403, false, call.FailFastCalls, result.TargetDenied},
		"refused":              {outcome.Refused, outcome.Refused, false, call.FailFastCalls, result.TargetSilent},
		"closed, for 10s":      {outcome.Closed, outcome.Closed, false, 201, result.TargetSilent},
		"let in once":          {500, 401, false, 300, ""},
		"denied by a fault":    {401, 401, true, 300, ""},
		"closed by a fault":    {outcome.Closed, outcome.Closed, true, 300, ""},
		"reached, and then no": {200, outcome.Refused, false, 300, ""},
	} {
		load := plan(t, http.MethodGet, "none", calltest.Rate(20, 15*time.Second))
		load.Injected = c.injected
		d := start(t, load)
		for o := c.first; !d.Idle(); o = c.rest {
			d.respond(d.send(), o, "")
			d.Advance(d.now)
		}
		ending := d.End(d.now)
		var reason result.NoAnswerReason
		if ending.NoAnswer != nil {
			reason = ending.NoAnswer.Reason
		}
		testkit.Equal(t, name, []any{ending.Scheduled, reason}, []any{c.calls, c.reason})
	}
}

func TestAShortDrainDoesNotShortenTheSecondThatAStoppedRunGets(t *testing.T) {
	short := plan(t, http.MethodGet, "none", calltest.Rate(1, time.Hour))
	short.Drain = time.Millisecond
	d := start(t, short)
	d.Stop(result.StopInterrupted, errors.New("enough"), d.now)
	d.Advance(d.now)
	testkit.Equal(t, "when it aborts", d.NextTimer(), zero+time.Second)
}

func TestAGateThatFailsAfterTheLimitOnRequestsIsWhatIsReported(t *testing.T) {
	limited := plan(t, http.MethodGet, "none", calltest.Herd(2))
	limited.MaxRequests = 1
	limited.AbortIf = func(time.Duration) error { return errors.New("too slow") }
	d := start(t, limited)
	d.send()
	d.Begin(d.next(), d.now)
	d.Watch(d.now)
	testkit.Equal(t, "reason", d.End(d.now).Reason, result.StopAbortIf)
}

func TestAClosedLoopThatRunsOutOfTimeAndCallsTogetherLastsItsWholeTime(t *testing.T) {
	load := calltest.Loop(1, 1)
	load.Duration = 2 * time.Second
	load.Think = 5 * time.Second
	d := start(t, plan(t, http.MethodGet, "none", load))
	d.respond(d.send(), 200, "")
	testkit.Equal(t, "when the load ends", d.NextTimer(), zero+load.Duration)
}

func TestASilentUpstreamStopsARunTenSecondsAfterItsLastSuccess(t *testing.T) {
	for succeededAt, want := range map[time.Duration]time.Duration{0: 10 * time.Second, 3 * time.Second: 13 * time.Second} {
		proxied := plan(t, http.MethodGet, "none", calltest.Rate(1, time.Hour))
		proxied.Injected = true
		proxied.Upstream = new(call.Reachability)
		for range 3 {
			proxied.Upstream.Observe(call.Contact{Outcome: outcome.Timeout, Written: true})
		}
		d := start(t, proxied)
		d.now += succeededAt
		d.respond(d.send(), 200, "") // from a fault
		for ; d.NextTimer() > d.now; d.Watch(d.now) {
			d.now += call.WatchEvery
		}
		ending := d.End(d.now)
		testkit.Equal(t, "ending", []any{ending.LoadTime, ending.NoAnswer.Reason}, []any{want, result.TargetSilent})
	}
}

// This is how a modelled service would call the next one.
func TestACallNeedNotComeFromALoad(t *testing.T) {
	d := start(t, plan(t, http.MethodGet, "fixed:delay=1s", schedule.Load{}))
	c := &call.Call{Call: retry.Call{Number: 7, Due: d.now}, NextDue: d.now, Scratch: 42}
	step, _ := d.Begin(c, d.now)
	testkit.Equal(t, "step", step, call.Send)
	d.respond(c, 503, "")

	c = d.send()
	_, event := d.respond(c, 200, "")
	testkit.Equal(t, "its end", []any{event.Fate, event.Attempt, c.Scratch}, []any{retry.Succeeded, int32(2), int64(42)})
}
