package targets

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// chromeWordAt returns the quoted word that text starts with, if Chrome or Edge could have written it, and otherwise "".
// They put a caret before all but a few characters, even inside plain quotes, where cmd.exe would keep the carets.
func chromeWordAt(text string) string {
	if text[0] != '"' {
		return ""
	}
	end := 1
	for end < len(text) && text[end] != '"' {
		length := chromeCharacterLength(text[end:])
		if length == 0 {
			return ""
		}
		end += length
	}
	if end == len(text) {
		return ""
	}
	word, rest := text[:end+1], text[end+1:]
	endsAtQuote := rest == "" || endsCmdWord(rest[0])
	if !endsAtQuote || !strings.Contains(word, "^") {
		return ""
	}
	return word
}

var (
	leadingTemplate = regexp.MustCompile(`^` + doubleBraces)
	// chromeLongEscape matches how Chrome escapes a quote, a bracket in a URL, or a percent sign that could start a variable.
	chromeLongEscape = regexp.MustCompile(`^\^(?:\\(?:\^"|[][{}])|%\^\w)`)
)

// chromeCharacterLength returns the length of the character that text starts with, including its escape.
// It returns zero if Chrome would not have written the character that way.
func chromeCharacterLength(text string) int {
	switch {
	case chromeLeavesAlone(text[0]):
		return 1
	case text[0] == '{': // a template that the user added
		return len(leadingTemplate.FindString(text))
	case text[0] != '^' || len(text) == 1:
		return 0
	}
	if long := chromeLongEscape.FindString(text); long != "" {
		return len(long)
	}
	next := text[1]
	neverEscaped := chromeLeavesAlone(next) && next != '&' // some versions escape &
	if neverEscaped || next == '"' || next == '\n' {
		return 0
	}
	_, size := utf8.DecodeRuneInString(text[1:])
	return 1 + size
}

// chromeLeavesAlone reports whether Chrome may write a character without a caret.
func chromeLeavesAlone(c byte) bool {
	return isLetter(rune(c)) || isDigit(c) || isOneOf(c, " \t_-:=+~'/.,?;()*`&")
}

// chromeEscape matches those of Chrome's escapes that a regular expression or a password is unlikely to hold.
var chromeEscape = regexp.MustCompile(`^\^(?:[]}&]|%\^|\\\^"|\\[][{}])`)

// hasChromeEscape reports whether a word has a caret that Chrome would write, and that a POSIX command is unlikely to have.
func hasChromeEscape(word string) bool {
	for i := 1; i < len(word); i++ {
		if word[i] == '^' && chromeEscape.MatchString(word[i:]) {
			return true
		}
	}
	return false
}
