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
	outputs, err := openOutputs(s.Out, s.Log, s.Files)
	if err != nil {
		return err
	}
	chatter := cmd.ErrOrStderr()
	if s.Quiet {
		chatter = io.Discard
	}
	_ = report.Plan(chatter, s) // a closed stderr is no reason not to run
	stopProgress := showProgress(chatter, test)
	file, runErr := test.Run(cmd.Context(), outputs.log)
	stopProgress()
	// Files come first: they are what a stuck or closed terminal must not lose.
	return exitFor(cmd, file, errors.Join(runErr, outputs.save(file), report.Terminal(cmd.OutOrStdout(), file)))
}

// exitFor turns a result, and any trouble in getting or saving it, into an exit code.
func exitFor(cmd *cobra.Command, file *result.File, trouble error) error {
	if cmd.Context().Err() != nil {
		return exitError{exitInterrupted, errors.Join(errInterrupted, trouble)}
	}
	for _, run := range file.Runs {
		if run.NoAnswer != "" {
			return exitError{exitNoAnswer, errors.Join(errors.New(run.NoAnswer), trouble)}
		}
	}
	if trouble != nil {
		return exitError{exitNoAnswer, trouble}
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
