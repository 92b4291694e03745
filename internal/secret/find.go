package secret

import (
	"regexp"
	"strings"
)

// Replace returns text with each credential in it replaced by what with returns.
// It finds those in a URL, a form, JSON, XML, HTML or a header line, and tokens anywhere.
func Replace(text string, with func(value string) string) string {
	var out strings.Builder
	done := 0
	for at := 0; at < len(text); {
		wordEnd := at
		for wordEnd < len(text) && isNameByte(text[wordEnd]) {
			wordEnd++
		}
		start, end := credentialAt(text, at, wordEnd)
		if start == end {
			at = max(wordEnd, at+1)
			continue
		}
		value := text[start:end]
		if replacement := with(value); replacement != value {
			out.WriteString(text[done:start])
			out.WriteString(replacement)
			done, at = end, end
		} else {
			at = max(wordEnd, start) // a phrase may still hold a token
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// Mask returns text with its credentials masked. One that is only a template names a secret, and holds none.
func Mask(text string) string { return Replace(text, maskValue) }

func maskValue(value string) string {
	if onlyTemplate.MatchString(value) {
		return value
	}
	return Masked
}

var onlyTemplate = regexp.MustCompile(`^\{\{\s*(env|data)\.[^{}]+\}\}$`)

// Remove returns text with its credentials emptied.
func Remove(text string) string { return Replace(text, func(string) string { return "" }) }

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '.' }

// longestValue keeps the search for a value's end short.
const longestValue = 16 << 10

// credentialAt returns the bounds of the credential that the word from at to wordEnd is or names. They are equal if there is none.
func credentialAt(text string, at, wordEnd int) (start, end int) {
	word, rest := text[at:wordEnd], text[wordEnd:min(len(text), wordEnd+longestValue)]
	switch {
	case word == "":
		return 0, 0
	case isToken(word):
		return at, wordEnd
	case strings.HasPrefix(rest, "://"):
		authority := rest[len("://"):]
		authority = authority[:indexOrEnd(authority, "/?# \t\r\n\"<>")]
		start = wordEnd + len("://")
		return start, start + max(0, strings.LastIndex(authority, "@"))
	case isScheme(word) && strings.HasPrefix(rest, " "):
		value := rest[1 : 1+indexOrEnd(rest[1:], valueEnds+",")]
		isChallenge := strings.HasPrefix(rest[1+len(value):], `"`) && strings.HasSuffix(value, "=") && isProse(strings.TrimSuffix(value, "=")) // Bearer realm="api"
		if len(value) >= 6 && !isProse(value) && !isChallenge && !strings.ContainsAny(strings.TrimRight(value, "="), "=(") {
			return wordEnd + 1, wordEnd + 1 + len(value)
		}
		return 0, 0
	}
	start, end = valueIn(rest, at > 0 && text[at-1] == '<')
	if value := rest[start:end]; !isScheme(value) && IsCredential(word, value) {
		return wordEnd + start, wordEnd + end
	}
	return 0, 0
}

func isScheme(word string) bool {
	return strings.EqualFold(word, "Bearer") || strings.EqualFold(word, "Basic")
}

// valueEnds are the bytes that end a value that is not in quotes.
const valueEnds = "&;#\"'<>\\ \t\r\n])"

// valueIn returns the bounds of the value in the text that follows a name. They are equal if that is no name.
func valueIn(rest string, inTag bool) (start, end int) {
	if inTag && strings.HasPrefix(rest, ">") { // <password>value</password>
		return 1, indexOrEnd(rest, "<\n")
	}
	unquoted := strings.TrimLeft(strings.TrimPrefix(rest, "%5D"), `]\"'`) // user[password], "password"
	quoted := len(unquoted) < len(rest)
	if after, isPart := strings.CutPrefix(unquoted, "\r\n\r\n"); isPart && quoted { // a part of a multipart form
		start = len(rest) - len(after)
		return start, start + indexOrEnd(after, "\r\n")
	}
	for _, separator := range [...]string{"=", ":", " :", " value=", " content="} {
		after, found := strings.CutPrefix(unquoted, separator)
		if !found || separator[0] == ' ' && !quoted {
			continue
		}
		ends := valueEnds
		if strings.HasSuffix(separator, ":") {
			if !quoted && !strings.HasPrefix(after, " ") && !strings.HasPrefix(after, "[") { // a port, or a time
				return 0, 0
			}
			after, ends = strings.TrimLeft(after, " \t\r\n["), valueEnds+",}"
		}
		start = len(rest) - len(after)
		from, to := firstValue(after, ends)
		return start + from, start + to
	}
	return 0, 0
}

// firstValue returns the bounds of the value that text starts with, less any quotes.
func firstValue(text, ends string) (start, end int) {
	for _, quote := range [...]string{`"`, `'`, `\"`} {
		if !strings.HasPrefix(text, quote) {
			continue
		}
		for end = len(quote); end < len(text) && !strings.HasPrefix(text[end:], quote); end++ {
			if text[end] == '\\' {
				end++
			}
		}
		return len(quote), min(end, len(text))
	}
	if strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "{{") { // an object, whose own fields come next
		return 0, 0
	}
	if strings.HasPrefix(text, "{{") {
		end = max(0, strings.Index(text, "}}")+len("}}"))
	}
	return 0, end + indexOrEnd(text[end:], ends)
}

func indexOrEnd(text, anyOf string) int {
	if at := strings.IndexAny(text, anyOf); at >= 0 {
		return at
	}
	return len(text)
}
