package engine

import (
	"cmp"
	"errors"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/call"
	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/threshold"
)

// watchEvery is how often --abort-if is looked at.
const watchEvery = 200 * time.Millisecond

// planOf is one policy's run, real or simulated.
func planOf(s *scenario.Scenario, policy retry.Policy, inFlight int) call.Plan {
	return call.Plan{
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
func figures(s *scenario.Scenario, plan *call.Plan, recorder *record.Recorder, ending call.Ending) *result.Run {
	run := recorder.Run(ending.Scheduled)
	describePolicy(run, plan.Rules)
	run.LoadMS, run.WarmupMS = result.MS(ending.LoadTime), result.MS(s.Load.Warmup)
	run.PausedMS, run.LeadInMS = result.MS(ending.Paused), result.MS(s.Load.LeadIn(s.Seed))
	run.FaultWindows = faultWindows(s, result.FromMS(run.TookMS()))
	if ending.Cause != nil {
		run.Partial, run.Stopped = true, ending.Cause.Error()
		_, run.Aborted = errors.AsType[threshold.AbortError](ending.Cause)
		run.StopReason = stopReason(ending)
	}
	if ending.Whole() && ending.Paused == 0 && !run.Aborted {
		abortAtEnd(run, s.AbortIf)
	}
	if ending.NoAnswer != nil {
		run.NoAnswer = ending.NoAnswer.Error()
		run.NoAnswerReason = result.TargetSilent
		if errors.Is(ending.NoAnswer, call.ErrDenied) {
			run.NoAnswerReason = result.TargetDenied
		}
	}
	run.Basis = result.Basis{Steady: s.Load.Steady(), Herd: s.Load.Herd, Poisson: s.Load.Poisson}
	if s.InFlight == 0 && s.Transport.Connections == 0 {
		run.Basis.OwnLimit = plan.Limit
	}
	return run
}

// conclude analyses a run and gates it. A shard is gated once it is merged.
func conclude(s *scenario.Scenario, run *result.Run) *result.Run {
	if analysis.Analyze(run, s.Price); s.Load.Shard.Count == 0 {
		run.Thresholds = threshold.Judge(run, s.Thresholds)
	}
	return run
}

// abortAtEnd marks a run as aborted by the first condition that holds of all of it. A herd can be over before the first look.
func abortAtEnd(run *result.Run, conditions []threshold.Condition) {
	for _, condition := range conditions {
		if err := condition.TripsAtEnd(run); err != nil {
			if run.Stopped != "" {
				run.Stopped += ", and "
			}
			run.Stopped += err.Error()
			run.Aborted = true
			run.StopReason = cmp.Or(run.StopReason, result.StopAbortIf)
			return
		}
	}
}

func stopReason(ending call.Ending) result.StopReason {
	_, aborted := errors.AsType[threshold.AbortError](ending.Cause)
	switch {
	case aborted:
		return result.StopAbortIf
	case errors.Is(ending.Cause, call.ErrDrained):
		return result.StopDrained
	case errors.Is(ending.Cause, call.ErrMaxRequests):
		return result.StopMaxAttempts
	case ending.NoAnswer != nil:
		return result.StopNoAnswer
	}
	return result.StopInterrupted
}
