package main

import (
	"github.com/spf13/cobra"

	"stampede/internal/fault"
	"stampede/internal/retry"
	"stampede/internal/tune/library"
)

// addCompletions gives shells the words that flags take, and cobra's own commands their examples.
func addCompletions(root *cobra.Command) {
	words := map[string][]string{
		"retry":        retry.Names(),
		"library":      library.Names(),
		"fault":        fault.Names(),
		"arrivals":     {"even", "poisson"},
		"har-keep":     {"deletes", "credentials", "conditionals"},
		"http":         {"1.1", "2"},
		"inconclusive": {"pass", "fail"},
	}
	for _, cmd := range root.Commands() {
		for flag, choices := range words {
			if cmd.Flags().Lookup(flag) != nil {
				_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
			}
		}
	}
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for example, path := range map[string][]string{
		"stampede help run":                                               {"help"},
		"stampede completion bash":                                        {"completion"},
		"source <(stampede completion bash)":                              {"completion", "bash"},
		"source <(stampede completion zsh)":                               {"completion", "zsh"},
		"stampede completion fish | source":                               {"completion", "fish"},
		"stampede completion powershell | Out-String | Invoke-Expression": {"completion", "powershell"},
	} {
		cmd, _, _ := root.Find(path)
		cmd.Example = "  " + example
	}
}
