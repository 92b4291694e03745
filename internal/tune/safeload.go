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
	// recoveryWatch is how long the service is watched after the outage. Recovery is slow just below the safe load.
	recoveryWatch = 10 * time.Minute
	// settledTail is the end of that watch, in which the service must be well.
	settledTail = 30 * time.Second
	// safeLoadPrecision is how closely the safe load is found, as a share of it.
	safeLoadPrecision = 0.01
	// safeLoadRange is how many times higher, or lower, than the user's load the search goes.
	safeLoadRange = 1024
	// safeLoadSeeds is the most seeds that the safe load must hold on.
	safeLoadSeeds = 3
)

// Safe is the highest load from which the service recovers after the outage.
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

// findSafeLoad searches for the policy's safe load, if the scenario can have one.
func findSafeLoad(ctx context.Context, s *scenario.Scenario, policy retry.Policy, seeds int) *Safe {
	safe := &Safe{Closed: s.Load.Closed()}
	_, outageEnds := outageOf(s.Faults)
	switch {
	case !outageEnds:
		safe.Why = "no fault ends, so there is no outage to recover from; add for= to a fault"
	case s.Load.Herd > 0:
		safe.Why = "it needs a steady load, which a herd is not; use --rate or -c"
	case !slices.ContainsFunc(s.Faults, fault.Spec.NeedsOneServer):
		safe.Why = "the simulated server can take any load; add a capacity fault to limit it"
	default:
		return newRecoveryTest(ctx, s, policy).findSafeLoad(ctx, seeds)
	}
	return safe
}

// levelOf returns a load in the units of Safe.Level.
func levelOf(load schedule.Load) float64 { return max(load.PeakRate(), float64(load.Loops)) }

// recovers reports whether the service recovers at the scenario's own load. If the
// load ended before the verdict was clear, it watches for longer.
func (t *Trial) recovers(ctx context.Context, s *scenario.Scenario) bool {
	if t.verdictIs(result.Draining, result.Inconclusive) {
		return newRecoveryTest(ctx, s, t.policy).passes(ctx, levelOf(s.Load), 0)
	}
	return !t.verdictIs(result.Overloaded, result.Metastable)
}

// recoveryTest simulates one policy at any level of load, to see whether the service recovers from the outage.
type recoveryTest struct {
	scenario  *scenario.Scenario
	policy    retry.Policy
	outageEnd time.Duration
	closed    bool
	// lightSuccess is the share of calls that succeed under a light load, less its sampling noise.
	lightSuccess float64
	// tooLarge is the latest level that took too many attempts to simulate to the end.
	tooLarge float64
}

func newRecoveryTest(ctx context.Context, s *scenario.Scenario, policy retry.Policy) *recoveryTest {
	variant := *s
	variant.Load.Calls = 0
	variant.Thresholds = nil
	outage, _ := outageOf(s.Faults)
	r := &recoveryTest{
		scenario:  &variant,
		policy:    policy,
		outageEnd: s.FaultZero() + outage.to,
		closed:    s.Load.Closed(),
	}
	lightLoad := r.roundDown(levelOf(s.Load) / 32)
	r.lightSuccess, _ = settledSuccess(r.simulate(ctx, lightLoad, recoveryWatch, 0))
	return r
}

func (r *recoveryTest) findSafeLoad(ctx context.Context, seeds int) *Safe {
	safe, unsafe := r.bisect(ctx)
	noneWasUnsafe := math.IsInf(unsafe, 1) || unsafe == r.tooLarge
	// Just below the safe load, recovery is partly luck, so the level must hold on other seeds too.
	for seed := 1; seed < min(seeds, safeLoadSeeds) && ctx.Err() == nil; seed++ {
		for step := 2 * safeLoadPrecision; safe > 0 && !r.passes(ctx, safe, seed); step *= 2 {
			noneWasUnsafe = safe == r.tooLarge
			safe = r.lowerBy(safe, step)
		}
	}
	if safe == 0 {
		return &Safe{Closed: r.closed, Why: "the service did not clearly recover at any load that was tried"}
	}
	return &Safe{Level: &safe, Closed: r.closed, AtLeast: noneWasUnsafe}
}

