package main

import (
	"github.com/spf13/cobra"

	"stampede/internal/config"
)

func newCompare() *cobra.Command {
	return loadCommand(config.Compare, &cobra.Command{
		Use:   "compare [URL]",
		Short: "Run the same load once per retry policy, side by side",
		Long: `Run the same load and seed once per --retry, each against fresh faults. With no
--retry: fixed, exponential, jittered, full, equal and decorrelated.

Against the bundled server the policies run together. Against a URL they run one
at a time, with a pause for it to settle.`,
		Example: `  stampede compare --herd 500 --fault limit:rate=200
  stampede compare localhost:8080 --rate 100 --retry none --retry full`,
	})
}
