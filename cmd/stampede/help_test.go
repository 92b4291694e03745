package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"stampede/internal/testkit"
)

func TestEveryHelpHasAnExample(t *testing.T) {
	for queue := []*cobra.Command{newRoot(nil, io.Discard, io.Discard)}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		if cmd := queue[0]; !cmd.Hidden {
			stdout, _ := stampede(t, 0, append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
			testkit.Contains(t, stdout, "Examples:")
		}
	}
}

func TestVersionAndCompletions(t *testing.T) {
	for args, want := range map[string]string{
		"version": "result format 1", "--version": "result format 1", "completion bash": "__start_stampede",
		"__complete run --retry d": "decorrelated", "__complete serve --fault c": "capacity", "__complete demo m": "metastable",
	} {
		stdout, _ := stampede(t, 0, strings.Fields(args)...)
		testkit.Contains(t, stdout, want)
	}
}
