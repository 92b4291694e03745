package audit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/human"
	"stampede/internal/report"
	"stampede/internal/report/term"
)

// Formats are the files that an audit can be saved as.
var Formats = report.Formats[*Report]{".json": report.WriteJSON[*Report]}

const couldNotTell = "could not tell"

// WriteTerminal writes what a client was seen to do.
func WriteTerminal(out io.Writer, r *Report) error {
	var p term.Page
	writeWaits(&p, r)
	report.Fields(&p, facts(r))
	p.Line("")
	bullets := slices.Concat(r.Findings, doubtSentences(r))
	for _, text := range bullets {
		p.Field("•", 2, text)
	}
	if len(bullets) > 0 {
		p.Line("")
	}
	report.ThresholdLines(&p, r.Thresholds, "")
	writePolicy(&p, r)
	return p.Print(out)
}

func writeWaits(p *term.Page, r *Report) {
	const mostRows = 10
	if len(r.Waits) == 0 {
		return
	}
	t := report.Table{{"retry of " + r.Timed, "shortest wait", "median", "longest"}}
	for i, wait := range r.Waits[:min(mostRows, len(r.Waits))] {
		t = append(t, []string{strconv.Itoa(i + 1), human.MS(wait.MinMS), human.MS(wait.MedianMS), human.MS(wait.MaxMS)})
	}
	p.Table(0, t)
	open := r.Open(AboutAttempts)
	if open != nil && open.Cause == WatchEnded && slices.Contains(r.PolicyGaps, GapWaits) {
		p.Text("The table leaves out any wait that was not over when audit stopped watching.", term.Faint)
	}
	p.Line("")
}

func facts(r *Report) report.Facts {
	list := func(names []string) string { return strings.Join(slices.Sorted(slices.Values(names)), ", ") }
	var f report.Facts
	f.Add(true, "attempts", "%s", describeAttempts(r))
	noRetries := "none seen"
	if r.RetryAfter != nil {
		noRetries = "none seen without a Retry-After"
	}
	f.Add(true, "retries", "%s", cmp.Or(list(r.Retried), noRetries))
	f.Add(len(r.NotRetried) > 0, "gives up on", "%s", list(r.NotRetried))
	f.Add(len(r.Untold()) > 0, couldNotTell, "%s", list(r.Untold()))
	f.Add(r.TimeoutMS != nil, "timeout",
		"with no response, it retries %s after the attempt began", human.Or(r.TimeoutMS, human.MS))
	f.Add(r.HedgeMS != nil, "hedging", "sends a second attempt %s after a slow one began", human.Or(r.HedgeMS, human.MS))
	f.Add(true, "Retry-After", "%s", describeObedience(r))
	for _, text := range describeHints(r.Hints) {
		f.Add(true, "", "%s", text)
	}
	f.Add(true, "POST", "%s", describePOST(r))
	return f
}

func describeAttempts(r *Report) string {
	text := strconv.Itoa(r.TimedMost)
	if r.TimedFewest < r.TimedMost {
		text = fmt.Sprintf("%d to %d", r.TimedFewest, r.TimedMost)
	}
	if r.Attempts > r.TimedMost {
		text = fmt.Sprintf("%s after %s, and %d after %s", text, cmp.Or(r.Timed, "503"), r.Attempts, r.MostAfter)
	}
	if r.Open(AboutAttempts) != nil {
		text = "saw " + text + "; " + couldNotTell + " whether it can make more"
	} else if r.TimeoutUnseen {
		text += ", " + TimeoutLeftOut
	}
	return text
}

func describeObedience(r *Report) string {
	switch {
	case r.Open(AboutRetryAfter) != nil:
		return couldNotTell
	case r.RetryAfter == nil:
		return "does not apply, since it retries neither 503 nor 429"
	}
	return map[Obedience]string{
		Exact:  "obeyed exactly",
		Adds:   "obeyed, and it adds a wait of its own",
		Obeys:  "obeyed",
		Partly: "obeyed in part",
		Ignore: "ignored",
	}[*r.RetryAfter]
}

