package report

import (
	"strings"
	"testing"

	"stampede/internal/diff"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

func sampleDiff() *diff.Diff {
	slower := diff.Change{
		Figure: "p50", Baseline: "10.0ms", Candidate: "25.0ms",
		Change: new(1.5), Low: new(0.25), Margin: 0.1, Standing: result.Failed,
	}
	success := diff.Change{
		Figure: "success", Baseline: "100%", Candidate: "99.5%", InPoints: true,
		Change: new(-0.005), Low: new(-0.02), High: new(0.0), Margin: -0.01, Standing: result.Unknown,
	}
	verdict := diff.Change{Figure: "verdict", Baseline: "recovered", Candidate: "recovered", Standing: result.Passed}
	request := diff.Request{Name: "GET /a|b", Changes: []diff.Change{
		{Figure: "p50", Baseline: "1ms", Candidate: "2ms", Standing: diff.NotJudged},
		{Figure: "p90", Baseline: "3ms", Candidate: "3ms", Standing: result.Passed},
		{Figure: "amplification", Baseline: "1×", Candidate: "2×", Standing: result.Failed},
	}}
	return &diff.Diff{
		Standing: result.Failed,
		Finding:  "It regressed.",
		Workload: "the workload",
		Notes:    []string{"A note."},
		Comparisons: []diff.Comparison{{
			Label:    "full",
			Method:   "the method",
			Changes:  []diff.Change{slower, success, verdict},
			Requests: []diff.Request{request},
			Notes:    []string{"A note.", "Another <note>."},
		}},
	}
}

func TestADiffOnATerminal(t *testing.T) {
	text := render(t, Diff, sampleDiff())
	testkit.Contains(t, text,
		"the method; the workload",
		"p50 10.0ms 25.0ms +150% +25.0% to - +10.0% worse",
		"success 100% 99.5% -0.50pt -2.00pt to +0.00pt -1.00pt unsure",
		"verdict recovered recovered ok",
		"GET /a|b p50 1ms 2ms not judged",
		"GET /a|b amplif. 1× 2× worse",
		"note A note. note Another <note>. It regressed.",
	)
	checkLacks(t, text, "p90", "\x1b")
	testkit.Equal(t, "times that a shared note is shown", strings.Count(text, "A note."), 1)
}

func TestADiffInMarkdown(t *testing.T) {
	d := sampleDiff()
	d.Comparisons = append(d.Comparisons, diff.Comparison{Label: "none", Method: "no data"})
	text := render(t, DiffFormats[".md"], d)
	testkit.Contains(t, text,
		"### ❌ It regressed. full: the method",
		`| GET /a\|b amplif. | 1× | 2× |`,
		"| verdict | recovered | recovered | | | | ok |",
		"none: no data > A note. > Another &lt;note&gt;.",
	)
	checkLacks(t, text, "\x1b")
}
