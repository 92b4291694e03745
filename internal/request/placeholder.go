package request

import (
	"regexp"
	"slices"
	"strings"

	"stampede/internal/request/template"
	"stampede/internal/secret"
)

// maxPlaceholders is the most placeholders that are listed for one request.
const maxPlaceholders = 10

// placeholderFinder finds the names in braces, such as {{user}}, that are not templates and so are sent as text.
// They are pointed out because the user may expect them to be filled in.
type placeholderFinder struct {
	inBodies map[string][]string // a cache, because many requests may share one large body
}

// in returns the placeholders of a request, followed by "..." if there are too many to list.
func (f placeholderFinder) in(r *compiled) []string {
	var texts []string
	if !r.Literal {
		texts = append(texts, r.pathAndQuery)
		texts = append(texts, f.inBody(r.Body)...)
	}
	for _, field := range r.Header {
		if !field.Literal {
			texts = append(texts, field.Value)
		}
	}
	names := placeholdersIn(strings.Join(texts, "\x00"))
	if len(names) > maxPlaceholders {
		names[maxPlaceholders] = "..."
	}
	return names
}

func (f placeholderFinder) inBody(body string) []string {
	names, known := f.inBodies[body]
	if !known {
		names = placeholdersIn(body)
		f.inBodies[body] = names
	}
	return names
}

// placeholdersIn returns the distinct placeholders in text, up to one more than maxPlaceholders.
func placeholdersIn(text string) []string {
	var names []string
	for _, name := range template.Unfilled(text) {
		if len(names) > maxPlaceholders {
			break
		}
		if !slices.Contains(names, name) && isPlaceholder(name) {
			names = append(names, name)
		}
	}
	return names
}

// isPlaceholder reports whether value is only a name in braces, and so is safe to show.
// Masking it would hide from the user that no real credential is sent.
func isPlaceholder(value string) bool {
	if template.IsOne(value) && !strings.Contains(value, "choice") { // the choices may be secret
		return true
	}
	name := strings.Trim(value, "{ }")
	couldBeSecret := secret.LooksRandom(name) || secret.Mask(name) != name || digitInWord.MatchString(name)
	return template.IsPlaceholder(value) && !couldBeSecret
}

// digitInWord matches a digit before a letter, which is common in passwords and rare in names.
var digitInWord = regexp.MustCompile(`\d[a-z]`)
