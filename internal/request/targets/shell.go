package targets

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shellCommand is one command, with the shell's quoting removed.
type shellCommand struct {
	line  int      // where it starts
	words []string // never empty
	stdin input
}

// maxNesting bounds the recursion of the POSIX parser, which could otherwise overflow the stack.
const maxNesting = 100_000

var errOpenQuote = errors.New("the command is incomplete or malformed; is a quote left open?")

// eachCommand splits text into commands as a shell would, and calls visit for each. It runs and expands nothing.
//
// A file may mix commands that were written for a POSIX shell with commands for Windows. A lineScanner tells
// them apart. Consecutive POSIX lines are collected and parsed together, and each Windows line is read by itself.
func (p *parser) eachCommand(text string, visit func(shellCommand) error) error {
	s := lineScanner{text: strings.ReplaceAll(text, "\r\n", "\n")}
	posix := posixReader{parser: p, syntax: syntax.NewParser(), visit: visit, firstLine: 1}
	line := 1
	for s.at < len(s.text) {
		start := s.at
		forWindows := s.scanLine()
		if s.nesting > maxNesting {
			return p.errorAt(line, errors.New("this is a script, not a list of curl commands"))
		}
		if !forWindows {
			line += strings.Count(s.text[start:s.at], "\n")
			continue
		}
		p.note("a curl command is quoted for Windows, so stampede reads its carets (^) and doubled quotes as escapes")
		if err := posix.read(s.posix); err != nil {
			return err
		}
		length, err := p.readCmdLine(s.text[start:], line, visit)
		if err != nil {
			return err
		}
		s.at = start + length
		s.posix = s.posix[:0]
		line += strings.Count(s.text[start:s.at], "\n")
		posix.firstLine = line
	}
	return posix.read(s.posix)
}

// withoutPrompt drops a $ that was pasted along with a command.
func withoutPrompt(words []string) []string {
	words[0] = strings.TrimPrefix(words[0], byteOrderMark)
	if words[0] == "$" && len(words) > 1 {
		return words[1:]
	}
	return words
}
