package targets

import (
	"errors"
	"regexp"
	"strings"
)

var (
	// Postman can end its lines with PowerShell's backtick, and still use a POSIX shell's single quotes.
	cmdContinuation  = regexp.MustCompile("^[\\^`][ \t]*\n")
	singleQuotedWord = regexp.MustCompile(`^'((?:'\\''|[^'])*)'`)

	cmdRedirection = regexp.MustCompile(`^\d?(?:>&\d|>>?|<)`)
	// windowsVariable matches %TOKEN% and $env:TOKEN, but not %E2%80.
	windowsVariable = regexp.MustCompile(`%[A-Z_][A-Z0-9_]{2,}%(?:$|[^0-9A-Fa-f])|\$env:`)
)

// cmdReader splits a command as Windows does: cmd.exe removes the carets, and then the C runtime removes the quotes.
// Some commands that browsers copy would be garbled by that. For those, it reads what the browser meant.
type cmdReader struct {
	rest       string
	powerShell bool // a line ended in a backtick
}

// readCmdLine visits the commands of the logical line that text starts with, and returns the length of that line.
func (p *parser) readCmdLine(text string, line int, visit func(shellCommand) error) (int, error) {
	r := cmdReader{rest: text}
	afterPipe := false
	for {
		before := r.rest
		c, err := r.readCommand()
		c.line = line
		switch {
		case err != nil || len(c.words) == 0:
		case !afterPipe:
			c.words = withoutPrompt(c.words)
			err = visit(c)
		case isCurl(c.words[0]): // any other command after a pipe only shows the response
			err = errUnsupportedPipe
		}
		if err != nil {
			return 0, p.errorAt(line, err)
		}
		written := before[:len(before)-len(r.rest)]
		if strings.ContainsAny(written, "%$") && windowsVariable.MatchString(written) {
			p.caution("a curl command seems to use a Windows variable, such as %NAME%, which stampede sends as it is; " +
				"write {{env.NAME}} to have it filled in")
		}
		line += strings.Count(written, "\n")
		if r.rest == "" || r.rest[0] == '\n' {
			return len(text) - len(strings.TrimPrefix(r.rest, "\n")), nil
		}
		afterPipe = r.rest[0] == '|' && !strings.HasPrefix(r.rest, "||")
		r.rest = strings.TrimLeft(r.rest, "&|")
	}
}

// readCommand reads up to a line break, an & or a pipe.
func (r *cmdReader) readCommand() (shellCommand, error) {
	var c shellCommand
	redirection := "" // the operator, such as < or >, if the next word is its file
	for {
		r.rest = strings.TrimLeft(r.rest, " \t")
		if r.rest == "" || isOneOf(r.rest[0], "\n&|") {
			return c, nil
		}
		if found := cmdContinuation.FindString(r.rest); found != "" {
			r.powerShell = r.powerShell || found[0] == '`'
			r.rest = r.rest[len(found):]
			continue
		}
		if found := cmdRedirection.FindString(r.rest); found != "" {
			r.rest = r.rest[len(found):]
			if !strings.Contains(found, "&") {
				redirection = found
			}
			continue
		}
		word, err := r.readWord()
		switch {
		case err != nil:
			return c, err
		case redirection == "<":
			c.stdin = fileInput(word)
		case redirection == "":
			c.words = append(c.words, word)
		}
		redirection = ""
	}
}

func (r *cmdReader) readWord() (string, error) {
	if r.rest[0] == '\'' {
		found := singleQuotedWord.FindStringSubmatch(r.rest)
		if found == nil {
			return "", errOpenQuote
		}
		r.rest = r.rest[len(found[0]):]
		return strings.ReplaceAll(found[1], `'\''`, "'"), nil
	}
	w := cmdWord{fromBrowser: strings.HasPrefix(r.rest, `^"`) || chromeWordAt(r.rest) != ""}
	length := w.read(r.rest)
	switch {
	case w.runtimeQuoted:
		return "", errOpenQuote
	case r.powerShell && strings.Contains(r.rest[:length], "`\""):
		return "", errors.New("stampede does not read PowerShell's escaped quote (`\"); put the value in single quotes")
	}
	r.rest = r.rest[length:]
	return string(w.text), nil
}

func endsCmdWord(c byte) bool { return isOneOf(c, " \t\n&|<>") }

// cmdWord is one word, as far as it has been read.
type cmdWord struct {
	fromBrowser bool // a browser wrote the word, so every caret is an escape and every backslash is doubled
	text        []byte
	backslashes int // how many have been read but not added to text, because their meaning depends on what follows

	// The two programs can disagree on whether the word is inside quotes, because cmd.exe does not know \".
	runtimeQuoted, cmdQuoted bool
}

// read reads the word that text starts with, and returns its length.
func (w *cmdWord) read(text string) int {
	i := 0
	for ; i < len(text) && (w.runtimeQuoted || !endsCmdWord(text[i])); i++ {
		// First, what cmd.exe does.
		if text[i] == '^' && i+1 < len(text) && w.caretEscapes(text[i+1]) {
			i++
			// A caret at the end of a line drops the line break, and escapes the character after that.
			if text[i] == '\n' && i+1 < len(text) {
				i++
			}
			if !w.runtimeQuoted && isOneOf(text[i], " \t") {
				break
			}
		} else if text[i] == '"' {
			w.cmdQuoted = !w.cmdQuoted
		}

		// Then, what the C runtime does.
		if text[i] == '\\' {
			w.backslashes++
			continue
		}
		escaped := w.addBackslashes(text[i])
		switch {
		case text[i] != '"' || escaped:
			w.text = append(w.text, text[i])
		case w.runtimeQuoted && strings.HasPrefix(text[i+1:], `"`): // a doubled quote stands for one
			w.text = append(w.text, '"')
			w.cmdQuoted = !w.cmdQuoted
			i++
		default:
			w.runtimeQuoted = !w.runtimeQuoted
		}
	}
	w.addBackslashes(' ')
	return i
}

// caretEscapes reports whether a caret is an escape for the next character, and not itself part of the word.
func (w *cmdWord) caretEscapes(next byte) bool {
	if w.fromBrowser || !w.runtimeQuoted {
		return true
	}
	return !w.cmdQuoted && isOneOf(next, "&|<>^\n")
}

// addBackslashes adds the backslashes that came before next to the text, and reports whether the last of them escapes next.
// Firefox and Postman escape $, ` and ! as if for a POSIX shell.
func (w *cmdWord) addBackslashes(next byte) (escaped bool) {
	count := w.backslashes
	w.backslashes = 0
	canBeEscaped := next == '"' || w.runtimeQuoted && isOneOf(next, "$`!")
	escaped = canBeEscaped && count%2 == 1
	if escaped {
		count--
	}
	if next == '"' || w.fromBrowser {
		count = (count + 1) / 2
	}
	w.text = append(w.text, strings.Repeat(`\`, count)...)
	return escaped
}
