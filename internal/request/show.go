package request

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/request/check"
	"stampede/internal/request/template"
	"stampede/internal/secret"
)

// Shown is a request as a terminal may show it: with its credentials masked, and nothing else.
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
		inBodies := map[string][]string{}
		for i := range s.requests {
			r := &s.requests[i]
			shown := Shown{Name: r.Name, Share: 1 / float64(len(s.requests)), Method: r.Method, URL: r.site.shown + maskCredentials(r.location.target)}
			if s.weighted != nil {
				shown.Share = float64(max(1, r.Weight)) / float64(s.total)
			}
			for _, field := range r.fields(r.site) {
				if repeatsURL := field.Is("Host") && field.Value == r.url.Host; !repeatsURL {
					shown.Details = append(shown.Details, field.Name+": "+showHeader(field))
				}
			}
			if r.Body != "" {
				shown.Details = append(shown.Details, fmt.Sprintf("body: %s (%s)", showBody(r.Body), human.Plural(len(r.Body), "byte")))
			}
			for _, check := range r.Checks {
				shown.Details = append(shown.Details, "check: "+strings.Replace(check.String(), secret.Masked, s.checkValue(&check), 1))
			}
			if names := r.unfilled(inBodies); len(names) > 0 {
				shown.Details = append(shown.Details, "not filled in, but sent as text: "+strings.Join(names, " "))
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

// unfilled returns the names in braces that r sends as they are, which would otherwise pass for templates.
// inBodies remembers those of each body, since many requests may share a large one.
func (r *compiled) unfilled(inBodies map[string][]string) []string {
	var texts []string
	if !r.Literal {
		if _, known := inBodies[r.Body]; !known {
			inBodies[r.Body] = placeholdersIn(r.Body)
		}
		texts = append(append(texts, r.location.target), inBodies[r.Body]...)
	}
	for _, field := range r.Header {
		if !field.Literal {
			texts = append(texts, field.Value)
		}
	}
	names := placeholdersIn(strings.Join(texts, "\x00"))
	if len(names) > mostUnfilled {
		names[mostUnfilled] = "..."
	}
	return names
}

const mostUnfilled = 10

// placeholdersIn returns the different names in braces that text sends as they are, up to one more than are shown.
func placeholdersIn(text string) []string {
	var names []string
	for _, name := range template.Unfilled(text) {
		if len(names) <= mostUnfilled && !slices.Contains(names, name) && isPlaceholder(name) {
			names = append(names, name)
		}
	}
	return names
}

// isPlaceholder reports whether value only names something. Masking it would hide that no credential is sent.
func isPlaceholder(value string) bool {
	if template.IsOne(value) && !strings.Contains(value, "choice") {
		return true
	}
	name := strings.Trim(value, "{ }")
	couldBeSecret := secret.LooksRandom(name) || secret.Mask(name) != name || digitInWord.MatchString(name)
	return template.IsPlaceholder(value) && !couldBeSecret
}

// digitInWord matches what passwords have, and names hardly ever.
var digitInWord = regexp.MustCompile(`\d[a-z]`)

func maskUnlessPlaceholder(value string, _ bool) string {
	if isPlaceholder(value) {
		return value
	}
	return secret.Masked
}

func showHeader(field Field) string {
	masked := secret.MaskHeader(field.Name, field.Value)
	if shown, ok := strings.CutSuffix(masked, secret.Masked); ok && isPlaceholder(strings.TrimPrefix(field.Value, shown)) {
		return field.Value
	}
	return masked
}

func maskCredentials(target string) string {
	path, query, hasQuery := strings.Cut(target, "?")
	path = secret.ReplaceInPath(path, maskUnlessPlaceholder)
	if !hasQuery {
		return path
	}
	items := strings.Split(query, "&")
	for i, item := range items {
		if name, value := QueryItem(item); !strings.Contains(value, "{{") && secret.MayBeCredential(name, value) {
			items[i] = strings.TrimSuffix(item, value) + secret.Masked
		}
	}
	return path + "?" + secret.Replace(strings.Join(items, "&"), maskUnlessPlaceholder)
}

func showBody(body string) string {
	const mostShown = 200
	// More is masked than shown, so that the cut cannot leave half a secret behind.
	start := body[:min(len(body), 100*mostShown)]
	if strings.ContainsRune(start, 0) {
		return "not text"
	}
	masked := secret.Replace(start, maskUnlessPlaceholder)
	if runes := []rune(masked); len(runes) > mostShown || len(start) < len(body) {
		return string(runes[:min(len(runes), mostShown)]) + " ..."
	}
	return masked
}

// checkValue is the value that a check expects, with its credentials masked.
func (s *Set) checkValue(c *check.Check) string {
	name, value := c.Expects()
	if secret.IsCredential(name, value) {
		return secret.Masked
	}
	for variable, content := range s.Variables {
		if secret.MayBeCredential(variable, content) {
			value = strings.ReplaceAll(value, content, secret.Masked)
		}
	}
	return secret.Mask(value)
}
