package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestEveryHelpHasAnExample(t *testing.T) {
	for _, cmd := range withSubcommands(newRoot(nil, io.Discard, io.Discard)) {
		if !cmd.Hidden {
			stdout, _ := stampede(t, 0, append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
			testkit.Contains(t, stdout, "Examples:")
		}
	}
}

func withSubcommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, withSubcommands(sub)...)
	}
	return all
}

var listedFlag = regexp.MustCompile(`(?m)^  (?:-\w,|   ) --([\w-]+)`)

func flagsListedIn(help string) []string {
	var names []string
	for _, match := range listedFlag.FindAllStringSubmatch(help, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestHelpStartsWithTenCommonFlagsAndListsEachFlagOnce(t *testing.T) {
	for command, first := range map[string]string{"run": "rate", "compare": "retry", "demo": "list"} {
		t.Run(command, func(t *testing.T) {
			help, _ := stampede(t, 0, command, "--help")
			checkFitsAPipe(t, help)

			_, afterExamples, _ := strings.Cut(help, "\nCommon flags:\n")
			firstGroup, _, _ := strings.Cut(afterExamples, "\n\n")
			common := flagsListedIn(firstGroup)
			if len(common) != 10 || common[0] != first {
				t.Errorf("the common flags are %v, want ten that start with %s", common, first)
			}

			cmd, _, err := newRoot(nil, io.Discard, io.Discard).Find([]string{command})
			testkit.NoError(t, err)
			want := []string{"help"}
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				if !flag.Hidden {
					want = append(want, flag.Name)
				}
			})
			got := flagsListedIn(afterExamples)
			testkit.Equal(t, "flags", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
		})
	}
}

func TestVersionAndCompletions(t *testing.T) {
	format := fmt.Sprintf("result format %d,", result.Format)
	for args, want := range map[string]string{
		"version":                     format,
		"--version":                   format,
		"completion bash":             "__start_stampede",
		"__complete run --retry d":    "decorrelated",
		"__complete run --arrivals p": "poisson",
		"__complete serve --fault c":  "capacity",
		"__complete demo m":           "metastable",
	} {
		stdout, _ := stampede(t, 0, strings.Fields(args)...)
		testkit.Contains(t, stdout, want)
	}
}
