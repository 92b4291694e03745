package secret

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"strings"
	"unicode"
)

// Replacer returns what is to stand for a value, which is certainly a credential, or only may be one.
type Replacer func(value string, certain bool) string

// Replace returns text with each credential in it replaced. It finds those in
// a URL, a form, JSON, XML, HTML or a header line, and tokens anywhere.
func Replace(text string, with Replacer) string {
	var out strings.Builder
	done := 0
	for f := (finder{text: text}); f.at < len(text); {
		for f.wordEnd = f.at; f.wordEnd < len(text) && isNameByte(text[f.wordEnd]); {
			f.wordEnd++
		}
		start, end, certain := f.credential()
		if start == end {
			f.at = max(f.wordEnd, f.at+1)
			continue
		}
		value := text[start:end]
		if replacement := with(value, certain); replacement != value {
			out.WriteString(text[done:start])
			out.WriteString(replacement)
			done, f.at = end, end
		} else {
			f.at = max(f.wordEnd, start) // a phrase may still hold a token
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// Mask returns text with its credentials masked.
func Mask(text string) string { return Replace(text, mask) }

func mask(value string, _ bool) string { return maskValue(value) }

// maskValue leaves a value that is only a template, which names a secret and holds none.
func maskValue(value string) string {
	if onlyTemplate.MatchString(value) {
		return value
	}
	return Masked
}

var onlyTemplate = regexp.MustCompile(`^\{\{\s*(env|data)\.[^{}]+\}\}$`)

// Blank stands in for a credential in a request. It is valid wherever one may be, as a string or as a number.
const Blank = "0"

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '.' }

// longestValue keeps the search for a value's end short.
const longestValue = 16 << 10

// finder goes through a text a word at a time.
type finder struct {
	text        string
	at, wordEnd int
	nestedUntil int // the end of the object or list of credentials that the word is in, if any
}

// credential returns the bounds of the credential that the word is or names. They are equal if there is none.
func (f *finder) credential() (start, end int, certain bool) {
	word, rest := f.text[f.at:f.wordEnd], f.text[f.wordEnd:min(len(f.text), f.wordEnd+longestValue)]
	switch {
	case word == "":
		return 0, 0, false
	case isToken(word):
		return f.at, f.wordEnd, true
	case f.at < f.nestedUntil && f.text[f.at-1] == '"':
		if value := wholeString.FindStringSubmatch(f.text[f.at:f.nestedUntil]); value != nil && (isOpaque(value[1]) || LooksRandom(value[1])) {
			return f.at, f.at + len(value[1]), true
		}
	case strings.HasPrefix(rest, "://"):
		authority := rest[len("://"):]
		authority = authority[:indexOrEnd(authority, "/?# \t\r\n\"<>")]
		start = f.wordEnd + len("://")
		return start, start + max(0, strings.LastIndex(authority, "@")), true
	case isScheme(word) && strings.HasPrefix(rest, " "):
		token := tokenAfterScheme(rest[1:])
		plain, _ := base64.StdEncoding.DecodeString(token)
		return f.wordEnd + 1, f.wordEnd + 1 + len(token), strings.EqualFold(word, "Bearer") || bytes.ContainsRune(plain, ':') // not basic HTML5
	}
	if after, isKey := strings.CutPrefix(rest, `":`); isKey {
		if after = strings.TrimLeft(after, " \t\r\n"); (strings.HasPrefix(after, "{") || strings.HasPrefix(after, "[")) && holdsCredentials(word) {
			f.nestedUntil = f.wordEnd + min(len(rest), indexOrEnd(rest, "}]")+1)
		}
	}
	// A glance first, and then the name: finding where each value ends would be slow in a long list of them.
	const glance = 160
	inTag := f.opensTag()
	if start, end = valueIn(rest[:min(len(rest), glance)], inTag); start == end || !mayNameCredential(word) {
		return 0, 0, false
	}
	start, end = valueIn(rest, inTag)
	if f.inForm() && rest[:start] == "=" && !strings.HasPrefix(rest[start:], "{{") { // where a password may hold any punctuation
		end = start + indexOrEnd(rest[start:], formValueEnds)
	}
	value := rest[start:end]
	if certain = IsCredential(word, value); !isScheme(value) && (certain || isDoubtful(word, value)) {
		return f.wordEnd + start, f.wordEnd + end, certain
	}
	return 0, 0, false
}

// wholeString matches the rest of a JSON string that is a value, and could be a token.
var wholeString = regexp.MustCompile(`^([\w.+/=-]+)"\s*[,}\]]`)

// inForm reports whether the word starts an item of a form or a query.
func (f *finder) inForm() bool { return f.at == 0 || f.text[f.at-1] == '&' || f.text[f.at-1] == '?' }

// opensTag reports whether the word is the name of an XML element, as in <password> or <wsse:Password>.
func (f *finder) opensTag() bool {
	before := f.text[max(0, f.at-longestName):f.at]
	if prefixed, ok := strings.CutSuffix(before, ":"); ok {
		before = strings.TrimRightFunc(prefixed, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	}
	return strings.HasSuffix(before, "<")
}

// tokenAfterScheme returns the token at the start of what follows Bearer or Basic, if that is one.
func tokenAfterScheme(text string) string {
	value := text[:indexOrEnd(text, valueEnds+",")]
	unpadded := strings.TrimRight(value, "=")
	isChallenge := strings.HasPrefix(text[len(value):], `"`) && isProse(unpadded) // Bearer realm="api"
	if len(value) < 6 || isProse(value) || isChallenge || strings.ContainsAny(unpadded, "=(") {
		return ""
	}
	return value
}

func isScheme(word string) bool {
	return strings.EqualFold(word, "Bearer") || strings.EqualFold(word, "Basic")
}

// The bytes that end a value that is not in quotes: in a form, and anywhere else.
const (
	formValueEnds = "&\"<>\\ \t\r\n"
	valueEnds     = formValueEnds + ";#'])"
)

// valueIn returns the bounds of the value in the text that follows a name. They are equal if that is no name.
func valueIn(rest string, inTag bool) (start, end int) {
	if inTag { // <password type="text">value</password>
		start = min(len(rest), indexOrEnd(rest, "><")+1)
		if data, isData := strings.CutPrefix(rest[start:], "<![CDATA["); isData {
			start = len(rest) - len(data)
			return start, start + indexOrEnd(data, "]")
		}
		end = start + indexOrEnd(rest[start:], "<\n")
		if !strings.HasSuffix(rest[:start], ">") || strings.HasSuffix(rest[:start], "/>") || strings.TrimSpace(rest[start:end]) == "" {
			return 0, 0
		}
		return start, end
	}
	if encoded, isEncoded := strings.CutPrefix(rest, "%3D"); isEncoded { // in a URL that is itself a parameter
		value, _, _ := strings.Cut(encoded[:indexOrEnd(encoded, valueEnds)], "%26")
		return len("%3D"), len("%3D") + len(value)
	}
	unquoted := strings.TrimLeft(strings.TrimPrefix(rest, "%5D"), `]\"'`) // user[password], "password"
	quoted := len(unquoted) < len(rest)
	if after, isPart := strings.CutPrefix(unquoted, "\r\n\r\n"); isPart && quoted { // a part of a multipart form
		start = len(rest) - len(after)
		return start, start + indexOrEnd(after, "\r\n")
	}
	for _, separator := range [...]string{"=", " = ", ":", " :", " value=", " content="} {
		after, found := strings.CutPrefix(unquoted, separator)
		if !found || separator[0] == ' ' && separator != " = " && !quoted {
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
