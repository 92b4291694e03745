package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/engine"
	"stampede/internal/files"
	"stampede/internal/fleet/kube"
	"stampede/internal/preview"
	"stampede/internal/record"
	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/workers"
)

// venue is where a test's load is sent from.
type venue interface {
	dryRun(cmd *cobra.Command, s *config.Config) error
	// run gives keep the result, which is nil if nothing was sent, before it cleans up.
	run(cmd *cobra.Command, s *config.Config, keep func(*result.File)) error
}

func venueOf(s *config.Config) (venue, error) {
	if s.Cluster != nil {
		job, err := kube.NewJob(s)
		return onCluster{job}, err
	}
	test, err := engine.New(&s.Scenario)
	return here{test}, err
}

// loadTest is what run, compare and demo do once they have their settings.
func loadTest(cmd *cobra.Command, in config.Input, mode config.Mode) error {
	s, err := config.Build(in, mode)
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
	preview.Cautions(cmd.ErrOrStderr(), s.Cautions)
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
type here struct{ *engine.Runner }

func (here) dryRun(cmd *cobra.Command, s *config.Config) error {
	return errors.Join(preview.Plan(cmd.OutOrStdout(), s), preview.Requests(cmd.OutOrStdout(), s))
}

func (h here) run(cmd *cobra.Command, s *config.Config, keep func(*result.File)) error {
	stopMetrics, err := serveMetrics(s, h.Progress)
	if err != nil {
		return err
	}
	defer stopMetrics()
	var log *record.Log
	var logFile *files.Stream
	if s.Log != "" {
		logFile = files.NewStream(s.Log, s.Simulated())
		log = record.NewLog(logFile)
	}
	_ = preview.Plan(chatter(cmd, s), s) // a closed stderr is no reason not to run
	if s.Once {
		h.Trace = func(t workers.Trace) {
			t.Redactor.AddHeader("Proxy-Authorization", s.ProxyAuthorization())
			preview.Attempt(cmd.OutOrStdout(), t)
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
