package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

var comparisonForms = []form{
	{`Not every policy ran to its end, so these figures name no winner`, func(r *reading, _ []string) {
		r.require(slices.ContainsFunc(r.file.Runs, func(run *result.Run) bool { return run.Partial }), "a run is partial")
	}},
	{`No call succeeded under any policy`, func(r *reading, _ []string) {
		r.quotes("0%", "success", r.table.labels...)
		r.best = r.table.labels
		r.said["all failed"] = true
	}},
	{`(The policies tie|There is no clear winner): ` +
		`(.+) of calls succeeded, at (.+) attempts a call`, func(r *reading, p []string) {
		r.best = r.table.labels
		r.said[p[0]] = true
		r.quotes(p[1], "success", r.best...)
		r.quotes(p[2], "amplif.", r.best...)
	}},
	{`(.+) (did best|came out ahead): (.+)`, func(r *reading, p []string) {
		r.best = r.labels(p[0])
		r.said[p[1]] = true
		r.read(p[2], leadForms)
	}},
	{`Under ([^,]+) it (.+)`, func(r *reading, p []string) {
		r.verdict(p[1], r.label(p[0]))
		r.quotes("recovered", "verdict", r.best...)
		r.beat(r.label(p[0]), "verdict")
	}},
	{`Success was the same, at (\S+)`, func(r *reading, p []string) {
		r.quotes(p[0], "success", append([]string{r.loser}, r.best...)...)
	}},
	{`Success was (.+), against (\S+)`, func(r *reading, p []string) {
		r.quotes(p[0], "success", r.best...)
		r.quotes(p[1], "success", r.loser)
	}},
	{`(.+) also beat (.+) on (.+) \((.+) against (\S+)\)`, func(r *reading, p []string) {
		testkit.Equal(r, "winners", r.labels(p[0]), r.best)
		leadOn(columnsByName[p[2]])(r, []string{p[3], p[4], p[1]})
	}},
	{`Under (.+?), (` + remarkStart + `.*)`, readRemarks},
	{`(?:But )?(.+?)(, where most calls failed,)? did better than (.+?) on (.+)`, readTradeOff},
	{`The policies made from (.+) calls`, func(r *reading, p []string) { r.quotes(p[0], "calls", r.table.labels...) }},
	{`No policy retried a call`, func(r *reading, _ []string) { r.quotes("0", "peak", r.table.labels...) }},
	{`Fixed delay is fine here`, func(r *reading, _ []string) {
		r.require(slices.ContainsFunc(r.best, r.isFineWithFixedDelay), "fixed delay is fine")
	}},
}

const against = `, against (\S+) for (.+)`

var leadForms = []form{
	{`the server repeated (.+) of the writes` + against, leadOn("written twice")},
	{`(.+) of calls succeeded` + against, leadOn("success")},
	{`a call took (.+) attempts on average` + against, leadOn("amplif.")},
	{`p99 was (.+)` + against, leadOn("p99")},
	{`the service (.+)`, func(r *reading, p []string) { r.verdict(p[0], r.best...) }},
}

var columnsByName = map[string]string{
	"writes done twice": "written twice", "the verdict": "verdict", "success": "success", "attempts a call": "amplif.",
	"p99": "p99", "p50": "p50", "peak retries": "peak", "recovery": "recovery",
	"goodput": "goodput", "spend": "spend", "time to finish": "took",
}

// leadOn checks the winners' figure, the loser's figure and the loser.
func leadOn(heading string) func(*reading, []string) {
	return func(r *reading, p []string) {
		r.quotes(p[0], heading, r.best...)
		r.quotes(p[1], heading, r.label(p[2]))
		r.beat(r.label(p[2]), heading)
	}
}

func (r *reading) beat(loser, heading string) {
	for _, winner := range r.best {
		r.require(r.table.ahead(winner, loser, heading) > 0, winner, "beat", loser, "on", heading)
	}
	r.loser = cmp.Or(r.loser, loser)
}

func readTradeOff(r *reading, p []string) {
	rival, winner := r.label(p[0]), r.label(p[2])
	r.require(slices.Contains(r.best, winner), winner, "is among the best")
	r.require(!r.said["The policies tie"], "a tie has no differences")
	r.require(p[1] == "" || r.table.number(rival, "success") <= 50, "most calls of", rival, "failed")
	for _, item := range regexp.MustCompile(`\)(?:, | and )`).Split(p[3], -1) {
		r.read(item, []form{{`(.+) \((\S+) against ([^ )]+?)(?:, which could be chance)?\)?`, func(_ *reading, q []string) {
			heading := columnsByName[q[0]]
			r.quotes(q[1], heading, rival)
			r.quotes(q[2], heading, winner)
			r.require(r.table.ahead(rival, winner, heading) > 0, rival, "did better on", heading)
			r.said[heading] = true
		}}})
	}
}

const remarkStart = `(?:attempts have|retries came|the server|most failed|no call|stampede itself)`

