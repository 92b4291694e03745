// Package schedule says when each call is due. It is pure arithmetic on the
// load and the seed, so a slow target can never slow the schedule down.
package schedule

import (
	"fmt"
	"math"
	"strings"
	"time"

	"stampede/internal/spec"
)

// Forever is the length of a load that only a count of calls ends.
const Forever = 100 * 365 * 24 * time.Hour

// Load is how many calls there are and when. Time zero is the end of the
// warm-up: its calls are due at negative times and have negative numbers.
type Load struct {
	Stages    []Stage // the rate curve of an open loop
	Poisson   bool
	Herd      int
	HerdEvery time.Duration
	// HerdSpread is the time over which a herd's calls fall due. A real herd needs none: sending it takes time.
	HerdSpread time.Duration

	Loops int // clients in a closed loop; zero for an open one
	Think time.Duration

	Calls    int64         // zero for no limit
	Duration time.Duration // Forever for no limit
	Warmup   time.Duration

	Shard Shard // the part that this process sends
}

// Stage is a stretch over which the rate moves evenly from From to To a second.
type Stage struct {
	From, To float64
	Length   time.Duration
}

// ParseRamp reads from:to:time stages joined by commas.
func ParseRamp(text string) ([]Stage, error) {
	var stages []Stage
	var total time.Duration
	for item := range strings.SplitSeq(text, ",") {
		stage, err := parseStage(strings.TrimSpace(item))
		if err != nil {
			return nil, fmt.Errorf("stage %d: %w", len(stages)+1, err)
		}
		total += stage.Length
		if total > spec.MaxDuration {
			return nil, fmt.Errorf("the stages last longer than the limit of %s", spec.FormatDuration(spec.MaxDuration))
		}
		stages = append(stages, stage)
	}
	return stages, nil
}

func parseStage(text string) (stage Stage, err error) {
	parts := strings.Split(text, ":")
	if len(parts) != 3 {
		return stage, fmt.Errorf("%q is not from:to:time; write it as 0:100:30s", text)
	}
	if stage.From, err = spec.RateOrZero(parts[0]); err != nil {
		return stage, err
	}
	if stage.To, err = spec.RateOrZero(parts[1]); err != nil {
		return stage, err
	}
	stage.Length, err = spec.PositiveDuration(parts[2])
	return stage, err
}

// Closed reports whether each call waits for the one before it.
func (l Load) Closed() bool { return l.Loops > 0 }

// Timed reports whether the load goes on for a set time, unless a count of calls ends it first.
func (l Load) Timed() bool {
	return l.Duration != Forever && (len(l.Stages) > 0 || l.Closed() || l.HerdEvery > 0)
}

// Steady reports whether the load is the same from start to end, which judging
// a recovery needs.
func (l Load) Steady() bool {
	for _, stage := range l.Stages {
		if stage.From != l.Stages[0].From || stage.To != stage.From {
			return false
		}
	}
	return l.Closed() || len(l.Stages) > 0 && l.Herd == 0
}

// PeakRate is the highest rate of the curve, herds aside.
func (l Load) PeakRate() float64 {
	var peak float64
	for _, stage := range l.Stages {
		peak = max(peak, stage.From, stage.To)
	}
	return peak
}

// OwnHerd is how many of a herd's calls are this shard's.
func (l Load) OwnHerd() int { return int(l.Shard.Owned(int64(l.Herd))) }

// OwnLoops is how many of a closed loop's clients are this shard's.
func (l Load) OwnLoops() int { return int(l.Shard.Owned(int64(l.Loops))) }

// Length is how long new calls go on for. It is false if only a count of calls ends them.
func (l Load) Length() (time.Duration, bool) {
	if l.Timed() {
		return l.Duration, true
	}
	return 0, !l.Closed() && len(l.Stages) == 0 && l.HerdEvery == 0
}

// Expected is the number of this shard's calls, warm-up included; for Poisson
// arrivals, its mean. It is false for a closed loop that only time ends.
func (l Load) Expected() (float64, bool) {
	if l.Closed() {
		return float64(l.ownLoopCalls()), l.Calls > 0 && l.Warmup == 0
	}
	calls := math.Ceil(callsBy(l.Stages, l.Duration) - slack)
	herds := 1.0
	if l.HerdEvery > 0 {
		herds = math.Ceil(float64(l.Duration) / float64(l.HerdEvery))
	}
	calls += herds * float64(l.Herd)
	if l.Calls > 0 {
		calls = min(calls, float64(l.Calls))
	}
	calls += math.Ceil(callsBy(l.warmupStages(), l.Warmup) - slack)
	return float64(l.Shard.Owned(int64(min(calls, 1<<60)))), true
}

// ownLoopCalls is how many of a closed loop's Calls are this shard's.
func (l Load) ownLoopCalls() int64 {
	loops := int64(l.Loops)
	rounds, rest := l.Calls/loops, l.Calls%loops
	return rounds*l.Shard.Owned(loops) + l.Shard.Owned(rest)
}

func (l Load) warmupStages() []Stage {
	if len(l.Stages) == 0 || l.Warmup == 0 {
		return nil
	}
	return []Stage{{l.Stages[0].From, l.Stages[0].From, l.Warmup}}
}
