package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"stampede/internal/kube"
	"stampede/internal/outfile"
	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/runner"
	"stampede/internal/scenario"
	"stampede/internal/workers"
)

// venue is where a test's load is sent from.
type venue interface {
	dryRun(cmd *cobra.Command, s *scenario.Scenario) error
	// run gives keep the result, which is nil if nothing was sent, before it cleans up.
	run(cmd *cobra.Command, s *scenario.Scenario, keep func(*result.File)) error
}

func venueOf(s *scenario.Scenario) (venue, error) {
	if s.Cluster != nil {
		job, err := kube.NewJob(s)
		return onCluster{job}, err
	}
	test, err := runner.New(s)
	return here{test}, err
}

// loadTest is what run, compare and demo do once they have their settings.
func loadTest(cmd *cobra.Command, in scenario.Input, mode scenario.Mode) error {
	s, err := scenario.Build(in, mode)
	if err != nil {
		return err
	}
	place, err := venueOf(s)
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
	report.Cautions(cmd.ErrOrStderr(), s.Cautions)
	if s.DryRun {
		return place.dryRun(cmd, s)
	}
	var file *result.File
	var unsaved error
	trouble := place.run(cmd, s, func(made *result.File) {
		if file = made; file == nil {
			return
		}
		file.Scenario.Command = s.Command // a pod knows only its own part of it
		if s.SavesJSON() {
			file.Scenario.Fingerprints = s.Fingerprints()
		}
		unsaved = outputs.save(file) // first: files are what a stuck or closed terminal must not lose
	})
	if file != nil && (!s.Once || len(s.Thresholds) > 0) { // after the log, which may go to the same place
		unsaved = errors.Join(unsaved, report.Terminal(cmd.OutOrStdout(), file))
	}
	switch {
	case file != nil:
		return exitFor(cmd, file, errors.Join(trouble, unsaved))
	case cmd.Context().Err() != nil:
		return exitWith(cmd, nil, nil)
	}
	return trouble
}

// here sends the load from this process.
type here struct{ *runner.Runner }

func (here) dryRun(cmd *cobra.Command, s *scenario.Scenario) error {
	return errors.Join(report.Plan(cmd.OutOrStdout(), s), report.Requests(cmd.OutOrStdout(), s))
}

func (h here) run(cmd *cobra.Command, s *scenario.Scenario, keep func(*result.File)) error {
	stopMetrics, err := serveMetrics(s, h.Progress)
	if err != nil {
		return err
	}
	defer stopMetrics()
	var log *result.Log
	var logFile *outfile.Stream
	if s.Log != "" {
		logFile = outfile.NewStream(s.Log, s.Simulated())
		log = result.NewLog(logFile)
	}
	_ = report.Plan(chatter(cmd, s), s) // a closed stderr is no reason not to run
	if s.Once {
		h.Trace = func(t workers.Trace) {
			t.Redactor.AddHeader("Proxy-Authorization", s.ProxyAuthorization())
			report.Attempt(cmd.OutOrStdout(), t)
		}
	}
	stopProgress := showProgress(cmd, s, h.Progress)
	file, err := h.Run(cmd.Context(), log)
	stopProgress()
	keep(file)
	if logFile != nil && file != nil { // a run that never started leaves an earlier log as it was
		if logErr := logFile.Close(); logErr != nil {
			err = errors.Join(err, fmt.Errorf("the log is incomplete: %w", logErr))
		}
	}
	return err
}
