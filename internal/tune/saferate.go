package tune

import (
	"context"
	"math"
	"slices"
	"time"

	"stampede/internal/fault"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/schedule"
)

const (
	// lookAhead is long, since recovery is slow near the cliff.
	lookAhead = 10 * time.Minute
	// precision is how close the search for the cliff gets.
	precision = 0.01
	// headroom is the most times the user's load that is tried.
	headroom = 1024
)

// Safe is the highest load from which the service recovers after the fault.
type Safe struct {
	// Level is calls a second, or clients if Closed. If it is nil, Why says why.
	Level   *float64 `json:"level"`
	Closed  bool     `json:"closed"`
	AtLeast bool     `json:"at_least"` // no higher load could be tried
	Why     string   `json:"why,omitempty"`
}

func (s *Safe) String() string {
	if s.Level == nil {
		return human.None
	}
	text := human.Short(*s.Level) + " calls a second"
	if s.Closed {
		text = human.Plural(int(*s.Level), "client")
	}
	if s.AtLeast {
		return "at least " + text
	}
	return text
}

func findSafeRates(ctx context.Context, s *scenario.Scenario, trials []*Trial, seeds int) {
	_, ends := outageOf(s.Faults)
	inParallel(trials, func(t *Trial) {
		t.Safe = &Safe{Closed: s.Load.Closed()}
		switch {
		case !ends:
			t.Safe.Why = "no fault ends, so there is nothing to recover from; give one a for="
		case s.Load.Herd > 0:
			t.Safe.Why = "a herd is no steady load; use --rate or -c"
		case !slices.ContainsFunc(s.Faults, fault.Spec.Shared):
			t.Safe.Why = "this server can take any load; add a capacity fault"
		default:
			t.Safe = newCliff(ctx, s, t.policy).find(seeds)
		}
	})
}

// levelOf is a load in the terms of Safe.Level.
func levelOf(load schedule.Load) float64 { return max(load.PeakRate(), float64(load.Loops)) }

// recovers reports whether the service gets well at the scenario's own load. A
// verdict that the end of the load left open is settled by watching for longer.
func (t *Trial) recovers(ctx context.Context, s *scenario.Scenario) bool {
	if t.verdictIs(result.Draining, result.Inconclusive) {
		return newCliff(ctx, s, t.policy).recovers(levelOf(s.Load), 0)
	}
	return !t.verdictIs(result.Overloaded, result.Metastable)
}

// cliff is the search for one policy's safe rate.
type cliff struct {
	ctx       context.Context
	scenario  *scenario.Scenario
	policy    retry.Policy
	outageEnd time.Duration
	closed    bool
	// light is the share of calls that succeed under a light load, less its sampling noise.
	light    float64
	tooLarge float64 // a level that could not be simulated to the end
}

func newCliff(ctx context.Context, s *scenario.Scenario, policy retry.Policy) *cliff {
	own := *s
	own.Load.Calls, own.Thresholds = 0, nil
	outage, _ := outageOf(s.Faults)
	c := &cliff{ctx: ctx, scenario: &own, policy: policy, outageEnd: s.FaultZero() + outage.to, closed: s.Load.Closed()}
	c.light, _ = settledSuccess(c.run(c.round(levelOf(s.Load)/32), lookAhead, 0))
	return c
}

func (c *cliff) find(seeds int) *Safe {
	given := levelOf(c.scenario.Load)
	low, high := 0.0, math.Inf(1)
	for level := c.round(given); level > low && level < high && high > low*(1+precision) && c.ctx.Err() == nil; {
		if c.recovers(level, 0) {
			low = level
		} else {
			high = level
		}
		switch {
		case math.IsInf(high, 1):
			level = c.round(min(2*low, headroom*given))
		case low == 0:
			level = c.round(max(high/2, given/headroom))
		default:
			level = c.round((low + high) / 2)
		}
	}
	// Near the cliff luck counts, so the level must hold on the other seeds too.
	for seed := 1; seed < min(seeds, 3) && low > 0 && c.ctx.Err() == nil; seed++ {
		for step := 2 * precision; low > 0 && !c.recovers(low, seed); step *= 2 {
			if lower := c.round(low * (1 - step)); step < 1 && lower < low {
				low, high = lower, low
			} else {
				low = 0
			}
		}
	}
	if low == 0 {
		return &Safe{Closed: c.closed, Why: "the service did not clearly recover at any load tried"}
	}
	return &Safe{Level: &low, Closed: c.closed, AtLeast: math.IsInf(high, 1) || high == c.tooLarge}
}

// round goes down to a whole client, or to three digits.
func (c *cliff) round(level float64) float64 {
	if c.closed {
		return max(1, math.Floor(level))
	}
	scale := math.Pow(10, 2-math.Floor(math.Log10(max(level, 1e-9))))
	return math.Floor(level*scale+1e-6) / scale
}

func (c *cliff) run(level float64, ahead time.Duration, seed int) *result.Run {
	return simulate(c.ctx, c.scenario.AtLevel(level).Lasting(c.outageEnd+ahead), c.policy, seed)
}

func (c *cliff) recovers(level float64, seed int) bool {
	// Overload shows before the fault, so it need not be watched for ten minutes.
	if v := c.run(level, time.Second, seed).Analysis.Verdict; v != nil && *v == result.Overloaded {
		return false
	}
	run := c.run(level, lookAhead, seed)
	if run.CutShort() {
		c.tooLarge = level
		return false
	}
	// A service a little past its capacity can be as well as it was before the fault, and yet not well.
	_, success := settledSuccess(run)
	recovery := run.Analysis.RecoveryMS
	inTime := recovery != nil && *recovery <= result.MS(lookAhead-settledTail)
	return inTime && success >= c.light-precision && (c.closed || backlogIsGone(run, level))
}

// backlogIsGone reports whether the server's queue came back to about what it was before the fault.
func backlogIsGone(run *result.Run, rate float64) bool {
	series := run.Server.Series
	before, least := series.Sum(0, run.ServerTime(result.FromMS(run.FaultWindows[0].FromMS))-series.Step).Queue, int64(math.MaxInt64)
	for end, back := run.ServerTime(result.FromMS(run.LoadMS)), series.Step; back <= settledTail; back += series.Step {
		least = min(least, series.Sum(end-back-series.Step, end-back).Queue)
	}
	return float64(least) <= float64(before)+max(2, rate/10)
}

const settledTail = 30 * time.Second

// settledSuccess bounds the share of calls that succeeded at the end of the load.
func settledSuccess(run *result.Run) (low, high float64) {
	end := result.FromMS(run.LoadMS)
	tail := run.Traffic.Sum(end-settledTail, end)
	calls := float64(max(1, tail.Succeeded+tail.Failed))
	share := float64(tail.Succeeded) / calls
	noise := 3 * math.Sqrt(share*(1-share)/calls)
	return share - noise, share + noise
}
