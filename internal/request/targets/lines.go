package targets

import (
	"iter"
	"strings"
	"unicode"
)

// lines yields the number of each line, counted from 1, and its text without the white space around it.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimPrefix(line, byteOrderMark)
			if !yield(number, strings.TrimSpace(line)) {
				return
			}
		}
	}
}

// byteOrderMark can be at the start of any line, if several files were joined together.
const byteOrderMark = "\ufeff"

// firstContent returns the first line that is neither blank nor a comment, and its number.
func firstContent(text string) (int, string) {
	for number, line := range lines(text) {
		if line != "" && !isComment(line) {
			return number, line
		}
	}
	return 0, ""
}

func isComment(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "// ")
}

// withoutComment cuts a line at a comment that follows white space. A # without white space before it starts a URL's fragment.
func withoutComment(line string) string {
	afterSpace := false
	for at, r := range line {
		if afterSpace && isComment(line[at:]) {
			return strings.TrimSpace(line[:at])
		}
		afterSpace = unicode.IsSpace(r)
	}
	return line
}

func isOneOf(c byte, chars string) bool { return strings.IndexByte(chars, c) >= 0 }

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
