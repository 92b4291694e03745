package targets

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"stampede/internal/files"
	"stampede/internal/human"
	"stampede/internal/request/template"
)

// maxGlobbed is the most URLs that the ranges and sets of one file may stand for.
const maxGlobbed = 1_000_000

var errTooManyURLs = fmt.Errorf("the ranges and sets in this file make more than %s URLs, or %d MiB of them; "+
	"write {{seq}} or {{random 1 N}} in place of a range", human.Count(maxGlobbed), MaxFile/files.MiB)

// globBudget counts what the globs of one file have made.
type globBudget struct{ urls, bytes int64 }

func (b *globBudget) spend(urls, length int) error {
	b.urls += int64(urls)
	b.bytes += int64(urls) * int64(length)
	if b.urls > maxGlobbed || b.bytes > MaxFile {
		return errTooManyURLs
	}
	return nil
}

// globPart is a stretch of a pattern: plain text, a set or a range.
type globPart struct {
	count int
	item  func(i int) string
}

func globSet(items ...string) globPart {
	return globPart{len(items), func(i int) string { return items[i] }}
}

// expand returns the texts that a pattern stands for, in curl's order. added is how many bytes each will gain later.
func (b *globBudget) expand(pattern string, added int) ([]string, error) {
	if !strings.ContainsAny(pattern, "[]{}") {
		return []string{pattern}, nil
	}
	parts, err := parseGlob(pattern)
	if err != nil {
		return nil, err
	}
	total := 1
	for _, part := range parts {
		if part.count > maxGlobbed/total {
			return nil, errTooManyURLs
		}
		total *= part.count
	}
	if total > 1 {
		if err := b.spend(total, longest(parts)+added); err != nil {
			return nil, err
		}
	}
	texts := make([]string, total)
	items := make([]string, len(parts))
	for n := range texts {
		rest := n
		for i := len(parts) - 1; i >= 0; i-- { // the last part turns fastest
			items[i] = parts[i].item(rest % parts[i].count)
			rest /= parts[i].count
		}
		texts[n] = strings.Join(items, "")
	}
	return texts, nil
}

// longest is the length of the longest text that parts make, with a byte for each part since even an empty one takes time.
func longest(parts []globPart) int {
	length := len(parts)
	for _, part := range parts {
		most := 0
		for i := range part.count {
			most = max(most, len(part.item(i)))
		}
		length += most
	}
	return length
}

const (
	doubleBraces = `\{\{[^{}]*\}\}`
	setSyntax    = `\{(?:\\.|` + doubleBraces + `|[^][{}\\])+\}`
	rangeSyntax  = `\[\w+-\w+(?::\d+)?\]`
)

var (
	// globToken matches an escaped bracket, a template, a set, what may be a range, or a stray brace.
	globToken = regexp.MustCompile(`\\[][{}]|` + doubleBraces + `|` + setSyntax + `|` + rangeSyntax + `|[{}]`)
	setItem   = regexp.MustCompile(`(?:\\.|` + doubleBraces + `|[^,])*,`)
	// Only a shell expands this, and curl would send it without its braces.
	shellRange = regexp.MustCompile(`^\{\w+\.\.\w+(\.\.\d+)?\}$`)
)

// parseGlob keeps as plain text the brackets that curl would refuse, as in ?filter[name]=x.
func parseGlob(pattern string) ([]globPart, error) {
	tokens := globToken.FindAllStringIndex(pattern, -1)
	hasSets := true
	for _, at := range tokens {
		// Braces that nest or hold quotes are GraphQL or JSON.
		token := pattern[at[0]:at[1]]
		if len(token) == 1 || strings.HasPrefix(token, `{"`) {
			hasSets = false
		}
	}
	var parts []globPart
	done := 0
	for _, at := range tokens {
		var part globPart
		switch token := pattern[at[0]:at[1]]; {
		case token[0] == '\\':
			part = globSet(token[1:])
		case token[0] == '[':
			part = parseRange(token[1 : len(token)-1])
		case !hasSets || meantAsTemplate(token):
		case shellRange.MatchString(token):
			return nil, errors.New("stampede runs no shell, so {1..9} is no range; write [1-9]")
		default:
			part = parseSet(token[1 : len(token)-1])
		}
		if part.count > 0 {
			parts = append(parts, globSet(pattern[done:at[0]]), part)
			done = at[1]
		}
	}
	return append(parts, globSet(pattern[done:])), nil
}

// meantAsTemplate is true of {{name}}, of {id:{{seq}}} and of the slip {seq}, but not of a set such as {{{seq}},b}.
func meantAsTemplate(token string) bool {
	if strings.Contains(token, "{{") {
		isSet := strings.HasPrefix(token, "{{{") || !strings.HasPrefix(token, "{{")
		return !isSet || !strings.Contains(token, ",")
	}
	return template.IsOne("{" + token + "}")
}

func parseSet(text string) globPart {
	items := setItem.FindAllString(text+",", -1)
	for i, item := range items {
		items[i] = backslashed.ReplaceAllString(strings.TrimSuffix(item, ","), "$1")
	}
	return globSet(items...)
}

// parseRange reads 1-9, 01-10:2 or a-z. For anything else, the part has no items.
func parseRange(text string) globPart {
	ends, stride, _ := strings.Cut(text, ":")
	from, to, _ := strings.Cut(ends, "-")
	first, errFirst := strconv.ParseInt(from, 10, 64)
	last, errLast := strconv.ParseInt(to, 10, 64)
	step, errStep := strconv.ParseInt(cmp.Or(stride, "1"), 10, 64)
	var format func(n int64) string
	switch {
	case errStep != nil:
		return globPart{}
	case errFirst == nil && errLast == nil:
		width := 0
		if from[0] == '0' {
			width = len(from)
		}
		format = func(n int64) string { return fmt.Sprintf("%0*d", width, n) }
	case len(from) == 1 && len(to) == 1 && errFirst != nil && int(to[0])-int(from[0]) <= 'z'-'a':
		first, last = int64(from[0]), int64(to[0])
		format = func(n int64) string { return string(rune(n)) }
	default:
		return globPart{}
	}
	if last < first || step < 1 || step > max(1, last-first) {
		return globPart{}
	}
	count := int(min((last-first)/step, maxGlobbed)) + 1
	return globPart{count, func(i int) string { return format(first + int64(i)*step) }}
}
