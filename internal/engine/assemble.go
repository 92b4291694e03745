package engine

import (
	"time"

	"stampede/internal/analysis"
	"stampede/internal/call"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/threshold"
)

// planOf is one policy's run, real or simulated, whose figures go to recorder.
func planOf(s *scenario.Scenario, policy retry.Policy, maxInFlight int, recorder *record.Recorder) call.Plan {
	plan := call.Plan{
		Load:        s.Load,
		Source:      request.NewSource(s.Requests, s.Seed, s.AddsKey(policy)),
		Rules:       s.Rules(policy),
		Clients:     s.Clients,
		MaxInFlight: maxInFlight,
		MaxRequests: s.Load.Shard.Part(s.MaxAttempts / int64(len(s.Policies))),
		Drain:       s.Drain,
		Injected:    len(s.Faults) > 0 || s.Simulated(),
	}
	if len(s.AbortIf) > 0 {
		recorder.KeepWindow()
		plan.AbortIf = func(elapsed time.Duration) error { return firstTripped(s.AbortIf, recorder.Window(elapsed)) }
	}
	return plan
}

// firstTripped returns an error if any of the conditions holds of window.
func firstTripped(conditions []threshold.Condition, window result.Window) error {
	for _, condition := range conditions {
		if err := condition.Trips(window); err != nil {
			return err
		}
	}
	return nil
}

// assemble returns what a run that is over measured, ready for conclude.
func assemble(s *scenario.Scenario, plan *call.Plan, recorder *record.Recorder, ending call.Ending) *result.Run {
	run := recorder.Run(ending.Scheduled)
	describePolicy(run, plan.Rules)
	run.LoadMS = result.MS(ending.LoadTime)
	run.WarmupMS = result.MS(s.Load.Warmup)
	run.LeadInMS = result.MS(s.Load.LeadIn(s.Seed))
	run.FaultWindows = faultWindows(s, result.FromMS(run.TookMS()))
	run.Basis = result.Basis{Steady: s.Load.Steady(), Herd: s.Load.Herd, Poisson: s.Load.Poisson}
	if s.MaxInFlight == 0 && s.Transport.Connections == 0 {
		run.Basis.OwnLimit = plan.MaxInFlight
	}
	if ending.Cause != nil {
		run.Partial = true
		run.StopReason = ending.Reason
		run.Stopped = ending.Cause.Error()
		run.Aborted = ending.Reason == result.StopAbortIf
	}
	noteNoAnswer(run, ending.NoAnswer)
	return run
}

// noteNoAnswer does nothing if err is nil.
func noteNoAnswer(run *result.Run, err *call.NoAnswerError) {
	if err != nil {
		run.NoAnswerReason = err.Reason
		run.NoAnswer = err.Error()
	}
}

// conclude analyses a run and gates it. A shard is gated once it is merged.
func conclude(s *scenario.Scenario, run *result.Run) *result.Run {
	if !run.CutShort() && run.PausedMS == 0 {
		abortAtEnd(run, s.AbortIf)
	}
	analysis.Analyze(run, s.Price)
	if s.Load.Shard.Count == 0 {
		run.Thresholds = threshold.Judge(run, s.Thresholds)
	}
	return run
}

// abortAtEnd marks a run as aborted by the first condition that holds of all of it. A herd can be over before the first look.
func abortAtEnd(run *result.Run, conditions []threshold.Condition) {
	for _, condition := range conditions {
		err := condition.TripsAtEnd(run)
		if err == nil {
			continue
		}
		run.Aborted = true
		if run.Partial { // some calls outlasted --drain too
			run.Stopped += ", and " + err.Error()
		} else {
			run.StopReason = result.StopAbortIf
			run.Stopped = err.Error()
		}
		return
	}
}
