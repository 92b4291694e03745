package main

import (
	"errors"
	"fmt"
	"io"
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

// onCluster sends the load from pods.
type onCluster struct{ *kube.Job }

func (c onCluster) dryRun(cmd *cobra.Command, s *config.Config) error {
	// Standard output holds YAML alone, for other tools to read.
	return errors.Join(preview.Plan(cmd.ErrOrStderr(), s), preview.Requests(cmd.ErrOrStderr(), s), c.WriteManifests(cmd.OutOrStdout()))
}

func (c onCluster) run(cmd *cobra.Command, s *config.Config, keep func(*result.File)) (err error) {
	var leader fleet.Leader
	stopMetrics, err := serveMetrics(s, leader.Progress)
	if err != nil {
		return err
	}
	defer stopMetrics()
	if err := c.Check(cmd.Context()); err != nil {
		return err
	}
	defer func() {
		if left := c.Remove(); left != nil {
			cmd.PrintErrln("stampede:", left)
		}
	}()
	_ = preview.Plan(chatter(cmd, s), s)
	_, _ = fmt.Fprintf(chatter(cmd, s), "starting the Job %s\n", c.Name)
	links, err := c.Start(cmd.Context(), func(news string) { _, _ = fmt.Fprintln(chatter(cmd, s), news) })
	if err != nil {
		return exitError{exitNoAnswer, err}
	}
	stopProgress := showProgress(cmd, s, leader.Progress)
	file, err := leader.Run(cmd.Context(), links)
	if stopProgress(); file == nil && err != nil {
		return exitError{exitNoAnswer, err}
	}
	if stopped := c.StoppedSidecar(); stopped != "" && file != nil {
		cmd.PrintErrln("stampede: during the test,", stopped)
		err = errors.Join(err, discount(file, stopped))
	}
	keep(file)
	return err
}

// discount voids each run in which an attempt failed, since the sidecar that stopped may be why.
func discount(file *result.File, stopped string) error {
	for _, run := range file.Runs {
		if run.Calls.Succeeded < run.Attempts.Total {
			run.NoAnswer = stopped + ", so the failures may not be the target's"
			run.Aborted = false
		}
	}
	file.Finding = analysis.Finding(file.Runs)
	return threshold.Apply(file)
}

// newPod is what each pod of --kubernetes runs.
func newPod() *cobra.Command {
	return &cobra.Command{
		Use:    "pod",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			paths, _ := filepath.Glob(kube.ParcelFolder + "/[^.]*")
			if paths == nil {
				return errors.New("this command is for the pods that --kubernetes starts")
			}
			var pieces []io.Reader
			for _, path := range paths {
				piece, err := os.Open(path)
				if err != nil {
					return err
				}
				defer piece.Close()
				pieces = append(pieces, piece)
			}
			return fleet.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), func(index, count int) (*scenario.Scenario, error) {
				return config.Unpack(io.MultiReader(pieces...), index, count)
			})
		},
	}
}
