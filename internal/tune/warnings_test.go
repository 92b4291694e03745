package tune

import (
	"testing"

	"stampede/internal/human"
	"stampede/internal/testkit"
)

func TestAPolicyThatGivesUpSoonerIsSaidTo(t *testing.T) {
	const chosen = "fixed:delay=500ms,retries=3"
	for flags, want := range map[string]string{
		"retry=fixed:delay=1s,retries=10":                     "at most 1.50s in total, and the current one up to 10.0s.",
		"retry=fixed:delay=1s,retries=10 deadline=4s":         "at most 1.50s in total, and the current one up to 4.00s.",
		"retry=fixed:delay=1s,retries=10 deadline=2s":         "",
		"retry=fixed:delay=1s,retries=2":                      "",
		"retry=fixed:delay=1s,retries=unlimited":              "at most 1.50s in total, and the current one has no limit.",
		"retry=fixed:delay=1s,retries=unlimited deadline=20s": "at most 1.50s in total, and the current one up to 20.0s.",
	} {
		s := build(t, flags+" fault=hang")
		var warnings human.Lines
		warnOfPatience(&warnings, s.Rules(s.Policies[0]), s.Rules(parsed(t, chosen)))
		testkit.Equal(t, flags+": whether it warns", len(warnings) > 0, want != "")
		for _, warning := range warnings {
			testkit.Contains(t, warning, "Not counting Retry-After", want)
		}
	}
}
