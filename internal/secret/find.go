package secret

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"strings"
	"unicode"
)

// maxValueLength bounds the search for a value's end.
const maxValueLength = 16 << 10

// span is a part of a text, as byte offsets.
type span struct{ start, end int }

func (s span) empty() bool           { return s.start == s.end }
func (s span) in(text string) string { return text[s.start:s.end] }
func (s span) shift(by int) span     { return span{s.start + by, s.end + by} }

// match is where a credential is. It is empty if none was found.
type match struct {
	span
	certain bool
}

// finder looks for credentials in a text, one word at a time.
type finder struct {
	text string
	word span
	// groupEnd is the end of the latest JSON object or array that was named as holding credentials.
	groupEnd int
}

// readWord moves to the word at start, which is empty if no name can start there.
func (f *finder) readWord(start int) {
	end := start
	for end < len(f.text) && isNameByte(f.text[end]) {
		end++
	}
	f.word = span{start, end}
}

// credential returns the credential that the current word is, or that it introduces.
func (f *finder) credential() match {
	if f.word.empty() {
		return match{}
	}
	word := f.word.in(f.text)
	rest := f.text[f.word.end:min(len(f.text), f.word.end+maxValueLength)]
	switch {
	case isToken(word):
		return match{f.word, true}
	case f.word.start < f.groupEnd && f.text[f.word.start-1] == '"':
		if found := f.stringInGroup(); !found.empty() {
			return found
		}
	case strings.HasPrefix(rest, "://"):
		return match{userInfo(rest).shift(f.word.end), true}
	case isAuthScheme(word) && strings.HasPrefix(rest, " "):
		return f.afterAuthScheme(word, rest)
	}
	f.noteGroup(word, rest)
	return f.namedValue(word, rest)
}

// jsonStringValue matches the rest of a JSON string that is not a key, and could be a token.
var jsonStringValue = regexp.MustCompile(`^([\w.+/=-]+)"\s*[,}\]]`)

// stringInGroup returns the JSON string that the word starts, if it has the shape of a credential.
func (f *finder) stringInGroup() match {
	groups := jsonStringValue.FindStringSubmatch(f.text[f.word.start:f.groupEnd])
	if groups == nil {
		return match{}
	}
	value := groups[1]
	if !isOpaque(value) && !LooksRandom(value) {
		return match{}
	}
	return match{span{0, len(value)}.shift(f.word.start), true}
}

// noteGroup sets groupEnd if the word is the JSON key of an object or an array of credentials.
func (f *finder) noteGroup(word, rest string) {
	value, isKey := strings.CutPrefix(rest, `":`)
	if !isKey {
		return
	}
	value = strings.TrimLeft(value, " \t\r\n")
	opensGroup := strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[")
	if opensGroup && namesCredentialGroup(word) {
		f.groupEnd = f.word.end + min(len(rest), indexOrEnd(rest, "}]")+1)
	}
}

// userInfo returns where the user and password are in the text that follows a URL's scheme.
func userInfo(rest string) span {
	authority := prefixBefore(rest[len("://"):], "/?# \t\r\n\"<>")
	length := max(0, strings.LastIndex(authority, "@"))
	return span{0, length}.shift(len("://"))
}

func isAuthScheme(word string) bool {
	return strings.EqualFold(word, "Bearer") || strings.EqualFold(word, "Basic")
}

// afterAuthScheme returns the token that follows Bearer or Basic.
func (f *finder) afterAuthScheme(scheme, rest string) match {
	token := leadingToken(rest[len(" "):])
	// "Basic" is also a plain word, as in "basic HTML5", so its token is certain only if it decodes to user:password.
	decoded, _ := base64.StdEncoding.DecodeString(token)
	certain := strings.EqualFold(scheme, "Bearer") || bytes.ContainsRune(decoded, ':')
	return match{span{0, len(token)}.shift(f.word.end + len(" ")), certain}
}

// leadingToken returns the token that text starts with, or "" if text starts with something else.
func leadingToken(text string) string {
	const minLength = 6
	value := prefixBefore(text, valueEnds+",")
	if len(value) < minLength || isProse(value) {
		return ""
	}
	unpadded := strings.TrimRight(value, "=")
	isChallenge := strings.HasPrefix(text[len(value):], `"`) && isProse(unpadded) // as in Bearer realm="api"
	if isChallenge || strings.ContainsAny(unpadded, "=(") {
		return ""
	}
	return value
}

// namedValue returns the value that follows a name, if the two make a credential.
func (f *finder) namedValue(name, rest string) match {
	// Finding where every value ends would be slow in a long text, so a short look ahead and the name are checked first.
	const lookahead = 160
	inTag := f.opensTag()
	if valueAfterName(rest[:min(len(rest), lookahead)], inTag).empty() || !mayNameCredential(name) {
		return match{}
	}
	found := valueAfterName(rest, inTag)
	isFormValue := f.startsFormItem() && rest[:found.start] == "="
	if isFormValue && !strings.HasPrefix(rest[found.start:], "{{") { // in a form, a password may hold most punctuation
		found.end = found.start + indexOrEnd(rest[found.start:], formValueEnds)
	}
	value := found.in(rest)
	if isAuthScheme(value) { // the token is found when the scheme is the current word
		return match{}
	}
	certain := IsCredential(name, value)
	if !certain && !isDoubtful(name, value) {
		return match{}
	}
	return match{found.shift(f.word.end), certain}
}

// startsFormItem reports whether the word starts an item of a form or a query.
func (f *finder) startsFormItem() bool {
	at := f.word.start
	return at == 0 || f.text[at-1] == '&' || f.text[at-1] == '?'
}

// opensTag reports whether the word is the name of an XML element, as in <password> or <wsse:Password>.
func (f *finder) opensTag() bool {
	before := f.text[max(0, f.word.start-maxNameLength):f.word.start]
	if namespace, found := strings.CutSuffix(before, ":"); found {
		before = strings.TrimRightFunc(namespace, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	}
	return strings.HasSuffix(before, "<")
}
