package targets

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is one shell command, and the line that it starts on.
type command struct {
	line  int
	words []string // never empty
	stdin input
}

// maxOpenings keeps the recursion of the POSIX parser in bounds.
const maxOpenings = 100_000

// eachCommand splits text as a shell would, and tells for each command which shell. It runs and expands nothing.
func (p *parser) eachCommand(text string, visit func(command) error) error {
	s := lineScanner{text: strings.ReplaceAll(text, "\r\n", "\n")}
	posix := posixReader{parser: p, syntax: syntax.NewParser(), visit: visit}
	line, first := 1, 1 // first is the line on which s.posix starts
	for s.at < len(s.text) {
		start := s.at
		forWindows := s.scan()
		if s.openings > maxOpenings {
			return p.errorAt(line, errors.New("this is a script, not a list of curl commands"))
		}
		if forWindows {
			p.Notes = appendOnce(p.Notes, "a command's quoting is that of Windows, so its carets and doubled quotes are taken as escapes")
			if err := posix.read(s.posix, first); err != nil {
				return err
			}
			length, err := p.readCmdLine(s.text[start:], line, visit)
			if err != nil {
				return err
			}
			s.at, s.posix = start+length, s.posix[:0]
		}
		line += strings.Count(s.text[start:s.at], "\n")
		if forWindows {
			first = line
		}
	}
	return posix.read(s.posix, first)
}

// lineScanner goes through a file one logical line at a time, by the quoting rules of a POSIX shell.
type lineScanner struct {
	text     string
	at       int
	posix    []byte // the lines that were not for Windows
	openings int    // brackets and words that could nest, erring on the high side
}

var (
	// Spaces after a backslash are invisible, and would end the command there.
	posixContinuation = regexp.MustCompile(`^\\[ \t]*\n`)
	heredocStart      = regexp.MustCompile(`^<<-?[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|\\?([^\s<>|&;()'"]+))`)
	// doubledQuotes is how Firefox writes a quoted name or value for Windows, as in "{""n"":1}".
	doubledQuotes = regexp.MustCompile(`(?:^|W/|[{\[,:= ])""[^"$][^"]*""`)
	escapedQuote  = regexp.MustCompile(`[^\\]\\"`) // which Firefox never writes
	drivePath     = regexp.MustCompile(`^[A-Za-z]:\\\w`)
)

// scan passes one logical line, and reports whether it was written for Windows. If so, s.at may be anywhere in it.
// What no POSIX command holds settles that at once. What one could hold by chance counts if nothing speaks for POSIX.
func (s *lineScanner) scan() (forWindows bool) {
	kept, copied, start := len(s.posix), s.at, s.at
	var likeWindows, likePOSIX bool
	var delimiters []string
	for s.at < len(s.text) && s.text[s.at] != '\n' {
		rest := s.text[s.at:]
		startsWord := s.at == start || strings.IndexByte(" \t\n", s.text[s.at-1]) >= 0
		length := 1
		switch rest[0] {
		case '^', '`':
			if startsWord && (strings.HasPrefix(rest, `^"`) || cmdContinuation.MatchString(rest)) {
				s.posix = s.posix[:kept]
				return true
			}
			likeWindows = likeWindows || strings.HasPrefix(rest, "^&")
		case '#':
			if startsWord {
				length = lineLength(rest)
			}
		case '\\':
			length = min(2, len(rest))
			if found := posixContinuation.FindString(rest); found != "" {
				s.posix = append(s.posix, s.text[copied:s.at+1]...)
				length, copied, likePOSIX = len(found), s.at+len(found)-1, true
			} else if s.at > start && drivePath.MatchString(s.text[s.at-min(2, s.at):]) {
				likeWindows = true
			}
		case '\'':
			length, likePOSIX = quotedLength(rest, s.at > start && s.text[s.at-1] == '$'), true
		case '"':
			var isCopy bool
			length, isCopy = doubleQuoted(rest, startsWord)
			likeWindows = likeWindows || isCopy
			s.openings += expansions(rest[:length])
		case '<':
			if strings.HasPrefix(rest, "<<<") {
				length, likePOSIX = len("<<<"), true
			} else if found := heredocStart.FindStringSubmatch(rest); found != nil {
				length, likePOSIX = len(found[0]), true
				delimiters = append(delimiters, found[1]+found[2]+found[3])
			}
		case '(', '|', '$':
			s.openings++
		default:
			if startsWord && opensBlock(rest) {
				s.openings++
			}
		}
		s.at += length
	}
	if likeWindows && !likePOSIX {
		return true
	}
	s.at = min(s.at+1, len(s.text))
	for _, delimiter := range delimiters {
		s.passHeredoc(delimiter)
	}
	s.posix = append(s.posix, s.text[copied:s.at]...)
	return false
}

var blockWords = strings.Fields("{ ! [[ case coproc elif for function if select time until while")

// opensBlock reports whether text starts with a word of the shell's own that other commands nest in.
func opensBlock(text string) bool {
	end := strings.IndexAny(text[:min(len(text), len("function "))], " \t\n")
	return end > 0 && slices.Contains(blockWords, text[:end])
}

func (s *lineScanner) passHeredoc(delimiter string) {
	for line := range strings.Lines(s.text[s.at:]) {
		s.at += len(line)
		s.openings += expansions(line)
		if strings.Trim(line, "\t\n") == delimiter {
			return
		}
	}
}

// expansions counts what a shell would expand in double quotes, and could nest.
func expansions(text string) int {
	return strings.Count(text, "$(") + strings.Count(text, "${") + strings.Count(text, "$[") + strings.Count(text, "`")
}

// doubleQuoted measures the string that text starts with, and reports whether a browser wrote it for Windows.
func doubleQuoted(text string, startsWord bool) (length int, isCopy bool) {
	if startsWord {
		if word := chromeWordAt(text); hasChromeEscape(word) {
			return len(word), true
		}
	}
	length = quotedLength(text, true)
	if !strings.HasPrefix(text[length:], `"`) {
		return length, strings.HasPrefix(text[length:], "^\n")
	}
	for strings.HasPrefix(text[length:], `"`) {
		length += quotedLength(text[length:], true)
	}
	return length, doubledQuotes.MatchString(text[1:length]) && !escapedQuote.MatchString(text[:length])
}

// quotedLength measures the string that text starts with, quotes included. One left open takes all of text.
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

// lineLength measures the first line of text, without its line break.
func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}
