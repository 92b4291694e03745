package main

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

// reading checks a finding as text, with none of the code that wrote it.
type reading struct {
	*testing.T
	file     *result.File
	terminal string
	table    printedTable

	best  []string        // the winners, or every policy if there are none
	loser string          // the first that the winners are set against
	said  map[string]bool // what the text has mentioned: a column, or a policy and a remark
}

// form is one shape of text, and the check of what its groups caught.
type form struct {
	pattern string
	check   func(r *reading, parts []string)
}

// read checks text by the first form that fits the whole of it.
func (r *reading) read(text string, forms []form) {
	for _, f := range forms {
		if parts := regexp.MustCompile("^" + f.pattern + "$").FindStringSubmatch(text); parts != nil {
			f.check(r, parts[1:])
			return
		}
	}
	r.Errorf("cannot read %q", text)
}

func (r *reading) readBack() {
	forms, checkOmissions := comparisonForms, r.checkComparisonOmitsNothing
	if len(r.file.Runs) == 1 {
		forms, checkOmissions = oneRunForms, r.checkOneRunOmitsNothing
	}
	for sentence := range strings.SplitSeq(strings.TrimSuffix(r.file.Finding, "."), ". ") {
		r.read(sentence, forms)
	}
	checkOmissions()
}

func (r *reading) require(holds bool, what ...any) {
	r.Helper()
	if !holds {
		r.Error(append([]any{"not so:"}, what...)...)
	}
}

func (r *reading) run(label string) *result.Run {
	at := slices.IndexFunc(r.file.Runs, func(run *result.Run) bool { return run.Label == label })
	if at < 0 {
		r.Fatalf("there is no policy %q", label)
	}
	return r.file.Runs[at]
}

var listSeparator = regexp.MustCompile(`, | and `)

func (r *reading) labels(list string) []string {
	if list == "every policy" {
		return r.table.labels
	}
	var labels []string
	for _, item := range listSeparator.Split(list, -1) {
		r.require(item != "none", "none is in quotes, or it reads as nobody")
		labels = append(labels, r.run(strings.Trim(item, `"`)).Label)
	}
	return labels
}

func (r *reading) label(text string) string { return r.labels(text)[0] }

// quotes checks that text is what the table has for some policies.
func (r *reading) quotes(text, heading string, labels ...string) {
	r.Helper()
	testkit.Equal(r, heading+" of "+strings.Join(labels, ", "), text, r.table.span(labels, heading))
}

func (r *reading) counts(text string, want int64) {
	r.Helper()
	testkit.Equal(r, "count", strings.ReplaceAll(text, ",", ""), strconv.FormatInt(want, 10))
}

// verdict checks words that follow "the service".
func (r *reading) verdict(text string, labels ...string) {
	is := func(verdict string) { r.quotes(verdict, "verdict", labels...) }
	unrecovered := func(verdict string) func(*reading, []string) {
		return func(_ *reading, p []string) {
			is(verdict)
			testkit.Equal(r, "time watched", ">"+p[0], r.table.cell(labels[0], "recovery"))
		}
	}
	recovered := func(after string) {
		is("recovered")
		r.quotes(after, "recovery", labels...)
	}
	r.read(text, []form{
		{`was healthy once the fault had ended`, func(*reading, []string) { recovered("0s") }},
		{`recovered (.+) after the fault`, func(_ *reading, p []string) { recovered(p[0]) }},
		{`had not yet recovered (\S+) after the fault`, unrecovered("draining")},
		{`collapsed, and did not recover for at least (\S+) after the fault`, unrecovered("metastable")},
		{`was unhealthy before the fault began`, func(*reading, []string) { is("overloaded") }},
		{`could not be judged in the \S+ after the fault`, func(*reading, []string) {
			testkit.Equal(r, "verdict", r.table.cell(labels[0], "verdict"), "inconclusive")
			testkit.Contains(r, r.terminal, "inconclusive: the service "+text)
		}},
	})
}

const inStepPattern = `came back ((?:at least )?partly )?in step \(sync ([^)]+)\)`

