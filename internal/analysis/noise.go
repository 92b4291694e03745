package analysis

import (
	"math"
	"time"
)

// noise is the failures and the retries, per call, of a service that is well.
type noise struct{ failures, retries float64 }

// retriesTogether is how many retries count as one chance event. One call's retries are not independent of each other.
const retriesTogether = 2

// steadyNoise returns the background errors of a service that is healthy at the end, and zero for any other service.
// With such errors, chance alone makes a few of thousands of windows look unhealthy, and that is not a relapse.
func (e *episode) steadyNoise(before level, tailFrom time.Duration) noise {
	tail := e.level(tailFrom, e.to)
	if tail.failsMoreThan(before) || tail.retriesMoreThan(before) {
		return noise{}
	}
	// Errors that were not there before, and come in only one half of the tail, may be the last of the fault's.
	middle := (tailFrom + e.to) / 2
	first, second := e.level(tailFrom, middle), e.level(middle, e.to)
	n := noise{1 - before.success, before.effort - 1}
	if n.failures > 0 || first.success < 1 && second.success < 1 {
		n.failures = max(n.failures, 1-tail.success)
	}
	if n.retries > 0 || first.effort > 1 && second.effort > 1 {
		n.retries = max(n.retries, tail.effort-1)
	}
	return n
}

// beyondChance reports whether the rate of events seen among some calls is so far above the usual rate
// that chance would give it less than once in 20,000 times. It uses the Chernoff bound of a Poisson count.
func beyondChance(seen, usual float64, calls int64) bool {
	if usual == 0 || calls == 0 {
		return true
	}
	return seen > usual && float64(calls)*(seen*math.Log(seen/usual)-seen+usual) > 10
}
