package analysis

import (
	"cmp"
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
)

const (
	// Healthy is at least this share of the earlier success, and at most this
	// multiple of the earlier attempts per call.
	healthySuccess = 0.95
	healthyEffort  = 1.1
	// A service that fails more calls than this before any fault was not well to begin with.
	unhealthyBelow = 0.9
	// leastWatch is how long a service must stay healthy to have recovered.
	leastWatch = time.Second
	// With more lag than this, the load that the server met was not the steady one asked for.
	mostLagMS = 250
)

// level is how a service does over a stretch of time.
type level struct {
	begun, ended int64   // calls
	success      float64 // share of the calls that ended
	effort       float64 // attempts per new call
	calls        float64 // new calls a second
	goodput      float64
	attempts     float64 // a second
}

func levelOf(t hist.Traffic, length time.Duration) level {
	seconds := length.Seconds()
	return level{
		begun:    t.FirstTries,
		ended:    t.Succeeded + t.Failed,
		success:  float64(t.Succeeded) / float64(max(1, t.Succeeded+t.Failed)),
		effort:   float64(t.Attempts()) / float64(max(1, t.FirstTries)),
		calls:    float64(t.FirstTries) / seconds,
		goodput:  float64(t.Succeeded) / seconds,
		attempts: float64(t.Attempts()) / seconds,
	}
}

func (l level) failsMoreThan(before level) bool { return l.success < healthySuccess*before.success }

func (l level) retriesMoreThan(before level) bool { return l.effort > healthyEffort*before.effort }

// awaitsMostCalls reports whether most calls had not ended, and few had failed. The service may be slow, or dead.
func (l level) awaitsMostCalls() bool {
	failed := (1 - l.success) * float64(l.ended)
	return l.success < unhealthyBelow && 2*l.ended < l.begun && failed <= (1-unhealthyBelow)*float64(l.begun)
}

// judgeRecovery judges the time after each burst of faults, and reports the
// worst. A burst with too little time after it counts only if there is no other.
func judgeRecovery(run *result.Run, a *result.Analysis) {
	loadEnd := result.FromMS(run.LoadMS)
	traffic := run.FinestTraffic()
	var worst episode
	for i, window := range run.FaultWindows {
		e := episode{run: run, traffic: traffic, from: result.FromMS(window.ToMS), to: loadEnd}
		if i+1 < len(run.FaultWindows) {
			e.to = result.FromMS(run.FaultWindows[i+1].FromMS)
		}
		if e.from >= loadEnd {
			break
		}
		e.judge(result.FromMS(run.FaultWindows[0].FromMS))
		if e.isWorseThan(&worst) {
			worst = e
		}
	}
	if worst.verdict == "" {
		return
	}
	loadWasUneven := run.Calls.Dropped > 0 || run.PausedMS > 0 || value(run.LatencyMS[result.Lag].P99) > mostLagMS
	if loadWasUneven {
		worst.verdict = result.Inconclusive
	}
	a.Verdict = &worst.verdict
	a.WatchedMS = new(result.MS(worst.to - worst.from))
	if worst.verdict == result.Recovered {
		a.RecoveryMS = new(result.MS(worst.recovery))
	}
}

// episode is the time from the end of one burst to the next, or to the end of the load.
type episode struct {
	run      *result.Run
	traffic  *hist.Series[hist.Traffic]
	from, to time.Duration
	verdict  result.Verdict
	recovery time.Duration
}

func (e *episode) isWorseThan(other *episode) bool {
	return cmp.Or(cmp.Compare(e.weight(), other.weight()), cmp.Compare(e.recovery, other.recovery)) > 0
}

// weight is higher for a worse verdict. An episode that was too short to judge is below all others.
func (e *episode) weight() int {
	if e.verdict == result.Inconclusive && e.to-e.from < 3*leastWatch {
		return 0
	}
	return 2*e.verdict.Rank() + 1
}

// wholeCells narrows a stretch of time to the cells that lie wholly within it.
func (e *episode) wholeCells(from, to time.Duration) (time.Duration, time.Duration) {
	step := e.traffic.Step
	return (from + step - 1).Truncate(step), to.Truncate(step)
}

// resolves reports whether the series, which coarsens as a run goes on, still shows a stretch of time.
func (e *episode) resolves(from, to time.Duration) bool {
	from, to = e.wholeCells(from, to)
	return from < to
}

func (e *episode) level(from, to time.Duration) level {
	from, to = e.wholeCells(from, to)
	return levelOf(e.traffic.Sum(from, to), max(e.traffic.Step, to-from))
}

