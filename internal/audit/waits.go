package audit

import (
	"cmp"
	"slices"
	"time"

	"stampede/internal/result"
)

const (
	// fittedRetries is how many retries' waits are read for jitter and for a policy.
	fittedRetries = 12
	// leastSamples is how many samples of a wait are needed to judge its spread.
	leastSamples = 5
	// equalWithin is the most by which two waits differ and still count as equal, drift aside.
	equalWithin = 12 * time.Millisecond
)

// byRetry returns the samples of each wait, shortest first.
func (all observations) byRetry() [][]time.Duration {
	var samples [][]time.Duration
	for _, o := range all {
		for n, wait := range o.waits() {
			if n == len(samples) {
				samples = append(samples, nil)
			}
			samples[n] = append(samples[n], wait)
		}
	}
	for _, waits := range samples {
		slices.Sort(waits)
	}
	return samples
}

func (e *evidence) judgeWaits(r *Report) {
	timed := e.timedRuns()
	for _, waits := range timed.byRetry() {
		r.Waits = append(r.Waits, Wait{
			MinMS:    result.MS(waits[0]),
			MedianMS: result.MS(median(waits)),
			MaxMS:    result.MS(slices.Max(waits)),
		})
	}
	r.TotalWait = e.totalWait(r)
	if len(r.Waits) == 0 {
		if open := r.Open(AboutAttempts); open != nil {
			r.doubt(AboutJitter, "", open.Cause)
		}
		return
	}
	r.Timed = timed[0].response.String()
	r.Jitter = e.jitter()
	switch {
	case r.Jitter != nil:
	case len(timed.firstWaits()) < leastSamples:
		r.doubt(AboutJitter, "", cmp.Or(timed.doubt(), Varies))
	default:
		r.doubt(AboutJitter, "", FaintSpread)
	}
}

// jitter is true if some wait is spread more widely than late timers can explain, and false if none is spread at all.
func (e *evidence) jitter() *bool {
	samples := e.timedRuns().byRetry()
	samples = slices.DeleteFunc(samples[:min(fittedRetries, len(samples))], func(waits []time.Duration) bool {
		return len(waits) < leastSamples
	})
	if len(samples) == 0 {
		return nil
	}
	// A program can be slow to handle its first response, so the first wait gets more tolerance.
	explained := 20*time.Millisecond + 2*e.noise
	if spread(samples[0]) > explained+timerTolerance {
		return new(true)
	}
	later := samples[1:]
	if slices.ContainsFunc(later, func(waits []time.Duration) bool { return spread(waits) > explained }) {
		return new(true)
	}
	if count(samples, clustered) == len(samples) {
		return new(false)
	}
	return nil
}

// spread is the range of most samples of a wait, less what a timer may drift by. A busy machine
// only ever makes a wait longer, so more of the longest are left out than of the shortest.
func spread(waits []time.Duration) time.Duration {
	last := len(waits) - 1
	return waits[last*4/5] - waits[last/8] - waits[0]/200
}

// clustered reports whether more samples of a wait are as good as equal than chance would allow.
func clustered(waits []time.Duration) bool {
	many := min(len(waits), max(7, len(waits)/2))
	equal := min(max(5*time.Millisecond, waits[0]/10), equalWithin) + waits[0]/200
	for i := many - 1; i < len(waits); i++ {
		if waits[i]-waits[i-many+1] <= equal && waits[i]-waits[0] <= timerTolerance {
			return true
		}
	}
	return false
}

func (o observation) totalWaitMS() (total float64) {
	for _, wait := range o.waits() {
		total += result.MS(wait)
	}
	return total
}

// totalWait estimates the median, over copies, of the sum of a call's waits.
func (e *evidence) totalWait(r *Report) TotalWait {
	var totals []float64
	for _, o := range e.timedRuns() {
		totals = append(totals, o.totalWaitMS())
	}
	slices.Sort(totals)
	// With ten copies, the true median lies between these 98 times in 100.
	outer := len(totals) / copies
	total := TotalWait{MedianMS: median(totals), LowMS: totals[outer], HighMS: totals[len(totals)-1-outer]}
	total.LowMS = max(0, total.LowMS-result.MS(e.noise)*float64(len(r.Waits))) // a busy machine may have added the rest
	// Another failure may have waits of its own, as a 429 often does.
	unlike := 1.5*slices.Max(totals) + result.MS(timerTolerance+e.noise)
	for _, o := range e.runs {
		// The length of a hinted wait is the server's choice, but the number of them is the client's.
		ownChoice := o.plain() || o.hint == shortHint && len(o.arrivals) > r.TimedMost
		if ownChoice && o.totalWaitMS() > max(unlike, total.HighMS) {
			total.HighMS = o.totalWaitMS()
			total.HighAfter = o.trigger()
		}
	}
	return total
}
