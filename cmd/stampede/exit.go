package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/threshold"
)

// Exit codes.
const (
	exitGateFailed  = 1
	exitUsage       = 2
	exitNoAnswer    = 3
	exitInterrupted = 130
)

// exitError is an error with an exit code of its own. Any other error means bad input, and exits with exitUsage.
type exitError struct {
	code int
	error
}

var errInterrupted = errors.New("interrupted")

// exitFor turns a result, and any trouble in getting or saving it, into an exit code.
func exitFor(cmd *cobra.Command, file *result.File, trouble error) error {
	// After an interruption, missing shards and a lack of successes are to be expected, and need no message.
	interrupted := cmd.Context().Err() != nil
	var failed, inconclusive []error
	if file.Shards.Incomplete() && !interrupted {
		inconclusive = append(inconclusive, errors.New("the result is partial: "+file.Shards.Gap()))
	}
	for _, run := range file.Runs {
		label := file.LabelOf(run)
		switch {
		case run.Aborted:
			failed = append(failed, abortError(run))
		case run.HasNoAnswer(): // which is all that its thresholds would say
			return exitWith(cmd, errors.Join(failed...), errors.Join(errors.New(run.Flaw()), trouble))
		case threshold.LacksSuccess(file, run) && !interrupted:
			inconclusive = append(inconclusive, errors.New(report.NoSuccess(run, label)))
		}
		failed = append(failed, withStanding(result.Failed, run.Thresholds, label))
		inconclusive = append(inconclusive, withStanding(result.Unknown, run.Thresholds, label))
	}
	return exitWith(cmd, errors.Join(failed...), errors.Join(append(inconclusive, trouble)...))
}

// abortError is the message for a run that met an --abort-if condition.
func abortError(run *result.Run) error {
	if run.StoppedEarly() {
		return errors.New("stopped: " + run.Stopped)
	}
	return errors.New("failed: " + run.Stopped) // it was met only as the run ended
}

// withStanding returns an error that lists the judgements with the given standing, or nil if there are none.
func withStanding(standing result.Standing, judgements []result.Judgement, label string) error {
	var errs []error
	for _, j := range judgements {
		if j.Standing == standing {
			errs = append(errs, fmt.Errorf("%s: %s", standing, report.Judgement(j, label)))
		}
	}
	return errors.Join(errs...)
}

// exitWith chooses the exit code. Either error may be nil.
// A failed gate is a definite outcome, so it takes precedence over whatever was inconclusive.
func exitWith(cmd *cobra.Command, failed, inconclusive error) error {
	switch {
	case cmd.Context().Err() != nil:
		return exitError{exitInterrupted, errors.Join(errInterrupted, inconclusive)}
	case failed != nil:
		return exitError{exitGateFailed, errors.Join(failed, inconclusive)}
	case inconclusive != nil:
		return exitError{exitNoAnswer, inconclusive}
	}
	return nil
}
