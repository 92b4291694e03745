package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/audit"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/term"
)

// AuditFormats are the files that an audit can be saved as.
var AuditFormats = Formats[*audit.Report]{".json": func(out io.Writer, r *audit.Report) error { return result.WriteJSON(out, r) }}

// Audit writes what a client was seen to do.
func Audit(out io.Writer, r *audit.Report) error {
	const mostRows = 10
	var p term.Page
	if len(r.Waits) > 0 {
		t := table{{"retry", "shortest wait", "median", "longest"}}
		for i, wait := range r.Waits[:min(mostRows, len(r.Waits))] {
			t = append(t, []string{strconv.Itoa(i + 1), human.MS(wait.MinMS), human.MS(wait.MedianMS), human.MS(wait.MaxMS)})
		}
		p.Table(0, t)
		p.Line("")
	}
	list := func(names []string) string {
		return cmp.Or(strings.Join(slices.Sorted(slices.Values(names)), ", "), "nothing")
	}
	var f facts
	f.add(r.GaveUp, "attempts", "%d", r.Attempts)
	f.add(!r.GaveUp, "attempts", "%d or more; it had not given up", r.Attempts)
	f.add(true, "retries", "%s", list(r.Retried))
	f.add(true, "gives up on", "%s", list(r.NotRetried))
	f.add(r.TimeoutMS != nil, "timeout", "tries again %s after a silent attempt began", human.Or(r.TimeoutMS, human.MS))
	f.add(true, "Retry-After", "%s", map[string]string{"": "not seen", "add": "obeyed, with a wait of its own on top", "exact": "obeyed exactly", "ignore": "ignored"}[*cmp.Or(r.RetryAfter, new(""))])
	f.add(r.RetriesPOST == nil, "POST", "not seen; have the program use $STAMPEDE_METHOD or {method}, or always POST")
	f.add(r.RetriesPOST != nil && !*r.RetriesPOST, "POST", "not retried")
	f.add(r.IdempotencyKey != nil, "POST", "retried; idempotency key: %s", *cmp.Or(r.IdempotencyKey, new("")))
	fields(&p, f)
	p.Line("")
	for _, finding := range r.Findings {
		p.Field("•", 2, finding)
	}
	p.Line("")
	thresholdLines(&p, r.Thresholds, "")
	p.Line("The nearest policy, for stampede run or compare:")
	p.Line(term.Bold("--retry " + r.Policy))
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}
