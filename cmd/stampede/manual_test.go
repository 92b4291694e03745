package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"stampede/internal/audit"
	"stampede/internal/fault"
	"stampede/internal/retry"
	"stampede/internal/testkit"
	"stampede/internal/threshold"
)

var codeSpan = regexp.MustCompile("`([^`\n]+)`")

// codeInColumn returns the code spans in one column of the manual's table that has this first heading.
func codeInColumn(t *testing.T, page, heading string, column int) []string {
	t.Helper()
	_, table, _ := strings.Cut(testkit.Read(t, "../../docs/"+page), "\n| "+heading+" |")
	table, _, _ = strings.Cut(table, "\n\n")
	var spans []string
	for _, row := range strings.Split(table, "\n")[1:] {
		for _, found := range codeSpan.FindAllStringSubmatch(strings.Split(row, "|")[column+1], -1) {
			spans = append(spans, found[1])
		}
	}
	if len(spans) == 0 {
		t.Fatalf("%s has no table of %s", page, heading)
	}
	return spans
}

func TestAuditAcceptsEveryThresholdThatIsNamed(t *testing.T) {
	usage := newAudit().Flag("threshold").Usage
	for _, text := range codeInColumn(t, "audit.md", "Threshold", 0) {
		limit, err := audit.ParseThreshold(text)
		testkit.NoError(t, err)
		testkit.Contains(t, usage, limit.Name)
	}
	_, err := audit.ParseThreshold("retry-afer=true")
	testkit.ErrorContains(t, err, "did you mean retry-after?")
}

func TestRunAcceptsEveryThresholdAndKeyThatIsNamed(t *testing.T) {
	for _, text := range codeInColumn(t, "ci.md", "Figure", 1) {
		_, err := threshold.Parse(text)
		testkit.NoError(t, err)
	}
	for _, figure := range codeInColumn(t, "ci.md", "Figure", 0) {
		accepts := func(limit string) bool {
			_, err := threshold.Parse(figure + limit)
			return err == nil
		}
		accepted := slices.ContainsFunc([]string{"<1s", "<1", "=recovered"}, accepts)
		testkit.Equal(t, "whether "+figure+" is a figure", accepted, true)
	}
	for _, key := range codeInColumn(t, "policies.md", "Key", 0) {
		accepted := false
		for _, start := range []string{"fixed:", "additive:", "got:", "full:budget=10%,", "full:breaker=50%,"} {
			for _, value := range []string{"1s", "2", "10%", "true", "add", "full", "503"} {
				_, err := retry.ParsePolicy(start + key + "=" + value)
				accepted = accepted || err == nil
			}
		}
		testkit.Equal(t, "whether "+key+" is a key", accepted, true)
	}
}

func TestTheManualListsEveryStrategyFaultAndPreset(t *testing.T) {
	var strategies []string
	for _, kind := range retry.Strategies {
		strategies = append(strategies, kind.Name)
	}
	testkit.Equal(t, "strategies", codeInColumn(t, "policies.md", "Strategy", 0), strategies)

	var faults []string
	for _, example := range codeInColumn(t, "fault-server.md", "Fault", 0) {
		parsed, err := fault.Parse(example)
		testkit.NoError(t, err)
		faults = append(faults, parsed.Name)
	}
	testkit.Equal(t, "faults", slices.Compact(faults), fault.Names())

	clients := testkit.Read(t, "../../docs/clients.md")
	for _, preset := range retry.Presets {
		testkit.Contains(t, clients, "`"+preset.Name+"`")
	}
}
