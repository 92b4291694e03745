package report

import (
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestMarkdownShowsTheFigures(t *testing.T) {
	run := sampleRun("full")
	addRequests(run, "GET /a", "GET /b")
	run.Thresholds = []result.Judgement{{Threshold: "p99<100ms", Figure: "500ms", Standing: result.Failed}}
	testkit.Contains(t, render(t, writeMarkdown, fileOf(run, emptyRun("idle"))),
		"### Load test **This is the finding.**",
		"| ❌ failed | full | p99&lt;100ms | 500ms |",
		"| policy | success | attempts | amplif. | peak | sync | p50 | p99 | slept | |:--|--:|--:|--:|--:|--:|--:|--:|--:|",
		"| full | 90.0% | 25 | 1.25× | 1 | - | 20.0ms | 500ms | 2.30s |",
		"| idle | - | 0 | - | 0 | - | - | - | 0s |",
		"- calls: 20 in 2.40s: 18 succeeded, 2 failed",
		"| GET /b | 5 | 60.0% | 2.00× | 500ms | 500ms | 500ms |",
		"stampede run http://api.test/ </details>",
	)
}

func TestMarkdownEscapesWhatGitHubWouldInterpret(t *testing.T) {
	for text, want := range map[string]string{
		"plain text, 5% (or so)": "plain text, 5% (or so)",
		"*a* _b_ `c` ~d~ \\":     "\\*a\\* \\_b\\_ \\`c\\` \\~d\\~ \\\\",
		"![a](b) | c":            `\!\[a\](b) \| c`,
		"@team #12 $x$":          `\@team \#12 \$x\$`,
		"- item - more":          `\- item - more`,
		"http://a www.b.test":    `http\://a www\.b.test`,
		":white_check_mark:":     `\:white\_check\_mark:`,
		"<b>&amp;":               "&lt;b&gt;&amp;amp;",
	} {
		testkit.Equal(t, text, escapeMarkdown(text), want)
	}
}
