package main

import (
	"errors"
	"fmt"
	"os"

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

// loadGenerator sends a test's load, from this process or from Kubernetes pods.
type loadGenerator interface {
	// dryRun shows what run would do.
	dryRun(cmd *cobra.Command, cfg *config.Config) error
	// run sends the load. If that gives a result, run passes it to save before it cleans up, which may be slow.
	run(cmd *cobra.Command, cfg *config.Config, save func(*result.File)) error
}

func newLoadGenerator(cfg *config.Config) (loadGenerator, error) {
	if cfg.Cluster != nil {
		job, err := kube.NewJob(cfg)
		return kubernetesGenerator{job}, err
	}
	runner, err := engine.New(&cfg.Scenario, host)
	return localGenerator{runner}, err
}

// loadTest is what run, compare and demo do once they have their settings.
func loadTest(cmd *cobra.Command, in config.Input, mode config.Mode) error {
	cfg, err := config.Build(in, mode, os.Getenv)
	if err != nil {
		return err
	}
	generator, err := newLoadGenerator(cfg)
	if err != nil {
		return err
	}
	outputs, err := checkOutputs(report.ResultFormats, cfg.Out, cfg.Files)
	if err != nil {
		return err
	}
	if cfg.Log != "" {
		if err := outputs.claim(cfg.Log); err != nil {
			return fmt.Errorf("--log: %w", err)
		}
	}
	preview.Cautions(cmd.ErrOrStderr(), cfg.Cautions)
	if cfg.DryRun {
		return generator.dryRun(cmd, cfg)
	}

	// The files are saved before the summary is printed, so that a stuck or closed terminal cannot lose them.
	var file *result.File
	var saveErr error
	runErr := generator.run(cmd, cfg, func(made *result.File) {
		file = made
		file.Scenario.Command = cfg.Command // a pod knows only its own part of it
		if cfg.SavesJSON() {
			file.Scenario.Fingerprints = cfg.Fingerprints()
		}
		saveErr = outputs.save(file)
	})
	if file == nil {
		if interrupted := cmd.Context().Err() != nil; interrupted {
			return exitWith(cmd, nil, nil)
		}
		return runErr
	}

	// The summary comes after the log is closed, since both may go to standard output.
	var printErr error
	if !cfg.Once || len(cfg.Thresholds) > 0 {
		printErr = report.Terminal(cmd.OutOrStdout(), file)
	}
	return exitFor(cmd, file, errors.Join(runErr, saveErr, printErr))
}

// localGenerator sends the load from this process.
type localGenerator struct{ runner *engine.Runner }

func (localGenerator) dryRun(cmd *cobra.Command, cfg *config.Config) error {
	out := cmd.OutOrStdout()
	return errors.Join(preview.Plan(out, cfg), preview.Requests(out, cfg.Requests))
}

func (g localGenerator) run(cmd *cobra.Command, cfg *config.Config, save func(*result.File)) error {
	stopMetrics, err := serveMetrics(cmd, cfg, g.runner.Progress)
	if err != nil {
		return err
	}
	defer stopMetrics()

	var log *record.Log
	var logFile *files.Stream
	if cfg.Log != "" {
		logFile = files.NewStream(cfg.Log, cfg.Simulated())
		log = record.NewLog(logFile)
	}
	_ = preview.Plan(chatter(cmd, cfg), cfg) // a closed stderr is no reason not to run
	if cfg.Once {
		g.runner.Trace = func(trace workers.Trace) {
			trace.Redactor.AddHeader("Proxy-Authorization", cfg.ProxyAuthorization())
			preview.Attempt(cmd.OutOrStdout(), trace)
		}
	}

	stopProgress := showProgress(cmd, cfg, g.runner.Progress)
	file, err := g.runner.Run(cmd.Context(), log)
	stopProgress()
	if file == nil { // the run never started, so an earlier log is left as it was
		return err
	}
	save(file)
	if logFile != nil {
		if logErr := logFile.Close(); logErr != nil {
			err = errors.Join(err, fmt.Errorf("the log is incomplete: %w", logErr))
		}
	}
	return err
}
