package request

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"stampede/internal/human"
)

// Shown is a request with its secrets masked.
type Shown struct {
	Name    string
	Share   float64 // of the calls
	Method  string
	URL     string
	Details []string // its headers, its body and its checks
}

// All yields each request as it may be shown.
func (s *Set) All() iter.Seq[Shown] {
	return func(yield func(Shown) bool) {
		for i := range s.requests {
			r := &s.requests[i]
			shown := Shown{Name: r.Name, Share: 1 / float64(len(s.requests)), Method: r.Method, URL: r.shown()}
			if s.weighted != nil {
				shown.Share = float64(max(1, r.Weight)) / float64(s.total)
			}
			for _, field := range r.fields(r.site)[1:] {
				shown.Details = append(shown.Details, field.Name+": "+Masked)
			}
			if r.Body != "" {
				shown.Details = append(shown.Details, fmt.Sprintf("body: %s (%s)", Masked, human.Plural(len(r.Body), "byte")))
			}
			for _, check := range r.Checks {
				shown.Details = append(shown.Details, "check: "+check.String())
			}
			if !yield(shown) {
				return
			}
		}
	}
}

// String says in a line what the requests are and where they go.
func (s *Set) String() string {
	if first := &s.requests[0]; len(s.requests) == 1 {
		return first.Method + " " + first.shown()
	}
	const most = 5
	var sites []string
	for i := 0; i < len(s.requests) && len(sites) < min(most, len(s.Origins)); i++ {
		if shown := s.requests[i].site.shown; !slices.Contains(sites, shown) {
			sites = append(sites, shown)
		}
	}
	if len(s.Origins) > most {
		sites = append(sites, human.Plural(len(s.Origins)-most, "other"))
	}
	return human.Plural(len(s.requests), "request") + " to " + human.List(sites)
}

// MaskText masks the text of a URL that may hold templates.
func MaskText(text string) string {
	text, _, _ = strings.Cut(text, "#")
	address, _, _ := strings.Cut(text, "?")
	scheme := len(hasScheme.FindString(address))
	authority, _, _ := strings.Cut(address[scheme:], "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		text = text[:scheme] + Masked + text[scheme+at:]
	}
	return maskTarget(text)
}
