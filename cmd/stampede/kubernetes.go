package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"stampede/internal/analysis"
	"stampede/internal/config"
	"stampede/internal/fleet"
	"stampede/internal/fleet/kube"
	"stampede/internal/preview"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/threshold"
)

// kubernetesGenerator sends the load from the pods of a Job.
type kubernetesGenerator struct{ job *kube.Job }

func (g kubernetesGenerator) dryRun(cmd *cobra.Command, cfg *config.Config) error {
	// Standard output holds only the manifests, so that other tools can read it.
	return errors.Join(
		preview.Plan(cmd.ErrOrStderr(), cfg),
		preview.Requests(cmd.ErrOrStderr(), cfg.Requests),
		g.job.WriteManifests(cmd.OutOrStdout()),
	)
}

func (g kubernetesGenerator) run(cmd *cobra.Command, cfg *config.Config, save func(*result.File)) error {
	var leader fleet.Leader
	stopMetrics, err := serveMetrics(cmd, cfg, leader.Progress)
	if err != nil {
		return err
	}
	defer stopMetrics()
	if err := g.job.Check(cmd.Context()); err != nil {
		return err
	}
	defer func() {
		if err := g.job.Remove(); err != nil {
			cmd.PrintErrln("stampede:", err)
		}
	}()

	status := chatter(cmd, cfg)
	printStatus := func(line string) { _, _ = fmt.Fprintln(status, line) }
	_ = preview.Plan(status, cfg) // a closed stderr is no reason not to run
	printStatus("starting the Job " + g.job.Name)
	links, err := g.job.Start(cmd.Context(), printStatus)
	if err != nil {
		return exitError{exitNoAnswer, err}
	}

	stopProgress := showProgress(cmd, cfg, leader.Progress)
	file, err := leader.Run(cmd.Context(), links)
	stopProgress()
	if file == nil {
		if err != nil {
			return exitError{exitNoAnswer, err}
		}
		return nil
	}
	if stopped := g.job.StoppedSidecar(); stopped != "" {
		cmd.PrintErrln("stampede: during the test,", stopped)
		err = errors.Join(err, invalidateFailedRuns(file, stopped))
	}
	save(file)
	return err
}

// invalidateFailedRuns marks each run in which an attempt failed as having no valid result,
// since the sidecar that stopped may be the cause.
func invalidateFailedRuns(file *result.File, stopped string) error {
	for _, run := range file.Runs {
		if run.Calls.Succeeded < run.Attempts.Total {
			run.NoAnswerReason = result.SidecarStopped
			run.NoAnswer = stopped + ", so the failures may not be the target's"
			run.Aborted = false
		}
	}
	file.Finding = analysis.Finding(file.Runs)
	return threshold.Apply(file)
}

// newPod is the command that each pod of --kubernetes runs.
func newPod() *cobra.Command {
	return &cobra.Command{
		Use:    "pod",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			packed, err := readPackedScenario()
			if err != nil {
				return err
			}
			unpack := func(index, count int) (*scenario.Scenario, error) {
				return config.Unpack(bytes.NewReader(packed), index, count, os.Getenv)
			}
			return fleet.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), host, unpack)
		},
	}
}

// readPackedScenario joins the pieces of the scenario that are mounted in a pod.
func readPackedScenario() ([]byte, error) {
	paths, err := filepath.Glob(kube.ScenarioFolder + "/[^.]*") // names that start with a dot are Kubernetes' own
	if err != nil || paths == nil {
		return nil, errors.New("this command is only for the pods that --kubernetes starts")
	}
	var packed []byte
	for _, path := range paths {
		piece, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		packed = append(packed, piece...)
	}
	return packed, nil
}
