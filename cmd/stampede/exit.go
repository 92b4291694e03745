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

// exitError is a failure other than bad input, which is what a plain error means.
type exitError struct {
	code int
	error
}

var errInterrupted = errors.New("interrupted")

// exitFor turns a result, and any trouble in getting or saving it, into an exit code.
func exitFor(cmd *cobra.Command, file *result.File, trouble error) error {
	var failed, unanswered []error
	if gap := file.Shards.Gap(); gap != "" && cmd.Context().Err() == nil {
		unanswered = append(unanswered, errors.New("the result is partial: "+gap))
	}
	for _, run := range file.Runs {
		switch {
		case run.Aborted:
			failed = append(failed, errors.New(run.Stopped))
		case run.NoAnswer != "":
			return exitWith(cmd, errors.Join(failed...), errors.Join(errors.New(run.NoAnswer), trouble))
		case threshold.LacksSuccess(file, run) && cmd.Context().Err() == nil:
			unanswered = append(unanswered, errors.New(report.NoSuccess(run, file.LabelOf(run))))
		}
		failed = append(failed, withStanding(result.Failed, run.Thresholds, file.LabelOf(run)))
		unanswered = append(unanswered, withStanding(result.Unknown, run.Thresholds, file.LabelOf(run)))
	}
	return exitWith(cmd, errors.Join(failed...), errors.Join(append(unanswered, trouble)...))
}

// withStanding returns the judgements that have a standing, as an error, or nil.
func withStanding(standing result.Standing, judgements []result.Judgement, label string) (err error) {
	for _, j := range judgements {
		if j.Standing == standing {
			err = errors.Join(err, fmt.Errorf("%s: %s", standing, report.Judgement(j, label)))
		}
	}
	return err
}

// exitWith picks among the ways of not passing. A failed gate is an answer, so
// it comes before what leaves none.
func exitWith(cmd *cobra.Command, failed, unanswered error) error {
	switch {
	case cmd.Context().Err() != nil:
		return exitError{exitInterrupted, errors.Join(errInterrupted, unanswered)}
	case failed != nil:
		return exitError{exitGateFailed, errors.Join(failed, unanswered)}
	case unanswered != nil:
		return exitError{exitNoAnswer, unanswered}
	}
	return nil
}
