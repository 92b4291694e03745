package preview

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"stampede/internal/human"
	"stampede/internal/report"
	"stampede/internal/report/term"
	"stampede/internal/retry"
	"stampede/internal/workers"
)

const (
	maxBodyShown = 2000 // characters
	// More of a body is masked than is shown, so that the cut cannot leave half a secret behind.
	maxBodyMasked = 16 * maxBodyShown

	// responsePrefix starts each line of a response, as in curl -v.
	responsePrefix = "  < "
)

// Attempt writes what --once shows of one attempt and its response, with credentials masked.
func Attempt(out io.Writer, trace workers.Trace) {
	var page term.Page
	event := trace.Event
	style := term.Bad
	if event.Fate == retry.Succeeded {
		style = term.Good
	}
	outcome := trace.Response.Outcome
	status := strings.TrimSpace(outcome.String() + " " + http.StatusText(int(outcome)))
	heading := term.Bold(fmt.Sprintf("attempt %d", event.Attempt))
	page.Line(heading + "  " + style(status) + " after " + human.Duration(event.Done-event.Began))

	for _, fact := range attemptFacts(trace) {
		page.Field("  "+term.Faint(fact.Label), len("  failed check  "), fact.Text)
	}
	addHeader(&page, trace)
	addBody(&page, trace)
	switch {
	case event.Fate == retry.Retrying:
		page.Line(term.Warm("  retrying in " + human.Duration(event.Wait)))
	case event.Fate.Failed():
		page.Line(style("  " + givingUp(event.Fate)))
	}
	page.Line("")
	_ = write(out, &page) // the summary that follows reports a closed output
}

func attemptFacts(trace workers.Trace) report.Facts {
	event := trace.Event
	var facts report.Facts
	facts.Add(event.Connect > 0, "connect", "%s", human.Duration(event.Connect))
	facts.Add(event.Handshake > 0, "TLS", "%s", human.Duration(event.Handshake))
	facts.Add(event.Redirects > 0, "redirects", "%d", event.Redirects)
	facts.Add(event.FirstByte > 0, "first byte", "%s", human.Duration(event.FirstByte))
	facts.Add(event.FirstByte > 0, "body", "%s", human.Plural(trace.Response.BodyBytes, "byte"))
	facts.Add(trace.Response.Err != nil, "error", "%v", trace.Response.Err)
	facts.Add(event.FailedCheck != "", "failed check", "%s", event.FailedCheck)
	return facts
}

// reasonsToGiveUp explains the names by which results count the calls that failed.
var reasonsToGiveUp = map[retry.Fate]string{
	retry.NotRetryable: "the policy does not retry this",
	retry.FailedCheck:  "the response failed a check",
	retry.OutOfRetries: "the policy allows no more attempts",
	retry.UnsafeWrite:  "a retry could perform this write twice",
	retry.HintTooLong:  "the server asked for too long a wait",
	retry.PastDeadline: "there is no time left for a retry",
	retry.BreakerOpen:  "the client's breaker is open",
	retry.BudgetSpent:  "the client's retry budget is used up",
	retry.AfterHeaders: "the library does not retry after the headers",
}

func givingUp(fate retry.Fate) string {
	text := "giving up: " + fate.String()
	if reason, ok := reasonsToGiveUp[fate]; ok {
		text += " (" + reason + ")"
	}
	return text
}

func addHeader(page *term.Page, trace workers.Trace) {
	for line := range strings.Lines(string(trace.Response.Header)) {
		name, value, _ := strings.Cut(line, ":")
		masked := trace.Redactor.MaskKnown(name) + ": " + trace.Redactor.Header(name, strings.TrimSpace(value))
		page.Field(responsePrefix, len(responsePrefix), masked)
	}
}

func addBody(page *term.Page, trace workers.Trace) {
	text := string(trace.Body[:min(len(trace.Body), maxBodyMasked)])
	if isBinary(text) {
		page.Line(responsePrefix + "(a body that is not text)")
		return
	}
	masked := trace.Redactor.Text(text)
	if characters := []rune(masked); len(characters) > maxBodyShown {
		masked = string(characters[:maxBodyShown]) + " ..."
	}
	for line := range strings.Lines(strings.ToValidUTF8(masked, "\ufffd")) {
		page.Field(responsePrefix, len(responsePrefix), line)
	}
}

// isBinary reports whether the start of a body is not text. It forgives one stretch
// of invalid UTF-8, and any in the last bytes, where a character may have been cut in two.
func isBinary(text string) bool {
	if strings.ContainsRune(text, 0) {
		return true
	}
	withoutEnd := text[:max(0, len(text)-utf8.UTFMax)]
	invalidStretches := strings.Count(strings.ToValidUTF8(text, "\x00"), "\x00")
	return !utf8.ValidString(withoutEnd) && invalidStretches > 1
}
