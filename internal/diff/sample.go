package diff

import (
	"math"
	"math/rand/v2"
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
)

// sample is some calls: those of a run, of one of its requests, of some blocks of its time, or of several runs.
type sample struct {
	latency interface {
		Count() int64
		Percentile(float64) time.Duration
	}
	// The counts are whole numbers, except where requests are weighted to another run's mix.
	calls, failed, firstTries, attempts float64
	timed                               int64   // calls that have a latency
	retrySquares                        float64 // each call's retries, squared and summed
	lag                                 *hist.Latency
}

func sampleOf(run *result.Run, calls result.Calls, attempts result.Attempts, latency *hist.Latency) sample {
	calls = run.Counted(calls)
	s := sample{
		latency:    latency,
		calls:      float64(calls.Scheduled),
		failed:     float64(calls.Scheduled - calls.Succeeded),
		firstTries: float64(attempts.Total - attempts.Retries),
		attempts:   float64(attempts.Total),
		timed:      latency.Count(),
		lag:        run.Histograms[result.Lag],
	}
	for retries, count := range calls.ByRetries {
		s.retrySquares += float64(retries*retries) * float64(count)
	}
	return s
}

func wholeRun(run *result.Run) sample {
	return sampleOf(run, run.Calls, run.Attempts, run.Histograms[result.Call])
}

func oneRequest(run *result.Run, request *result.Request) sample {
	return sampleOf(run, request.Calls, request.Attempts, request.Histogram)
}

// addCounts adds weight times the counts of other.
func (s *sample) addCounts(other sample, weight float64) {
	s.calls += weight * other.calls
	s.failed += weight * other.failed
	s.firstTries += weight * other.firstTries
	s.attempts += weight * other.attempts
	s.retrySquares += weight * other.retrySquares
	s.timed += other.timed
}

// total adds up the counts of samples. It has no latency.
func total(samples []sample) (sum sample) {
	for _, s := range samples {
		sum.addCounts(s, 1)
	}
	return sum
}

// pooled is total with the latency too. The samples must be of whole runs or requests.
func pooled(samples []sample) sample {
	sum := total(samples)
	latency := new(hist.Latency)
	for _, s := range samples {
		latency.Merge(s.histogram())
	}
	sum.latency = latency
	return sum
}

func (s sample) histogram() *hist.Latency { return s.latency.(*hist.Latency) }

func (s sample) failure() float64 { return s.failed / max(1, s.calls) }

func (s sample) success() float64 { return 1 - s.failure() }

func (s sample) amplification() float64 { return max(1, s.attempts) / max(1, s.firstTries) }

// extendedTo returns s as if it had gone on failing at the same rate for this many calls.
// A run stops early when its target is down, and must not weigh less for that.
func (s sample) extendedTo(calls float64) sample {
	failure := 1.0
	if s.calls > 0 {
		failure = s.failure()
	}
	s.calls = max(s.calls, calls)
	s.failed = failure * s.calls
	return s
}

// someRequests returns a run's calls of the given requests, weighted to the mix that another run has of them.
// Adding a request changes the others' shares of the load, and that must not look like a change in speed.
func someRequests(run *result.Run, requests, mix []*result.Request) sample {
	count := func(requests ...*result.Request) (calls float64) {
		for _, r := range requests {
			calls += float64(r.Calls.Scheduled)
		}
		return max(1, calls)
	}
	const precision = 100 // a histogram holds only whole counts
	latency := new(hist.Latency)
	sum := sample{latency: latency, lag: run.Histograms[result.Lag]}
	for i, r := range requests {
		weight := (count(mix[i]) / count(mix...)) / (count(r) / count(requests...))
		sum.addCounts(oneRequest(run, r), weight)
		latency.MergeTimes(r.Histogram, int64(max(1, math.Round(precision*weight))))
	}
	return sum
}

// clustering is how many times more the samples' failures vary than independent ones would, and at least 1.
func clustering(samples []sample) float64 {
	expected := total(samples).failure()
	if len(samples) < 2 || expected == 0 || expected >= 1 {
		return 1
	}
	var sum float64
	for _, s := range samples {
		sum += s.calls * (s.failure() - expected) * (s.failure() - expected)
	}
	return max(1, sum/(expected*(1-expected))/float64(len(samples)-1))
}

const (
	leastBlocks = 4
	mostBlocks  = 20
	resamples   = 200
)

// blocksOf cuts a run into blocks of time. Calls close in time are alike, so they must stay together.
func blocksOf(run *result.Run) (blocks []sample) {
	width := run.Intervals.Step * ((time.Duration(len(run.Intervals.Cells)) + mostBlocks - 1) / mostBlocks)
	for at := time.Duration(0); at < run.Intervals.Span(); at += width {
		t := run.Traffic.Sum(at, at+width)
		if latency := run.Intervals.Sum(at, at+width); latency.Count() > 0 {
			blocks = append(blocks, sample{
				latency:    latency,
				calls:      float64(t.Succeeded + t.Failed),
				failed:     float64(t.Failed),
				firstTries: float64(t.FirstTries),
				attempts:   float64(t.Attempts()),
			})
		}
	}
	return blocks
}

// resampled returns runs made of one run's blocks, drawn at random.
func resampled(blocks []sample) []sample {
	random := rand.New(rand.NewPCG(1, 2)) // the same files always give the same outcome
	samples := make([]sample, resamples)
	for i := range samples {
		var latency hist.Sparse
		for range blocks {
			block := blocks[random.IntN(len(blocks))]
			samples[i].addCounts(block, 1)
			latency = latency.Plus(block.latency.(hist.Sparse))
		}
		samples[i].latency = latency
	}
	return samples
}
