package preview

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"stampede/internal/config"
	"stampede/internal/human"
	"stampede/internal/report"
	"stampede/internal/report/term"
	"stampede/internal/retry"
	"stampede/internal/workers"
)

const (
	mostRequestsShown = 20
	mostBodyShown     = 2000
)

// Requests writes what a scenario would send, with its credentials masked.
func Requests(out io.Writer, s *config.Config) error {
	var p term.Page
	shown := 0
	for r := range s.Requests.All() {
		if shown++; shown > mostRequestsShown {
			p.Text("and "+human.Plural(s.Requests.Len()-mostRequestsShown, "more request"), term.Faint)
			break
		}
		about := ""
		if s.Requests.Len() > 1 {
			about = " (" + strings.TrimPrefix(r.Name+", "+human.Percent(r.Share), ", ") + " of calls)"
		}
		p.Line(term.Bold(human.Plain(r.Method+" "+r.URL)) + human.Plain(about))
		for _, detail := range r.Details {
			p.Field("", 2, detail)
		}
	}
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

// Attempt writes one attempt and its answer, with the credentials in that masked.
func Attempt(out io.Writer, a workers.Trace) {
	var p term.Page
	reply, ending := a.Reply, term.Bad
	if a.Event.Fate == retry.Succeeded {
		ending = term.Good
	}
	p.Line(term.Bold(fmt.Sprintf("attempt %d", a.Event.Attempt)) + "  " +
		ending(strings.TrimSpace(reply.Outcome.String()+" "+http.StatusText(int(reply.Outcome)))) + " after " + human.Duration(a.Event.Done-a.Event.Began))
	var f report.Facts
	f.Add(a.Event.Connect > 0, "connect", "%s", human.Duration(a.Event.Connect))
	f.Add(a.Event.Handshake > 0, "TLS", "%s", human.Duration(a.Event.Handshake))
	f.Add(a.Event.Redirects > 0, "redirects", "%d", a.Event.Redirects)
	f.Add(a.Event.FirstByte > 0, "first byte", "%s, of %s", human.Duration(a.Event.FirstByte), human.Plural(reply.BodyBytes, "byte"))
	f.Add(reply.Err != nil, "error", "%v", reply.Err)
	f.Add(a.Event.FailedCheck != "", "failed check", "%s", a.Event.FailedCheck)
	for _, fact := range f {
		p.Field("  "+term.Faint(fact.Label), 16, fact.Text)
	}
	for line := range strings.Lines(string(reply.Header)) {
		name, value, _ := strings.Cut(line, ":")
		p.Field("  < ", 4, a.Redactor.MaskKnown(name)+": "+a.Redactor.Header(name, strings.TrimSpace(value)))
	}
	body(&p, a)
	if a.Event.Fate == retry.Retrying {
		p.Line(term.Warm("  retrying in " + human.Duration(a.Event.Wait)))
	} else if a.Event.Fate.Failed() {
		p.Line(ending("  giving up: " + a.Event.Fate.String()))
	}
	p.Line("")
	_, _ = io.WriteString(term.Writer(out), p.String()) // the summary that follows reports a closed output
}

func body(p *term.Page, a workers.Trace) {
	// More is masked than shown, so that the cut cannot leave half a secret behind.
	text := string(a.Body[:min(len(a.Body), 16*mostBodyShown)])
	if strings.ContainsRune(text, 0) || !utf8.ValidString(text[:max(0, len(text)-utf8.UTFMax)]) && strings.Count(strings.ToValidUTF8(text, "\x00"), "\x00") > 1 {
		p.Line("  < (a body that is not text)")
		return
	}
	masked := []rune(a.Redactor.Text(text))
	if len(masked) > mostBodyShown {
		masked = append(masked[:mostBodyShown], []rune(" ...")...)
	}
	for line := range strings.Lines(string(masked)) {
		p.Field("  < ", 4, line)
	}
}
