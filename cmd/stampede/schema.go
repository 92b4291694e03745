package main

import (
	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/result"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of scenario files, for editors",
		Long: `Print the JSON Schema of scenario files. An editor can use it to complete their
keys and to point out mistakes.`,
		Example: "  stampede schema > scenario.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return result.WriteJSON(cmd.OutOrStdout(), config.Schema())
		},
	}
}
