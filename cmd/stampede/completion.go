package main

import (
	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/fault"
	"stampede/internal/retry"
	"stampede/internal/tune/library"
)

// addCompletions tells shells the values that flags take, and adds cobra's help and completion commands.
func addCompletions(root *cobra.Command) {
	for flag, choices := range flagChoices() {
		complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
		for _, cmd := range root.Commands() {
			if cmd.Flags().Lookup(flag) != nil {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
			}
		}
	}
	addCobraCommands(root)
}

// flagChoices returns the words that a shell can offer after a flag, by the flag's name.
func flagChoices() map[string][]string {
	choices := map[string][]string{
		"retry":        retry.Names(),
		"library":      library.Names(),
		"fault":        fault.Names(),
		"inconclusive": {"pass", "fail"},
	}
	for _, option := range config.Options {
		if option.Choices != nil {
			choices[option.Name] = option.Choices
		}
	}
	return choices
}

// addCobraCommands adds the commands that cobra would add by itself, so that they can have examples as the others do.
func addCobraCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	setExample := func(example string, path ...string) {
		cmd, _, err := root.Find(path)
		cobra.CheckErr(err)
		cmd.Example = "  " + example
	}
	setExample("stampede help run", "help")
	setExample("stampede completion bash", "completion")
	setExample("source <(stampede completion bash)", "completion", "bash")
	setExample("source <(stampede completion zsh)", "completion", "zsh")
	setExample("stampede completion fish | source", "completion", "fish")
	setExample("stampede completion powershell | Out-String | Invoke-Expression", "completion", "powershell")
}