var fatesByWords = map[string]string{
	"met an error that it does not retry": "not-retryable", "did not pass a check": "failed-check",
	"ran out of retries": "out-of-retries", "were writes that it does not retry": "unsafe-write",
	"got a Retry-After that was too long": "retry-after-too-long", "ran out of time": "deadline",
	"were stopped by the breaker": "breaker-open", "found the retry budget spent": "budget-spent",
	"broke too late for its library to retry": "after-headers",
}

func readRemarks(r *reading, p []string) {
	labels := r.labels(p[0])
	ofEach := func(holds func(run *result.Run, parts []string) bool) func(*reading, []string) {
		return func(_ *reading, parts []string) {
			for _, label := range labels {
				r.require(holds(r.run(label), parts), "under", label, p[1])
			}
		}
	}
	isMost := func(run *result.Run, count int64) bool { return 2*count > run.Calls.Scheduled-run.Calls.Succeeded }
	forms := []form{
		{`retries ` + inStepPattern, func(_ *reading, q []string) { r.inStep(q[0], q[1], labels...) }},
		{`the server repeated (.+) of the writes`, func(_ *reading, q []string) { r.wroteTwice(q[0], labels...) }},
		{`the server got (.+) of the retries before their Retry-After`, func(_ *reading, q []string) {
			r.quotes(q[0], "too early", labels...)
			for _, label := range labels {
				r.said[label+" early"] = true
			}
		}},
		{`attempts have no limit`, ofEach(func(run *result.Run, _ []string) bool {
			r.said[run.Label+" unlimited"] = true
			return r.isUnlimited(run.Label)
		})},
		{`no call was retried`, ofEach(func(run *result.Run, _ []string) bool { return run.Attempts.Retries == 0 })},
		{`stampede itself did not deliver the load as asked`, ofEach(func(run *result.Run, _ []string) bool {
			return run.HasShortfall()
		})},
		{`most failed calls were dropped by stampede`, ofEach(func(run *result.Run, _ []string) bool {
			return isMost(run, run.Calls.Dropped)
		})},
		{`most failed calls ran out of retries during the fault`, ofEach(func(run *result.Run, _ []string) bool {
			return isMost(run, run.Calls.GaveUp["out-of-retries"]) && isMost(run, failedDuringFaults(run))
		})},
		{`most failed calls (.+)`, ofEach(func(run *result.Run, q []string) bool {
			return isMost(run, run.Calls.GaveUp[fatesByWords[q[0]]])
		})},
	}
	for _, clause := range listSeparator.Split(p[1], -1) {
		r.read(clause, forms)
	}
}

func failedDuringFaults(run *result.Run) (failed int64) {
	for i, cell := range run.Traffic.Cells {
		at := float64(i) * result.MS(run.Traffic.Step)
		if slices.ContainsFunc(run.FaultWindows, func(w result.Span) bool { return w.FromMS <= at && at < w.ToMS }) {
			failed += cell.Failed
		}
	}
	return failed
}

func (r *reading) isUnlimited(label string) bool {
	return strings.Contains(r.run(label).Policy, "retries=unlimited")
}

// gaveUp lists the columns in which any policy did plainly better than this one.
func (r *reading) gaveUp(label string) []string {
	var headings []string
	for heading := range plainGaps {
		isBetter := func(rival string) bool { return r.table.isPlainlyBetter(rival, label, heading) }
		if slices.ContainsFunc(r.table.labels, isBetter) {
			headings = append(headings, heading)
		}
	}
	return headings
}

func (r *reading) isFineWithFixedDelay(label string) bool {
	run := r.run(label)
	tested := strings.HasPrefix(run.Policy, "fixed:") && run.Attempts.Retries > 0
	harmless := !r.isInStep(label) && !r.isUnlimited(label) && run.Server.WritesTwice == 0 && run.Server.EarlyRetries == 0
	return tested && harmless && r.table.cell(label, "success") == "100%" && len(r.gaveUp(label)) == 0
}

func (r *reading) checkComparisonOmitsNothing() {
	if r.said["did best"] || r.said["came out ahead"] {
		r.require(r.loser != "", "the winners are set against a loser")
	}
	for _, winner := range r.best {
		r.require(!r.run(winner).Partial, winner, "ran to its end")
		r.checkHarmIsNamed(winner)
		testkit.Equal(r, winner+" is said to be unlimited", r.said[winner+" unlimited"], r.isUnlimited(winner))
		testkit.Equal(r, winner+" is said to be early", r.said[winner+" early"], r.run(winner).Server.EarlyRetries > 0)
		for _, rival := range r.table.labels {
			r.require(!r.said["did best"] || !r.isUnlimited(winner) || r.isUnlimited(rival), "unlimited retries get no praise")
			if r.said["The policies tie"] && r.isInStep(winner) {
				r.require(r.said[rival+" in step"], "in a tie, all or none are in step")
			}
		}
		for _, heading := range r.gaveUp(winner) {
			named := r.said[heading] || heading == "p50" && r.said["p99"]
			r.require(named || r.said["all failed"], winner, "is said to be worse on", heading)
		}
	}
}
