package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stampede/internal/config"
	"stampede/internal/testkit"
)

// lessons checks each demo's description. The first function checks what the description says of the
// demo's own result. The second checks that this stops being true with the flags that it suggests trying.
var lessons = map[string]struct{ holds, stops func(r *reading) bool }{
	"contention": {
		func(r *reading) bool {
			return r.table.ahead("full", "exponential", "amplif.") > 1 && r.run("full").Server.Writes == 25
		},
		func(r *reading) bool { return r.table.span(r.table.labels, "amplif.") == "1.50" },
	},
	"double-charge": {
		func(r *reading) bool { return r.won("keyed") && r.table.number("blind", "written twice") > 0 },
		func(r *reading) bool { return r.won("blind", "keyed") },
	},
	"gateway": {
		func(r *reading) bool { return r.won("jittered") && r.said["p99"] && r.isInStep("exact") },
		func(r *reading) bool { return r.won("exact") },
	},
	"herd": {
		func(r *reading) bool { return r.won("decorrelated") && r.table.number("fixed", "success") < 50 },
		func(r *reading) bool { return r.table.cell("fixed", "success") == "100%" },
	},
	"libraries": {
		func(r *reading) bool {
			openAIGaveUp := r.run("openai").Calls.GaveUp["out-of-retries"] == 300
			pollyNeverRetried := r.run("polly").Attempts.Retries == 0
			librariesDiffer := openAIGaveUp && pollyNeverRetried && r.isInStep("curl")
			return librariesDiffer && r.said["tenacity-jitter unlimited"] && !r.said["did best"]
		},
		func(r *reading) bool {
			return r.said["all failed"] && !slices.ContainsFunc(r.table.labels, func(label string) bool {
				return !r.isUnlimited(label) && r.table.ahead("tenacity-jitter", label, "amplif.") > 0
			})
		},
	},
	"metastable": {
		func(r *reading) bool {
			stuck := r.table.span([]string{"fixed", "jitter"}, "verdict") == "metastable"
			recovered := r.table.span([]string{"budget", "none"}, "verdict") == "recovered"
			return stuck && recovered && r.won("budget") && strings.Contains(r.file.Finding, `also beat "none" on success`)
		},
		func(r *reading) bool { return r.won("none") && r.table.cell("budget", "verdict") != "recovered" },
	},
	"outage": {
		func(r *reading) bool {
			return r.won("equal") && r.table.cell("fixed", "success") == "0%" && r.table.number("exponential", "success") < 50
		},
		func(r *reading) bool { return r.said["all failed"] },
	},
	"single-client": {
		func(r *reading) bool { return strings.HasSuffix(r.file.Finding, "Fixed delay is fine here.") },
		func(r *reading) bool { return r.said["fixed in step"] && !strings.Contains(r.file.Finding, "is fine") },
	},
	"sla": {
		func(r *reading) bool { return r.loser == "cap 10s" && r.won("cap 100ms") && r.said["amplif."] },
		func(r *reading) bool { return r.table.number("cap 10s", "success") > 98 },
	},
}

func (r *reading) won(labels ...string) bool { return slices.Equal(r.best, labels) }

var caseToTry = regexp.MustCompile(`This stops applying when .+: try (--.+)\.$`)

func TestEachDemoShowsItsLessonAndWhereThatStops(t *testing.T) {
	onlyComputes(t)
	testkit.Equal(t, "demos", slices.Sorted(maps.Keys(lessons)), config.DemoNames())
	for name, lesson := range lessons {
		for _, seed := range []string{"1", "2", "3"} {
			t.Run(name+"/"+seed, func(t *testing.T) {
				args := []string{"demo", name, "--simulate", "--seed", seed}
				r := checkFinding(t, args...)
				r.require(lesson.holds(r), "the lesson holds")
				flags := caseToTry.FindStringSubmatch(r.file.Scenario.Description)
				if flags == nil {
					t.Fatal("the description gives no case to try")
				}
				r = checkFinding(t, append(args, strings.Fields(flags[1])...)...)
				r.require(lesson.stops(r), "the lesson stops applying")
			})
		}
	}
}

func TestADemoThatFlagsChangeDropsItsStory(t *testing.T) {
	changed, _ := measured(t, 0, "demo", "--simulate", "--herd", "20", "--retry", "full")
	testkit.Equal(t, "title", changed.Scenario.Name, "The herd demo, changed by --herd and --retry")
	testkit.Equal(t, "description", changed.Scenario.Description, "")

	same, _ := measured(t, 0, "demo", "--simulate", "--seed", "1", "--herd", "1000", "--price", "1", "-q")
	testkit.Contains(t, same.Scenario.Name+same.Scenario.Description, "A crowd of clients", "2.5 seconds")
}
