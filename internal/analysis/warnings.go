package analysis

import (
	"time"

	"stampede/internal/human"
	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/retry"
)

// Lag is worth a warning once it is this long, and this share of call latency.
const (
	notableLagMS    = 20
	notableLagShare = 0.1
)

// notableSpread is how far apart shards may start without a warning.
const notableSpread = 100 * time.Millisecond

// warnings says what a reader must know before trusting the figures, and what to do.
func warnings(run *result.Run) []string {
	all := append(human.Lines{}, run.Remarks...)
	warnOfDroppedCalls(&all, run)
	warnOfCancelledCalls(&all, run)
	warnOfLag(&all, run)
	warnOfTarget(&all, run)
	warnOfLimits(&all, run)
	warnOfTiming(&all, run)
	warnOfPrecision(&all, run)
	return all
}

func warnOfDroppedCalls(all *human.Lines, run *result.Run) {
	ports := attemptsWith(run, outcome.OutOfPorts)
	all.Add(ports > 0, "This machine, not the target, ran out of local ports, and dropped %s. "+
		"Lower the load or widen the range of ports.", human.Plural(ports, "call"))

	descriptors := attemptsWith(run, outcome.OutOfDescriptors)
	all.Add(descriptors > 0, "stampede, not the target, ran out of file descriptors, and dropped %s. "+
		"Lower -c or raise ulimit -n.", human.Plural(descriptors, "call"))

	overflow := run.Calls.Dropped - ports - descriptors
	all.Add(overflow > 0, "stampede dropped %s because too many were already waiting. "+
		"They count against success and have no latency.", human.Plural(overflow, "call"))
}

func warnOfCancelledCalls(all *human.Lines, run *result.Run) {
	const effect = "They count against success and have no call latency, so the true tail may be longer."
	format := "The run ended with %s under way. " + effect
	switch {
	case run.CutShort():
		format = "Stopping early cancelled %s. Success and latency cover only the calls that ended."
	case run.PausedMS > 0:
		format = "stampede cancelled %s. " + effect
	}
	all.Add(run.Calls.Cancelled > 0, format, human.Plural(run.Calls.Cancelled, "call"))
}

func warnOfLag(all *human.Lines, run *result.Run) {
	lag := value(run.LatencyMS[result.Lag].P99)
	notable := lag >= notableLagMS && lag >= notableLagShare*value(run.LatencyMS[result.Call].P99)
	all.Add(notable, "stampede itself ran late: lag p99 is %s. "+
		"Call latency includes that lag; attempt latency does not.", human.MS(lag))
}

func warnOfTarget(all *human.Lines, run *result.Run) {
	all.Add(run.Denied() && !run.HasNoAnswer(), "Every response was 401 or 403. Check the credentials.")
	all.Add(run.Connections.ReuseStopped > 0,
		`The target closed three connections in a row without "Connection: close", each after the same number of responses. `+
			"While it kept doing so, stampede stopped reusing connections past that number. "+
			"A request that was sent just as its connection closed counts as failed. "+
			"If the target never keeps connections, add --no-keepalive.")
}

// warnOfLimits is about the limits of stampede and of the policy that held attempts back.
func warnOfLimits(all *human.Lines, run *result.Run) {
	waited := waitedForOwnLimit(run)
	all.Add(waited > 0, "stampede's own limit of %s attempts in flight made %s wait. "+
		"Raise it with -c, and ulimit -n if need be.", human.Count(run.Basis.OwnLimit), human.Plural(waited, "attempt"))

	writes := gaveUp(run, retry.UnsafeWrite)
	why := "the request is a write with no idempotency key. Add --idempotency-key, or unsafe=true to the policy"
	if run.PolicyTraits.SkipsKeyedWrites {
		why = "the library does not retry such a write, even with an idempotency key. To retry it, add unsafe=true to the policy"
	}
	all.Add(writes > 0, "Retries were held back for %s, because %s.", human.Plural(writes, "call"), why)

	tooLong := gaveUp(run, retry.HintTooLong)
	all.Add(tooLong > 0, "Retry-After was longer than the policy's max-retry-after, so %s gave up.",
		human.Plural(tooLong, "call"))
}

func warnOfTiming(all *human.Lines, run *result.Run) {
	all.Add(run.PausedMS >= 1, "stampede itself was paused for %s. "+
		"Latency includes the pause, and attempts that timed out during it count as cancelled.", human.MS(run.PausedMS))

	apart := run.StartSpread()
	all.Add(apart > notableSpread, "The shards started up to %s apart. "+
		"The figures treat them as having started together, so the target's peak load may have been lower than they show. "+
		"Give each shard the same --start-at, on clocks that agree.", human.Duration(apart))
}

func warnOfPrecision(all *human.Lines, run *result.Run) {
	clamped := run.Histograms[result.Call].Clamped()
	all.Add(clamped > 0, "%s took more than a day. Percentiles count each as one day long.", human.Plural(clamped, "call"))

	all.Add(run.RetryBins.Thinned > 0, "The run was so long that sync and peak retries come from a sample: "+
		"one ten-second block in every %d.", 1<<run.RetryBins.Thinned)
}