var hintCases = map[HintCase]string{
	LaterHint: " to a retry",
	DatedHint: " with a date",
	POSTHint:  " to a POST",
}

func describeHints(hints []Hint) []string {
	texts := make([]string, len(hints))
	for i, h := range hints {
		reaction := "gave up"
		if h.WaitMS != nil {
			reaction = "retried after " + human.MS(*h.WaitMS)
		}
		seconds := human.Short(h.HintMS / 1000)
		texts[i] = fmt.Sprintf("when a %d%s said to wait %ss, it %s", h.Status, hintCases[h.Case], seconds, reaction)
	}
	return texts
}

func describePOST(r *Report) string {
	var how string
	switch {
	case r.RetriesPOST == nil:
		return couldNotTell
	case !*r.RetriesPOST:
		return "not retried, and not hedged"
	case r.ResentStep != "":
		how = "the earlier " + r.ResentStep + " is sent again"
	case r.HedgesPOST:
		how = "hedged"
	default:
		how = "retried, for example after " + r.POSTAfter
	}
	key := string(*r.IdempotencyKey)
	if r.KeyShared && *r.IdempotencyKey == KeyKept {
		key += ", but shared between runs"
	}
	return how + "; idempotency key: " + key
}

var openQuestions = map[Question]string{
	AboutAttempts:   "the most attempts that it makes",
	AboutJitter:     "whether it has jitter",
	AboutSync:       "how closely its copies retry together (sync)",
	AboutRetryAfter: "whether it obeys Retry-After",
	AboutPOST:       "whether it ever repeats a POST unsafely",
}

// doubtSentences returns a sentence for each cause, which names every question that it left open.
func doubtSentences(r *Report) []string {
	var texts []string
	for i, first := range r.Doubts {
		sameCause := func(d Doubt) bool { return d.Cause == first.Cause }
		if slices.IndexFunc(r.Doubts, sameCause) < i {
			continue
		}
		var questions, failures []string
		for _, d := range r.Doubts {
			switch {
			case !sameCause(d):
			case d.About == AboutRetrying:
				failures = append(failures, d.Failure)
			default:
				questions = append(questions, openQuestions[d.About])
			}
		}
		if len(failures) > 0 {
			slices.Sort(failures)
			questions = append(questions, "whether it retries after "+human.List(failures))
		}
		texts = append(texts, "Could not tell "+strings.Join(questions, ", or ")+": "+first.Explanation+".")
	}
	return texts
}

var policyGaps = map[Gap]string{
	GapWaits:      "its waits",
	GapAttempts:   "the number of attempts",
	GapRetrying:   "what is retried",
	GapRetryAfter: "Retry-After",
	GapHedging:    "hedging",
	GapPOST:       "when a POST is retried",
}

func writePolicy(p *term.Page, r *Report) {
	if r.Attempts == 1 && len(r.Untold()) > 0 {
		p.Text("There is no policy to suggest: no retry was seen, but audit could not rule one out.", term.Unstyled)
		return
	}
	heading := "The nearest policy, for stampede run or compare:"
	if len(r.PolicyGaps) > 0 {
		gaps := make([]string, len(r.PolicyGaps))
		for i, gap := range r.PolicyGaps {
			gaps[i] = policyGaps[gap]
		}
		heading = "The nearest policy is only a rough guide. Do not rely on it for " + human.List(gaps) + ":"
	}
	p.Text(heading, term.Unstyled)
	p.Line(term.Bold("--retry " + r.Policy))
	if len(r.Alike) > 1 {
		alike := "The presets " + human.List(r.Alike) + " have the same waits, and retry the same failures"
		p.Text(alike+", so audit could not tell them apart.", term.Unstyled)
	} else if len(r.Alike) == 1 && !strings.HasPrefix(r.Policy, r.Alike[0]+":") {
		p.Text("The preset "+r.Alike[0]+" has the same waits, and retries the same failures.", term.Unstyled)
	}
}
