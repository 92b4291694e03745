package targets

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/files"
	"stampede/internal/human"
	"stampede/internal/request/template"
)

// maxGlobbed is the most URLs that the ranges and sets of one file may stand for.
const maxGlobbed = 1_000_000

var errTooManyURLs = fmt.Errorf("the ranges and sets in this file expand to more than %s URLs, or to more than %d MiB; "+
	"write {{seq}} or {{random 1 N}} in place of a range", human.Count(maxGlobbed), MaxFile/files.MiB)

// globBudget counts the URLs that the globs of one file have expanded to, and their bytes.
type globBudget struct{ urls, bytes int64 }

// spend counts some URLs of a given length, and returns an error once there are too many.
func (b *globBudget) spend(urls, length int) error {
	b.urls += int64(urls)
	b.bytes += int64(urls) * int64(length)
	if b.urls > maxGlobbed || b.bytes > MaxFile {
		return errTooManyURLs
	}
	return nil
}

// globPart is one part of a pattern: plain text, a set such as {a,b}, or a range such as [1-9].
type globPart struct {
	count int
	item  func(i int) string
}

func globSet(items ...string) globPart {
	return globPart{len(items), func(i int) string { return items[i] }}
}

// expand returns the texts that a pattern stands for, in curl's order. extraBytes is how much will be added to each later.
func (b *globBudget) expand(pattern string, extraBytes int) ([]string, error) {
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
		if err := b.spend(total, maxLength(parts)+extraBytes); err != nil {
			return nil, err
		}
	}
	return combinations(parts, total), nil
}

// combinations returns each of the total ways to join one item of every part.
func combinations(parts []globPart, total int) []string {
	texts := make([]string, total)
	items := make([]string, len(parts))
	for n := range texts {
		rest := n
		for i := len(parts) - 1; i >= 0; i-- { // the last part changes fastest
			items[i] = parts[i].item(rest % parts[i].count)
			rest /= parts[i].count
		}
		texts[n] = strings.Join(items, "")
	}
	return texts
}

// maxLength returns the length of the longest text that parts make.
// It adds a byte for each part, because even an empty part takes time to expand.
func maxLength(parts []globPart) int {
	length := len(parts)
	for _, part := range parts {
		longest := 0
		for i := range part.count {
			longest = max(longest, len(part.item(i)))
		}
		length += longest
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
	// shellRange matches {1..9}. Only a shell expands that; curl would send it without its braces.
	shellRange = regexp.MustCompile(`^\{\w+\.\.\w+(\.\.\d+)?\}$`)
)

// parseGlob splits a pattern into its parts. Brackets that curl would refuse, as in ?filter[name]=x, stay as plain text.
func parseGlob(pattern string) ([]globPart, error) {
	tokens := globToken.FindAllStringIndex(pattern, -1)
	// If any braces are nested or start with a quote, the pattern holds GraphQL or JSON, and has no sets.
	bracesAreData := slices.ContainsFunc(tokens, func(at []int) bool {
		token := pattern[at[0]:at[1]]
		return token == "{" || token == "}" || strings.HasPrefix(token, `{"`)
	})
	var parts []globPart
	done := 0
	for _, at := range tokens {
		var part globPart
		switch token := pattern[at[0]:at[1]]; {
		case token[0] == '\\':
			part = globSet(token[1:])
		case token[0] == '[':
			part = parseRange(token[1 : len(token)-1])
		case bracesAreData || meantAsTemplate(token): // it stays as plain text
		case shellRange.MatchString(token):
			return nil, errors.New("stampede runs no shell, so a range such as {1..9} is not expanded; write [1-9]")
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

// meantAsTemplate reports whether braces are a template or surround one, and so are not a set. That is so
// for {{name}}, for {id:{{seq}}} and for the mistyped {seq}, but not for a set of templates such as {{{seq}},b}.
func meantAsTemplate(token string) bool {
	if strings.Contains(token, "{{") {
		hasOuterBraces := strings.HasPrefix(token, "{{{") || !strings.HasPrefix(token, "{{")
		isSet := hasOuterBraces && strings.Contains(token, ",")
		return !isSet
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

// parseRange reads 1-9, 01-10:2 or a-z. For anything else, it returns a part with no items.
func parseRange(text string) globPart {
	ends, stepText, _ := strings.Cut(text, ":")
	from, to, _ := strings.Cut(ends, "-")
	first, last, format := parseRangeEnds(from, to)
	step, err := strconv.ParseInt(cmp.Or(stepText, "1"), 10, 64)
	if format == nil || last < first {
		return globPart{}
	}
	if err != nil || step < 1 || step > max(1, last-first) {
		return globPart{}
	}
	count := int(min((last-first)/step, maxGlobbed)) + 1
	return globPart{count, func(i int) string { return format(first + int64(i)*step) }}
}

// parseRangeEnds reads two numbers or two letters. format writes a value between them, and is nil if they are neither.
func parseRangeEnds(from, to string) (first, last int64, format func(int64) string) {
	first, firstErr := strconv.ParseInt(from, 10, 64)
	last, lastErr := strconv.ParseInt(to, 10, 64)
	if firstErr == nil && lastErr == nil {
		width := 0
		if from[0] == '0' {
			width = len(from)
		}
		return first, last, func(n int64) string { return fmt.Sprintf("%0*d", width, n) }
	}
	areLetters := len(from) == 1 && len(to) == 1 && firstErr != nil
	if areLetters && int(to[0])-int(from[0]) <= 'z'-'a' {
		return int64(from[0]), int64(to[0]), func(n int64) string { return string(rune(n)) }
	}
	return 0, 0, nil
}
