package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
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
	outputs, err := checkOutputs(report.ResultFormats, s.Out, s.Files)
	if err != nil {
		return err
	}
	if s.Log != "" {
		if err := outputs.claim(s.Log); err != nil {
			return fmt.Errorf("--log: %w", err)
		}
	}
	report.Cautions(cmd.ErrOrStderr(), s)
	if s.DryRun {
		return errors.Join(report.Plan(cmd.OutOrStdout(), s), report.Requests(cmd.OutOrStdout(), s))
	}
	file, trouble := runHere(cmd, s, test)
	if file == nil {
		return trouble
	}
	// Files come first: they are what a stuck or closed terminal must not lose.
	trouble = errors.Join(trouble, outputs.save(file))
	if !s.Once || len(s.Thresholds) > 0 {
		trouble = errors.Join(trouble, report.Terminal(cmd.OutOrStdout(), file))
	}
	return exitFor(cmd, file, trouble)
}

// chatter is where the plan and the progress go.
func chatter(cmd *cobra.Command, s *scenario.Scenario) io.Writer {
	if s.Quiet {
		return io.Discard
	}
	return cmd.ErrOrStderr()
}

// runHere sends the load from this process. It returns no result if it sent nothing.
func runHere(cmd *cobra.Command, s *scenario.Scenario, test *runner.Runner) (file *result.File, err error) {
	if s.Metrics != "" {
		listener, err := listen("--metrics", s.Metrics)
		if err != nil {
			return nil, err
		}
		server := &http.Server{Handler: report.Metrics(test.Progress), ReadHeaderTimeout: 10 * time.Second}
		go func() { _ = server.Serve(listener) }() // returns when closed
		defer server.Close()
	}
	var log *result.Log
	if s.Log != "" {
		logFile, createErr := os.Create(s.Log)
		if createErr != nil {
			return nil, fmt.Errorf("--log: %w", createErr)
		}
		log = result.NewLog(logFile)
		defer func() {
			if logErr := cmp.Or(log.Err(), logFile.Close()); logErr != nil {
				err = errors.Join(err, fmt.Errorf("the log is incomplete: %w", logErr))
			}
		}()
	}
	_ = report.Plan(chatter(cmd, s), s) // a closed stderr is no reason not to run
	if s.Once {
		test.Trace = func(t workers.Trace) { report.Attempt(cmd.OutOrStdout(), t) }
	} else if !s.Quiet {
		defer showProgress(report.NewProgress(cmd.ErrOrStderr(), s.Load), test.Progress)()
	}
	return test.Run(cmd.Context(), log)
}

func showProgress(view report.Progress, progress func() []result.Progress) (stop func()) {
	began, tick := time.Now(), time.NewTicker(250*time.Millisecond)
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		defer view.Close()
		for {
			select {
			case <-tick.C:
				view.Update(time.Since(began), progress())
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
