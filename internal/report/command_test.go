package report

import (
	"testing"

	"mvdan.cc/sh/v3/shell"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestAShellReadsTheCommandBackAsItWasGiven(t *testing.T) {
	words := []string{"stampede", "run", "http://a.test/?x=1&y=*", "--body", `{"it's": "$HOME"}`, "p99<1s", "~", ""}
	read, err := shell.Fields(Command(result.Scenario{Command: words}), func(string) string { return "expanded" })
	testkit.NoError(t, err)
	testkit.Equal(t, "words", read, words)
}

func TestBeforeRepeatingNamesEachVariableOnce(t *testing.T) {
	for want, command := range map[string][]string{
		"": {"run", "/{{seq}}/{{data.env}}", "{env.A}"},
		"Set TOKEN and ID in the environment first.": {"Bearer {{env.TOKEN}}", "/{{ env.ID }}?t={{env.TOKEN}}"},
		"Put your own values in place of ***.":       {"{{env.TOKEN}}", "Authorization: ***"},
	} {
		testkit.Equal(t, "advice", BeforeRepeating(result.Scenario{Command: command}), want)
	}
}
