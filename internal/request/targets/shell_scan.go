package targets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// lineScanner goes through a file one logical line at a time, by the quoting rules of a POSIX shell,
// and tells whether each was written for such a shell or for Windows.
type lineScanner struct {
	text    string
	at      int
	posix   []byte // the POSIX lines that have been scanned and not yet parsed
	nesting int    // how many brackets and keywords could nest; an upper bound on the parser's depth
}

// scannedLine is what has been seen so far of one logical line.
type scannedLine struct {
	start  int
	copied int // the text before this has been added to lineScanner.posix

	// Syntax that no POSIX command has settles the matter. Syntax that one could have
	// by chance counts for Windows only if nothing in the line is particular to POSIX.
	surelyWindows, likeWindows, likePOSIX bool

	heredocEnds []string // the closing word of each heredoc that follows the line
}

var (
	// posixContinuation allows spaces after the backslash. They are invisible, and a shell would end the command at them.
	posixContinuation = regexp.MustCompile(`^\\[ \t]*\n`)
	heredocStart      = regexp.MustCompile(`^<<-?[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|\\?([^\s<>|&;()'"]+))`)
	// doubledQuotes is how Firefox writes a quoted name or value for Windows, as in "{""n"":1}".
	doubledQuotes = regexp.MustCompile(`(?:^|W/|[{\[,:= ])""[^"$][^"]*""`)
	escapedQuote  = regexp.MustCompile(`[^\\]\\"`) // which Firefox never writes
	drivePath     = regexp.MustCompile(`^[A-Za-z]:\\\w`)
)

// scanLine moves past one logical line, and reports whether it was written for Windows.
// If it was, s.at may be left anywhere in the line. If not, the line is added to s.posix.
func (s *lineScanner) scanLine() (forWindows bool) {
	posixBefore := len(s.posix)
	line := scannedLine{start: s.at, copied: s.at}
	for s.at < len(s.text) && s.text[s.at] != '\n' {
		length := s.scanToken(&line)
		if line.surelyWindows {
			s.posix = s.posix[:posixBefore]
			return true
		}
		s.at += length
	}
	if line.likeWindows && !line.likePOSIX {
		return true
	}
	s.at = min(s.at+1, len(s.text))
	for _, end := range line.heredocEnds {
		s.skipHeredoc(end)
	}
	s.posix = append(s.posix, s.text[line.copied:s.at]...)
	return false
}

// scanToken notes what the character, string or comment at s.at shows about the line, and returns its length.
func (s *lineScanner) scanToken(line *scannedLine) int {
	rest := s.text[s.at:]
	startsWord := s.at == line.start || isOneOf(s.text[s.at-1], " \t\n")
	switch rest[0] {
	case '^', '`':
		line.surelyWindows = startsWord && (strings.HasPrefix(rest, `^"`) || cmdContinuation.MatchString(rest))
		line.likeWindows = line.likeWindows || strings.HasPrefix(rest, "^&")
	case '#':
		if startsWord {
			return lineLength(rest)
		}
	case '\\':
		return s.scanBackslash(line)
	case '\'':
		line.likePOSIX = true
		hasEscapes := s.at > line.start && s.text[s.at-1] == '$' // as in $'\n'
		return quotedLength(rest, hasEscapes)
	case '"':
		length, forWindows := scanDoubleQuoted(rest, startsWord)
		line.likeWindows = line.likeWindows || forWindows
		s.nesting += countExpansions(rest[:length])
		return length
	case '<':
		return line.scanRedirection(rest)
	case '(', '|', '$':
		s.nesting++
	default:
		if startsWord && opensBlock(rest) {
			s.nesting++
		}
	}
	return 1
}

func (s *lineScanner) scanBackslash(line *scannedLine) int {
	rest := s.text[s.at:]
	if continuation := posixContinuation.FindString(rest); continuation != "" {
		// The backslash and the line break are copied, but not the spaces between them.
		s.posix = append(s.posix, s.text[line.copied:s.at+1]...)
		line.copied = s.at + len(continuation) - 1
		line.likePOSIX = true
		return len(continuation)
	}
	driveStart := max(0, s.at-len("C:"))
	if s.at > line.start && drivePath.MatchString(s.text[driveStart:]) {
		line.likeWindows = true
	}
	return min(2, len(rest))
}

// scanRedirection returns the length of the here-string or heredoc operator that text starts with, or 1 for a plain <.
func (line *scannedLine) scanRedirection(text string) int {
	if strings.HasPrefix(text, "<<<") {
		line.likePOSIX = true
		return len("<<<")
	}
	found := heredocStart.FindStringSubmatch(text)
	if found == nil {
		return 1
	}
	line.likePOSIX = true
	line.heredocEnds = append(line.heredocEnds, cmp.Or(found[1:]...))
	return len(found[0])
}

var blockWords = strings.Fields("{ ! [[ case coproc elif for function if select time until while")

// opensBlock reports whether text starts with a shell keyword that other commands can nest in.
func opensBlock(text string) bool {
	end := strings.IndexAny(text[:min(len(text), len("function "))], " \t\n")
	return end > 0 && slices.Contains(blockWords, text[:end])
}

// skipHeredoc moves past the line that holds the closing word.
func (s *lineScanner) skipHeredoc(closingWord string) {
	for line := range strings.Lines(s.text[s.at:]) {
		s.at += len(line)
		s.nesting += countExpansions(line)
		if strings.Trim(line, "\t\n") == closingWord {
			return
		}
	}
}

// countExpansions counts the starts of what a shell would expand within double quotes. Each could nest.
func countExpansions(text string) int {
	return strings.Count(text, "$(") + strings.Count(text, "${") + strings.Count(text, "$[") + strings.Count(text, "`")
}

// scanDoubleQuoted returns the length of the string that text starts with, and whether a browser wrote it for Windows.
func scanDoubleQuoted(text string, startsWord bool) (length int, forWindows bool) {
	if startsWord {
		if word := chromeWordAt(text); hasChromeEscape(word) {
			return len(word), true
		}
	}
	length = quotedLength(text, true)
	if !strings.HasPrefix(text[length:], `"`) {
		return length, strings.HasPrefix(text[length:], "^\n")
	}
	// To a POSIX shell, a string with doubled quotes is several strings in a row.
	for strings.HasPrefix(text[length:], `"`) {
		length += quotedLength(text[length:], true)
	}
	return length, doubledQuotes.MatchString(text[1:length]) && !escapedQuote.MatchString(text[:length])
}

// quotedLength returns the length of the string that text starts with, quotes included. An unclosed string takes all of text.
func quotedLength(text string, hasEscapes bool) int {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i + 1
		}
		if text[i] == '\\' && hasEscapes {
			i++
		}
	}
	return len(text)
}

// lineLength returns the length of the first line of text, without its line break.
func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}
