package targets

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// chromeWordAt returns the word that text starts with, if that has carets inside plain quotes just where
// Chrome and Edge put them: before all but a few characters. cmd.exe would keep those carets.
func chromeWordAt(text string) string {
	if text[0] != '"' {
		return ""
	}
	end := 1
	for end < len(text) && text[end] != '"' {
		length := chromeCharacter(text[end:])
		if length == 0 {
			return ""
		}
		end += length
	}
	if end == len(text) || end+1 < len(text) && !endsCmdWord(text[end+1]) || !strings.Contains(text[:end], "^") {
		return ""
	}
	return text[:end+1]
}

var (
	leadingTemplate = regexp.MustCompile(`^` + doubleBraces)
	// chromeLongEscape is a quote, a bracket of a URL, or a percent sign that could start a variable.
	chromeLongEscape = regexp.MustCompile(`^\^(?:\\(?:\^"|[][{}])|%\^\w)`)
)

// chromeCharacter measures the character that text starts with, escape included. It is zero if Chrome would not write that.
func chromeCharacter(text string) int {
	switch {
	case chromeLeavesAlone(text[0]):
		return 1
	case text[0] == '{': // added by hand
		return len(leadingTemplate.FindString(text))
	case text[0] != '^' || len(text) == 1:
		return 0
	}
	if long := chromeLongEscape.FindString(text); long != "" {
		return len(long)
	}
	if next := text[1]; next == '"' || next == '\n' || next != '&' && chromeLeavesAlone(next) { // only some versions escape &
		return 0
	}
	_, size := utf8.DecodeRuneInString(text[1:])
	return 1 + size
}

func chromeLeavesAlone(c byte) bool {
	isAlphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
	return isAlphanumeric || strings.IndexByte(" \t_-:=+~'/.,?;()*`&", c) >= 0
}

// chromeEscape leaves out the carets that a regular expression or a password would have too.
var chromeEscape = regexp.MustCompile(`^\^(?:[]}&]|%\^|\\\^"|\\[][{}])`)

// hasChromeEscape reports whether a word of Chrome's has a caret that no POSIX command is likely to have.
func hasChromeEscape(word string) bool {
	for i := 1; i < len(word); i++ {
		if word[i] == '^' && chromeEscape.MatchString(word[i:]) {
			return true
		}
	}
	return false
}
