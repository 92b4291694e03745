package runner

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"stampede/internal/agenda"
	"stampede/internal/analysis"
	"stampede/internal/gate"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
)

// watchEvery is how often --abort-if is looked at.
const watchEvery = 200 * time.Millisecond

// planOf is one policy's run, real or simulated.
func planOf(s *scenario.Scenario, policy retry.Policy, inFlight int) agenda.Plan {
	return agenda.Plan{
		Load: s.Load, Rules: s.Rules(policy), Clients: s.Clients, Limit: inFlight, Drain: s.Drain,
		MaxRequests: s.Load.Shard.Part(s.MaxAttempts / int64(len(s.Policies))),
	}
}

// abortCause returns an error if any --abort-if holds of window.
func abortCause(s *scenario.Scenario, window result.Window) error {
	for _, condition := range s.AbortIf {
		if err := condition.Trips(window); err != nil {
			return err
		}
	}
	return nil
}

// figures returns what a run that is over measured, ready for conclude.
func figures(s *scenario.Scenario, plan *agenda.Plan, recorder *result.Recorder, ending agenda.Ending) *result.Run {
	run := recorder.Run(ending.Scheduled)
	run.Policy, run.Label = plan.Rules.String(), plan.Rules.Label
	run.LoadMS, run.WarmupMS = result.MS(ending.LoadTime), result.MS(s.Load.Warmup)
	run.PausedMS = result.MS(ending.Paused)
	run.FaultWindows = faultWindows(s, result.FromMS(max(run.DurationMS, run.LoadMS)))
	if ending.Cause != nil {
		run.Partial, run.Stopped = true, ending.Cause.Error()
		_, run.Aborted = errors.AsType[gate.AbortError](ending.Cause)
	}
	if ending.NoAnswer != nil {
		run.NoAnswer = ending.NoAnswer.Error()
	}
	run.Basis = result.Basis{Steady: s.Load.Steady(), Herd: s.Load.Herd}
	if s.InFlight == 0 && s.Transport.Connections == 0 {
		run.Basis.OwnLimit = plan.Limit
	}
	return run
}

// conclude analyses a run and gates it. A shard is gated once it is merged.
func conclude(s *scenario.Scenario, run *result.Run) *result.Run {
	if analysis.Analyze(run, s.Price); s.Shards() == 0 {
		run.Thresholds = gate.Judge(run, s.Thresholds)
	}
	return run
}

const maxFaultWindows = 1000

// faultWindows returns the bursts that began before end, with overlaps joined.
func faultWindows(s *scenario.Scenario, end time.Duration) []result.Span {
	var bursts []result.Span
	for _, f := range s.Faults {
		// The faults' clock starts with the warm-up.
		for n, at := 0, f.At-s.Load.Warmup; f.For > 0 && at < end && n < maxFaultWindows; n, at = n+1, at+f.Every {
			if at+f.For > 0 {
				bursts = append(bursts, result.Span{FromMS: result.MS(max(0, at)), ToMS: result.MS(at + f.For)})
			}
			if f.Every == 0 {
				break
			}
		}
	}
	slices.SortFunc(bursts, func(a, b result.Span) int { return cmp.Compare(a.FromMS, b.FromMS) })
	joined := []result.Span{}
	for _, burst := range bursts {
		if last := len(joined) - 1; last >= 0 && burst.FromMS <= joined[last].ToMS {
			joined[last].ToMS = max(joined[last].ToMS, burst.ToMS)
		} else {
			joined = append(joined, burst)
		}
	}
	return joined
}
