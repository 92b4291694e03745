package report

import (
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"strings"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

// eachFormat runs a subtest for the terminal and for every format in ResultFormats.
func eachFormat(t *testing.T, test func(t *testing.T, format string, write func(io.Writer, *result.File) error)) {
	formats := maps.Clone(ResultFormats)
	formats["terminal"] = Terminal
	for format, write := range formats {
		t.Run(format, func(t *testing.T) { test(t, format, write) })
	}
}

func TestTheExtensionPicksTheFormat(t *testing.T) {
	write, err := ResultFormats.For("out/Report.CSV")
	testkit.NoError(t, err)
	testkit.Contains(t, render(t, write, fileOf(sampleRun("full"))), "policy,label,request")

	for _, path := range []string{"diff.csv", "json", "diff.md/"} {
		_, err = DiffFormats.For(path)
		testkit.ErrorContains(t, err, "must end in .json or .md")
	}
}

// awkward has a meaning in HTML, XML, Markdown, CSV, a spreadsheet and a terminal.
const awkward = "=<b x=\"'\">&amp;]]>,|[a](b)\x1b[2J\x00\r\n# end"

// awkwardFile has that text wherever a user's or a server's text can be.
func awkwardFile() *result.File {
	run := stop(sampleRun(awkward), result.StopInterrupted, awkward)
	addRequests(run, awkward, "GET /")
	run.Attempts.Examples = map[string]string{"reset": awkward}
	run.Attempts.FailedChecks = map[string]int64{awkward: 1}
	run.Warnings = []string{awkward}
	run.Thresholds = []result.Judgement{{Threshold: awkward, Figure: awkward, Reason: awkward, Standing: result.Failed}}

	file := fileOf(run, sampleRun("full"))
	file.Finding = awkward
	file.Skipped = []string{awkward}
	file.Scenario = result.Scenario{
		Name:        awkward,
		Description: awkward,
		Target:      awkward,
		Load:        awkward,
		Command:     []string{awkward},
	}
	return file
}

func TestNoFormatPassesOnControlCharacters(t *testing.T) {
	eachFormat(t, func(t *testing.T, _ string, write func(io.Writer, *result.File) error) {
		file := awkwardFile()
		checkLacks(t, render(t, write, file), "\x1b", "\x00", "\r", "\n# end")
		file.Runs = file.Runs[:1] // which the terminal lays out differently
		checkLacks(t, render(t, write, file), "\x1b", "\x00", "\r", "\n# end")
	})
}

func TestUsersTextNeverBecomesMarkup(t *testing.T) {
	const shown = "=<b x=\"'\">&amp;]]>,|[a](b)\uFFFD[2J\uFFFD"
	for _, format := range []string{".svg", ".xml"} {
		text := render(t, ResultFormats[format], awkwardFile())
		checkLacks(t, text, "<b ")
		testkit.Contains(t, xmlText(t, text), shown)
	}
	page := render(t, writeHTML, awkwardFile())
	checkLacks(t, page, "<b ")
	testkit.Contains(t, page, "<h1>=&lt;b x=&#34;&#39;&#34;&gt;&amp;amp;]]&gt;")

	// In an indented block, the command is shown as it is.
	prose, _, _ := strings.Cut(render(t, writeMarkdown, awkwardFile()), "\n    '=")
	checkLacks(t, prose, "<b ", "[a](b)", ",|")
}

// xmlText returns the text of a document, which must be well formed.
func xmlText(t *testing.T, document string) string {
	t.Helper()
	var text strings.Builder
	decoder := xml.NewDecoder(strings.NewReader(document))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		testkit.NoError(t, err)
		if data, ok := token.(xml.CharData); ok {
			text.Write(data)
			text.WriteByte(' ')
		}
	}
}

func TestNoFormatInventsFiguresWithoutData(t *testing.T) {
	eachFormat(t, func(t *testing.T, _ string, write func(io.Writer, *result.File) error) {
		for _, file := range []*result.File{fileOf(), fileOf(emptyRun("a")), fileOf(emptyRun("a"), emptyRun("b"))} {
			checkLacks(t, render(t, write, file), "NaN", "+Inf", "-Inf", "%!", "<nil>", "0% succeeded", "p99 0s")
		}
	})
}

func TestEveryFormatSaysThatAResultWasSimulated(t *testing.T) {
	eachFormat(t, func(t *testing.T, format string, write func(io.Writer, *result.File) error) {
		file := fileOf(sampleRun("full"))
		measured := render(t, write, file)
		file.Scenario.Simulated = true
		simulated := render(t, write, file)
		testkit.Contains(t, strings.ToLower(simulated), "simulated")
		if simulated == measured {
			t.Errorf("%s is the same for a simulation", format)
		}
	})
}

func TestReportsForPeopleSayThatARunIsPartial(t *testing.T) {
	file := fileOf(stop(sampleRun("full"), result.StopInterrupted, "it was interrupted"))
	for _, write := range []func(io.Writer, *result.File) error{Terminal, writeHTML, writeMarkdown} {
		testkit.Contains(t, render(t, write, file), "These figures are partial: it was interrupted.")
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestEveryFormatReportsAFailedWrite(t *testing.T) {
	eachFormat(t, func(t *testing.T, _ string, write func(io.Writer, *result.File) error) {
		testkit.ErrorContains(t, write(fullDisk{}, fileOf(sampleRun("full"))), "no space left")
	})
}
