package targets

import (
	"errors"
	"regexp"
	"strings"
)

var (
	// Postman can end its lines with PowerShell's backtick, and keep a POSIX shell's single quotes.
	cmdContinuation  = regexp.MustCompile("^[\\^`][ \t]*\n")
	singleQuotedWord = regexp.MustCompile(`^'((?:'\\''|[^'])*)'`)

	cmdRedirection = regexp.MustCompile(`^\d?(?:>&\d|>>?|<)`)
	// windowsVariable matches %TOKEN% and $env:TOKEN, but not %E2%80.
	windowsVariable = regexp.MustCompile(`%[A-Z_][A-Z0-9_]{2,}%(?:$|[^0-9A-Fa-f])|\$env:`)
)

// cmdReader splits a command as Windows does: cmd.exe takes out the carets, and the C runtime the quotes.
// Where a browser's copy would not survive that, it reads what the browser meant.
type cmdReader struct {
	rest       string
	powerShell bool // a line ended in a backtick
}

// readCmdLine visits the commands of the logical line that text starts with, and returns its length.
func (p *parser) readCmdLine(text string, line int, visit func(command) error) (int, error) {
	r := cmdReader{rest: text}
	for piped := false; ; {
		before := r.rest
		c, err := r.command()
		c.line = line
		switch {
		case err != nil || len(c.words) == 0:
		case !piped:
			c.words = withoutPrompt(c.words)
			err = visit(c)
		case isCurl(c.words[0]):
			err = errNotPiped
		}
		if err != nil {
			return 0, p.errorAt(line, err)
		}
		written := before[:len(before)-len(r.rest)]
		if strings.ContainsAny(written, "%$") && windowsVariable.MatchString(written) {
			p.Cautions = appendOnce(p.Cautions, "a curl command seems to name a variable of Windows, which is sent as it is; "+
				"write {{env.NAME}} to fill one in")
		}
		line += strings.Count(written, "\n")
		if r.rest == "" || r.rest[0] == '\n' {
			return len(text) - len(strings.TrimPrefix(r.rest, "\n")), nil
		}
		piped = r.rest[0] == '|' && !strings.HasPrefix(r.rest, "||")
		r.rest = strings.TrimLeft(r.rest, "&|")
	}
}

// command reads up to a line break, an & or a pipe.
func (r *cmdReader) command() (command, error) {
	var c command
	redirection := "" // which the next word is the file of
	for {
		r.rest = strings.TrimLeft(r.rest, " \t")
		if r.rest == "" || strings.IndexByte("\n&|", r.rest[0]) >= 0 {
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
		word, err := r.word()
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

func (r *cmdReader) word() (string, error) {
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
	case w.quoted:
		return "", errOpenQuote
	case r.powerShell && strings.Contains(r.rest[:length], "`\""):
		return "", errors.New("stampede does not read PowerShell's `\"; put the value in single quotes")
	}
	r.rest = r.rest[length:]
	return string(w.text), nil
}

func endsCmdWord(c byte) bool { return strings.IndexByte(" \t\n&|<>", c) >= 0 }

// cmdWord is one word, as far as it has been read.
type cmdWord struct {
	// fromBrowser says that every caret is an escape, and every backslash is doubled.
	fromBrowser bool
	text        []byte
	backslashes int  // that are not in text yet, since they mean what the next character makes them
	quoted      bool // to the C runtime
	cmdQuoted   bool // to cmd.exe, which does not know \"
}

// read takes the word that text starts with, and returns its length.
func (w *cmdWord) read(text string) int {
	i := 0
	for ; i < len(text) && (w.quoted || !endsCmdWord(text[i])); i++ {
		if text[i] == '^' && i+1 < len(text) && w.caretEscapes(text[i+1]) {
			i++
			// A caret at a line's end drops the line break, and escapes what follows.
			if text[i] == '\n' && i+1 < len(text) {
				i++
			}
			if !w.quoted && (text[i] == ' ' || text[i] == '\t') {
				break
			}
		} else if text[i] == '"' {
			w.cmdQuoted = !w.cmdQuoted
		}
		if text[i] == '\\' {
			w.backslashes++
			continue
		}
		switch escaped := w.addBackslashes(text[i]); {
		case text[i] != '"' || escaped:
			w.text = append(w.text, text[i])
		case w.quoted && strings.HasPrefix(text[i+1:], `"`):
			w.text, w.cmdQuoted = append(w.text, '"'), !w.cmdQuoted
			i++
		default:
			w.quoted = !w.quoted
		}
	}
	w.addBackslashes(' ')
	return i
}

func (w *cmdWord) caretEscapes(next byte) bool {
	return w.fromBrowser || !w.quoted || !w.cmdQuoted && strings.IndexByte("&|<>^\n", next) >= 0
}

// addBackslashes adds those that came before next, and reports whether one of them escapes it.
// Firefox and Postman escape $, ` and ! as if for a POSIX shell.
func (w *cmdWord) addBackslashes(next byte) (escaped bool) {
	count := w.backslashes
	w.backslashes = 0
	escaped = count%2 == 1 && (next == '"' || w.quoted && strings.IndexByte("$`!", next) >= 0)
	if escaped {
		count--
	}
	if next == '"' || w.fromBrowser {
		count = (count + 1) / 2
	}
	w.text = append(w.text, strings.Repeat(`\`, count)...)
	return escaped
}
