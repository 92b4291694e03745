package main

import (
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/runner"
	"stampede/internal/scenario"
	"stampede/internal/workers"
)

// loadTest is what run, compare and demo do once they have their settings.
func loadTest(cmd *cobra.Command, in scenario.Input, mode scenario.Mode) error {
	s, err := scenario.Build(in, mode)
	if err != nil {
		return err
	}
	test, err := runner.New(s)
	if err != nil {
		return err
	}
	outputs, err := checkOutputs(s.Out, s.Log, s.Files)
	if err != nil {
		return err
	}
	if s.DryRun {
		return errors.Join(report.Plan(cmd.OutOrStdout(), s), report.Requests(cmd.OutOrStdout(), s))
	}
	if err := outputs.openLog(); err != nil {
		return err
	}
	chatter := cmd.ErrOrStderr()
	if s.Quiet {
		chatter = io.Discard
	}
	_ = report.Plan(chatter, s) // a closed stderr is no reason not to run
	if s.Once {
		chatter, test.Trace = io.Discard, func(t workers.Trace) { report.Attempt(cmd.OutOrStdout(), t) }
	}
	stopProgress := showProgress(chatter, test)
	file, runErr := test.Run(cmd.Context(), outputs.log)
	stopProgress()
	// Files come first: they are what a stuck or closed terminal must not lose.
	trouble := errors.Join(runErr, outputs.save(file))
	if !s.Once || len(s.Thresholds) > 0 {
		trouble = errors.Join(trouble, report.Terminal(cmd.OutOrStdout(), file))
	}
	return exitFor(cmd, file, trouble)
}

// exitFor turns a result, and any trouble in getting or saving it, into an exit code.
func exitFor(cmd *cobra.Command, file *result.File, trouble error) error {
	if cmd.Context().Err() != nil {
		return exitError{exitInterrupted, errors.Join(errInterrupted, trouble)}
	}
	// A failed gate is an answer, so it comes before what leaves none.
	var failed, unanswered []error
	for _, run := range file.Runs {
		switch {
		case run.Aborted:
			failed = append(failed, errors.New(run.Stopped))
		case run.NoAnswer != "":
			return exitError{exitNoAnswer, errors.Join(errors.New(run.NoAnswer), trouble)}
		}
		for _, j := range run.Thresholds {
			switch text := report.Judgement(j, run, len(file.Runs) > 1); j.Standing {
			case result.Failed:
				failed = append(failed, errors.New("failed: "+text))
			case result.Unknown:
				unanswered = append(unanswered, errors.New("inconclusive: "+text))
			case result.Passed:
			}
		}
	}
	if len(failed) > 0 {
		return exitError{exitGateFailed, errors.Join(append(failed, trouble)...)}
	}
	if err := errors.Join(append(unanswered, trouble)...); err != nil {
		return exitError{exitNoAnswer, err}
	}
	return nil
}

func showProgress(out io.Writer, test *runner.Runner) (stop func()) {
	lines := report.ProgressLines{Out: out}
	began, tick := time.Now(), time.NewTicker(250*time.Millisecond)
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-tick.C:
				lines.Update(time.Since(began), test.Progress())
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		tick.Stop()
		close(stopping)
		<-stopped
	}
}
