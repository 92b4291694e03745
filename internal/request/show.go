package request

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/request/check"
	"stampede/internal/secret"
)

// Shown is a request as a terminal may show it. Only its credentials are masked, so it must not be saved.
type Shown struct {
	Name    string
	Share   float64 // the fraction of the calls that make this request
	Method  string
	URL     string
	Details []string // a line for each header, for the body and for each check
}

// All yields each request as it may be shown.
func (s *Set) All() iter.Seq[Shown] {
	return func(yield func(Shown) bool) {
		placeholders := placeholderFinder{inBodies: map[string][]string{}}
		for i := range s.requests {
			r := &s.requests[i]
			shown := Shown{
				Name:    r.Name,
				Share:   s.share(r),
				Method:  r.Method,
				URL:     r.maskedOrigin + showTarget(r.pathAndQuery),
				Details: s.details(r, placeholders.in(r)),
			}
			if !yield(shown) {
				return
			}
		}
	}
}

func (s *Set) details(r *compiled, placeholders []string) []string {
	var lines []string
	for _, field := range r.fieldsToSend(r.server) {
		repeatsURL := field.Is("Host") && field.Value == r.url.Host
		if !repeatsURL {
			lines = append(lines, field.Name+": "+showHeader(field))
		}
	}
	if r.Body != "" {
		lines = append(lines, fmt.Sprintf("body: %s (%s)", showBody(r.Body), human.Plural(len(r.Body), "byte")))
	}
	for _, c := range r.Checks {
		lines = append(lines, "check: "+strings.Replace(c.String(), secret.Masked, s.checkValue(&c), 1))
	}
	if len(placeholders) > 0 {
		lines = append(lines, "not filled in, but sent as text: "+strings.Join(placeholders, " "))
	}
	return lines
}

// String says in one line what the requests are and where they go. It masks query values too, so it may be saved.
func (s *Set) String() string {
	if len(s.requests) == 1 {
		only := &s.requests[0]
		return only.Method + " " + only.maskedURL()
	}
	servers := s.Servers()
	if len(s.Origins) > maxServers {
		servers = append(servers, human.Plural(len(s.Origins)-maxServers, "other"))
	}
	return human.Plural(len(s.requests), "request") + " to " + human.List(servers)
}

const maxServers = 5

// Servers returns the first few servers that the requests go to, masked so that they may be saved.
func (s *Set) Servers() []string {
	var servers []string
	for i := range s.requests {
		if len(servers) == min(maxServers, len(s.Origins)) {
			break
		}
		if masked := s.requests[i].maskedOrigin; !slices.Contains(servers, masked) {
			servers = append(servers, masked)
		}
	}
	return servers
}

func maskUnlessPlaceholder(value string, _ bool) string {
	if isPlaceholder(value) {
		return value
	}
	return secret.Masked
}

func showHeader(field Field) string {
	masked := secret.MaskHeader(field.Name, field.Value)
	start, endsMasked := strings.CutSuffix(masked, secret.Masked)
	if endsMasked && isPlaceholder(strings.TrimPrefix(field.Value, start)) {
		return field.Value
	}
	return masked
}

// showTarget masks the credentials in a path and query. Unlike maskTarget, it leaves the other query values.
func showTarget(target string) string {
	path, query, hasQuery := strings.Cut(target, "?")
	path = secret.ReplaceInPath(path, maskUnlessPlaceholder)
	if !hasQuery {
		return path
	}
	items := strings.Split(query, "&")
	for i, item := range items {
		name, value := QueryItem(item)
		if !strings.Contains(value, "{{") && secret.MayBeCredential(name, value) {
			items[i] = strings.TrimSuffix(item, value) + secret.Masked
		}
	}
	return path + "?" + secret.Replace(strings.Join(items, "&"), maskUnlessPlaceholder)
}

// showBody returns the start of a body, with its credentials masked.
func showBody(body string) string {
	const (
		maxShownRunes = 200
		// Far more is masked than is shown, so that cutting the text cannot leave half of a secret unmasked.
		maxMaskedBytes = 100 * maxShownRunes
	)
	start := body[:min(len(body), maxMaskedBytes)]
	if strings.ContainsRune(start, 0) {
		return "not text"
	}
	masked := secret.Replace(start, maskUnlessPlaceholder)
	runes := []rune(masked)
	if len(runes) > maxShownRunes || len(start) < len(body) {
		return string(runes[:min(len(runes), maxShownRunes)]) + " ..."
	}
	return masked
}

// checkValue returns the value that a check expects, with its credentials masked.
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
