package main

import (
	"github.com/spf13/cobra"

	"stampede/internal/preview"
	"stampede/internal/retry"
)

func newPolicies() *cobra.Command {
	return &cobra.Command{
		Use:   "policies [POLICY]",
		Short: "List the retry policies, or explain one",
		Long: `List the strategies, library presets and keys that make up a retry policy. Given
a policy, show what it retries and how long it waits before each retry.`,
		Example: `  stampede policies
  stampede policies full:base=200ms,retries=8
  stampede policies stripe-node`,
		Args:      needs(cobra.MaximumNArgs(1), "one policy"),
		ValidArgs: retry.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return preview.Policies(cmd.OutOrStdout())
			}
			policy, err := retry.ParsePolicy(args[0])
			if err != nil {
				return err
			}
			return preview.Policy(cmd.OutOrStdout(), policy)
		},
	}
}