// bisect returns the highest level that passed on the first seed, or zero, and the lowest that failed, or infinity.
func (r *recoveryTest) bisect(ctx context.Context) (safe, unsafe float64) {
	given := levelOf(r.scenario.Load)
	unsafe = math.Inf(1)
	level := r.roundDown(given)
	for ctx.Err() == nil {
		untried := safe < level && level < unsafe
		closeEnough := unsafe <= safe*(1+safeLoadPrecision)
		if !untried || closeEnough {
			break
		}
		if r.passes(ctx, level, 0) {
			safe = level
		} else {
			unsafe = level
		}
		switch {
		case math.IsInf(unsafe, 1):
			level = r.roundDown(min(2*safe, safeLoadRange*given))
		case safe == 0:
			level = r.roundDown(max(unsafe/2, given/safeLoadRange))
		default:
			level = r.roundDown((safe + unsafe) / 2)
		}
	}
	return safe, unsafe
}

// lowerBy takes a share off a level. It returns zero if there is no lower level.
func (r *recoveryTest) lowerBy(level, share float64) float64 {
	lower := r.roundDown(level * (1 - share))
	if share >= 1 || lower >= level {
		return 0
	}
	return lower
}

// roundDown rounds clients to a whole number, and a rate to three digits.
func (r *recoveryTest) roundDown(level float64) float64 {
	if r.closed {
		return max(1, math.Floor(level))
	}
	scale := math.Pow(10, 2-math.Floor(math.Log10(max(level, 1e-9))))
	return math.Floor(level*scale+1e-6) / scale
}

// simulate runs the load at the given level, until so long after the outage.
func (r *recoveryTest) simulate(ctx context.Context, level float64, watch time.Duration, seed int) *result.Run {
	return simulate(ctx, withDuration(withLevel(r.scenario, level), r.outageEnd+watch), r.policy, seed)
}

// passes reports whether the service recovers at the given level.
func (r *recoveryTest) passes(ctx context.Context, level float64, seed int) bool {
	// Overload shows even before the outage, so a short run is enough to find it.
	if valueOrZero(r.simulate(ctx, level, time.Second, seed).Analysis.Verdict) == result.Overloaded {
		return false
	}
	run := r.simulate(ctx, level, recoveryWatch, seed)
	if run.CutShort() {
		r.tooLarge = level
		return false
	}
	recovery := run.Analysis.RecoveryMS
	if recovery == nil || *recovery > result.MS(recoveryWatch-settledTail) {
		return false
	}
	// A service just past its capacity can return to how it was before the outage, and yet not be healthy.
	if _, success := settledSuccess(run); success < r.lightSuccess-safeLoadPrecision {
		return false
	}
	return r.closed || backlogIsGone(run, level)
}

// backlogIsGone reports whether the server's queue came back to about what it was before the outage.
func backlogIsGone(run *result.Run, rate float64) bool {
	series := run.Server.Series
	outageStart := run.ServerTime(result.FromMS(run.FaultWindows[0].FromMS))
	loadEnd := run.ServerTime(result.FromMS(run.LoadMS))
	before := series.Sum(0, outageStart-series.Step).Queue
	shortest := int64(math.MaxInt64)
	for back := series.Step; back <= settledTail; back += series.Step {
		shortest = min(shortest, series.Sum(loadEnd-back-series.Step, loadEnd-back).Queue)
	}
	return float64(shortest) <= float64(before)+max(2, rate/10)
}

// settledSuccess returns the share of calls that succeeded at the end of the load, less and plus three standard errors.
func settledSuccess(run *result.Run) (low, high float64) {
	end := result.FromMS(run.LoadMS)
	tail := run.Traffic.Sum(end-settledTail, end)
	calls := float64(max(1, tail.Succeeded+tail.Failed))
	share := float64(tail.Succeeded) / calls
	noise := 3 * math.Sqrt(share*(1-share)/calls)
	return share - noise, share + noise
}