func (e *episode) judge(firstFault time.Duration) {
	before := e.level(0, firstFault)
	tooSoon := before.goodput == 0 && firstFault < max(leastWatch, e.traffic.Step)
	slowOrDead := !tooSoon && before.awaitsMostCalls()
	onlySlow := slowOrDead && e.everServed(before.calls, firstFault)
	dead := slowOrDead && !onlySlow
	if tooSoon || onlySlow { // the time before the fault shows no level of health, so expect a perfect one
		calls := e.level(e.from, e.to).calls
		before = level{success: 1, effort: 1, calls: calls, goodput: calls, attempts: calls}
	}
	tailFrom := e.to - max(leastWatch, (e.to-e.from)/4)
	if e.resolves(e.from, e.to) && !e.resolves(tailFrom, e.to) {
		tailFrom = e.to.Truncate(e.traffic.Step) - e.traffic.Step
	}
	tail := e.level(tailFrom, e.to)
	switch {
	case before.calls == 0: // no call came before the fault, or the series is too coarse to show one
		e.verdict = result.Inconclusive
	case e.queueGrew(firstFault/2, firstFault, before.calls):
		e.verdict = result.Overloaded
	case dead && before.effort <= healthyEffort: // too few retries before the fault to call it unwell then
		e.verdict = result.Inconclusive
	case before.success < unhealthyBelow:
		e.verdict = result.Overloaded
	case tailFrom < e.from || !e.resolves(e.from, e.to):
		e.verdict = result.Inconclusive
	case e.recovers(before, tailFrom):
		e.verdict = result.Recovered
	case e.queue(e.to) < e.queue(tailFrom)*95/100:
		e.verdict = result.Draining
	case !tail.failsMoreThan(before): // well again, but not yet for long enough to be sure
		e.verdict = result.Inconclusive
	case tail.attempts <= healthyEffort*before.attempts:
		e.verdict = result.Draining
	case tail.goodput < before.goodput/2:
		e.verdict = result.Metastable
	default:
		e.verdict = result.Inconclusive
	}
}

// everServed reports whether calls succeeded at half the given rate or more, in any stretch of the run of this width.
func (e *episode) everServed(callsPerSecond float64, width time.Duration) bool {
	for at := time.Duration(0); at < e.traffic.Span(); at += max(e.traffic.Step, width/2) {
		if e.level(at, at+width).goodput >= callsPerSecond/2 {
			return true
		}
	}
	return false
}

// recovers looks for the time after which every window is healthy.
func (e *episode) recovers(before level, tailFrom time.Duration) bool {
	noise := e.steadyNoise(before, tailFrom)
	// Enough calls that 3.5 standard errors of either figure fit inside its margin.
	calls := max(5, 4900*(1-before.success)/before.success, 1225*(before.effort-1)/before.effort)
	step := e.traffic.Step
	width := time.Duration(min(calls/before.calls, e.to.Seconds())*float64(time.Second)).Truncate(step) + step
	first, last := e.wholeCells(e.from, e.to)
	healthyFrom := e.from
	if step > result.FinestStep { // the long cell in which the fault ended cannot be counted as healthy
		healthyFrom = first
	}
	for at := first; at+width <= last; at += step {
		now := e.level(at, at+width)
		// Poisson arrivals leave a window empty by chance, but hardly ever four in a row.
		if now.ended == 0 && e.run.Basis.Poisson {
			now.success = e.level(max(first, at-3*width), at+width).success
		}
		failing := now.failsMoreThan(before)
		retrying := now.retriesMoreThan(before)
		if at-healthyFrom >= leastWatch { // once it has been well, a relapse must be more than chance
			failing = failing && beyondChance(1-now.success, noise.failures, now.ended)
			retrying = retrying && beyondChance(now.effort-1, noise.retries, now.begun/retriesTogether)
		}
		if failing || retrying {
			healthyFrom = at + step
		}
	}
	e.recovery = healthyFrom - e.from
	return first+width <= last && e.to-healthyFrom >= max(width, leastWatch)
}

// queue is the server's queue just before the given time, or zero if that is not known.
func (e *episode) queue(at time.Duration) int64 {
	if e.run.Server == nil {
		return 0
	}
	at = e.run.ServerTime(at)
	series := e.run.Server.Series
	return series.Sum(at-2*series.Step, at-series.Step+1).Queue
}

// queueGrew reports whether a twentieth or more of the new calls piled up.
func (e *episode) queueGrew(from, to time.Duration, callsPerSecond float64) bool {
	return float64(e.queue(to)-e.queue(from)) > max(20, callsPerSecond*(to-from).Seconds()/20)
}
