package main

import (
	"github.com/spf13/cobra"

	"stampede/internal/config"
)

func newCompare() *cobra.Command {
	cmd := loadCommand(config.Compare, &cobra.Command{
		Use:   "compare [URL]",
		Short: "Compare retry policies under the same load and faults",
		Long: `Run the same load once for each --retry policy, and show the results side by
side. Every policy gets the same seed and its own fresh copy of the faults.
With no --retry, it compares fixed, exponential, jittered, full, equal and
decorrelated.

Against a URL, the policies run one at a time, with a pause between them for the
server to settle. With --fault and no URL, they run at the same time against the
server that is bundled with stampede.`,
		Example: `  # Which strategy gets 500 clients through a rate limit best?
  stampede compare --herd 500 --fault limit:rate=200

  # Do retries help your own service?
  stampede compare localhost:8080 --rate 100 --retry none --retry full`,
	})
	listFirst(cmd, "retry", "fault", "rate", "herd", "duration", "concurrency", "header", "body", "simulate", "out")
	cmd.Flags().Lookup("retry").Usage = "a policy to compare, such as full:base=200ms,retries=3; give one --retry for each; " +
		"'stampede policies' lists them"
	return cmd
}