func (r *reading) inStep(partly, sync string, labels ...string) {
	r.quotes(sync, "sync", labels...)
	least := 0.7
	if partly != "" {
		least = 0.4
	}
	for _, label := range labels {
		r.require(r.table.number(label, "sync") >= least, label, "is in step")
		r.require(partly != "partly " || r.table.number(label, "sync") <= 0.7, label, "is only partly in step")
		r.said[label+" in step"] = true
	}
}

var oneRunForms = []form{
	{`The run stopped before any call had ended`, func(r *reading, _ []string) {
		calls := r.file.Runs[0].Calls
		r.require(calls.Scheduled == calls.Cancelled, "all were cancelled")
		r.said["stopped"] = true
		r.said["cancelled"] = true
	}},
	{`The run stopped early`, func(r *reading, _ []string) { r.said["stopped"] = true }},
	{`(\S+) of (\S+) calls? succeeded(?:, at (\S+) attempts a call)?` +
		`(?:, with a p99 of (\S+)( \(failures included\))?)?`, readTotals},
	{`stampede dropped (\S+) calls?, which the latency leaves out`, func(r *reading, p []string) {
		r.counts(p[0], r.file.Runs[0].Calls.Dropped)
		r.said["dropped"] = true
	}},
	{`stampede cancelled (\S+) calls?, which the latency leaves out`, readCancelled},
	{`That leaves out (\S+) calls? cancelled by the stop`, readCancelled},
	{`Retries ` + inStepPattern, func(r *reading, p []string) { r.inStep(p[0], p[1], r.table.labels...) }},
	{`The server repeated (\S+) writes?`, func(r *reading, p []string) { r.wroteTwice(p[0], r.table.labels...) }},
	{`The service (.+)`, func(r *reading, p []string) { r.verdict(p[0], r.table.labels...) }},
	{`stampede itself did not deliver the load as asked`, func(r *reading, _ []string) {
		r.require(r.file.Runs[0].HasShortfall(), "there was a shortfall")
	}},
}

func readTotals(r *reading, p []string) {
	run := r.file.Runs[0]
	r.quotes(p[0], "success", run.Label)
	testkit.Contains(r, r.terminal, "success "+p[0])
	calls := run.Calls.Scheduled
	if r.said["stopped"] {
		calls -= run.Calls.Cancelled
	}
	r.counts(p[1], calls)
	testkit.Equal(r, "says 100%", p[0] == "100%", run.Calls.Succeeded == calls)
	testkit.Equal(r, "says 0%", p[0] == "0%", run.Calls.Succeeded == 0)
	if run.Attempts.Retries > 0 || p[2] != "" {
		r.quotes(p[2], "amplif.", run.Label)
	}
	r.quotes(cmp.Or(p[3], "-"), "p99", run.Label)
	testkit.Equal(r, "says that p99 includes failures", p[4] != "", run.Calls.Failed > 0)
}

func readCancelled(r *reading, p []string) {
	r.counts(p[0], r.file.Runs[0].Calls.Cancelled)
	r.said["cancelled"] = true
}

func (r *reading) wroteTwice(count string, labels ...string) {
	r.quotes(count, "written twice", labels...)
	for _, label := range labels {
		r.said[label+" wrote twice"] = true
	}
}

func (r *reading) checkOneRunOmitsNothing() {
	run := r.file.Runs[0]
	testkit.Equal(r, "says that it stopped early", r.said["stopped"], run.CutShort())
	testkit.Equal(r, "names dropped calls", r.said["dropped"], run.Calls.Dropped > 0)
	testkit.Equal(r, "names cancelled calls", r.said["cancelled"], run.Calls.Cancelled > 0)
	r.checkHarmIsNamed(run.Label)
}

func (r *reading) checkHarmIsNamed(label string) {
	r.require(r.said[label+" in step"] || !r.isInStep(label), label, "is said to be in step")
	r.require(r.said[label+" wrote twice"] || r.run(label).Server.WritesTwice == 0, label, "is said to write twice")
}

func (r *reading) isInStep(label string) bool { return r.table.number(label, "sync") > 0.4 }
