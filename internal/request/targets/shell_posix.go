package targets

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// posixReader reads commands that were written for a POSIX shell.
type posixReader struct {
	*parser
	syntax    *syntax.Parser
	visit     func(shellCommand) error
	firstLine int // the line of the file on which the text that is given to read starts
}

// read visits the commands in text, and returns the first error.
func (r *posixReader) read(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	var firstErr error
	// The loop must not be left early. The parser would still yield any pending error, and that panics.
	for statement, err := range r.syntax.StmtsSeq(bytes.NewReader(text)) {
		switch {
		case firstErr != nil:
		case err != nil:
			firstErr = r.syntaxError(err)
		default:
			firstErr = r.readStatement(statement)
		}
	}
	return firstErr
}

// syntaxError replaces an error of the shell parser, which could quote a secret.
func (r *posixReader) syntaxError(err error) error {
	parseErr, hasPosition := errors.AsType[syntax.ParseError](err)
	switch {
	case !hasPosition:
		return r.errorAt(r.firstLine, errors.New("this cannot be read as shell commands"))
	case strings.Contains(parseErr.Text, "here-document"): // the library has no other way to tell
		return r.errorAt(r.line(parseErr.Pos), errors.New("the heredoc has no end; put its closing word alone on a line"))
	}
	return r.errorAt(r.line(parseErr.Pos), errOpenQuote)
}

func (r *posixReader) line(at syntax.Pos) int { return r.firstLine + int(at.Line()) - 1 }

func (r *posixReader) readStatement(statement *syntax.Stmt) error {
	if endsInStrayAmpersand(statement) {
		return r.errorAt(r.line(statement.Pos()), errors.New("an & outside quotes would end the command; put the URL in quotes"))
	}
	if pair, ok := statement.Cmd.(*syntax.BinaryCmd); ok && !isPipe(pair) {
		if err := r.readStatement(pair.X); err != nil {
			return err
		}
		return r.readStatement(pair.Y)
	}
	return r.readPipeline(pipelineStages(statement))
}

// endsInStrayAmpersand reports whether an & directly follows a command's last word, and so was meant as part of a URL.
func endsInStrayAmpersand(statement *syntax.Stmt) bool {
	if !statement.Background || statement.Cmd == nil {
		return false
	}
	return statement.Semicolon.Offset() == statement.Cmd.End().Offset()
}

func isPipe(pair *syntax.BinaryCmd) bool { return pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll }

func pipelineStages(statement *syntax.Stmt) []*syntax.Stmt {
	if pair, ok := statement.Cmd.(*syntax.BinaryCmd); ok && isPipe(pair) {
		return append(pipelineStages(pair.X), pipelineStages(pair.Y)...)
	}
	return []*syntax.Stmt{statement}
}

// readPipeline visits the last curl of a pipeline, with the output of the commands before it as its input.
// The commands after it, such as jq, only show the response, and are ignored.
func (r *posixReader) readPipeline(stages []*syntax.Stmt) error {
	for len(stages) > 1 && !callsCurl(stages[len(stages)-1]) {
		stages = stages[:len(stages)-1]
	}
	var piped input
	for i, stage := range stages {
		c, err := r.readCommand(stage, piped)
		if err != nil {
			return err
		}
		if i < len(stages)-1 {
			piped, err = c.output()
		} else {
			err = r.visit(c)
		}
		if err != nil {
			return r.errorAt(c.line, err)
		}
	}
	return nil
}

func callsCurl(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && isCurl(call.Args[0].Lit())
}

func (r *posixReader) readCommand(statement *syntax.Stmt, piped input) (shellCommand, error) {
	c := shellCommand{line: r.line(statement.Pos()), stdin: piped}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	switch {
	case !ok:
		return c, r.errorAt(c.line, errors.New("expected a curl command; "+
			"stampede runs no shell, so it cannot run a loop or a test"))
	case len(call.Assigns) > 0:
		return c, r.errorAt(c.line, errors.New("expected a curl command; "+
			"export the variable before you run stampede, and write {{env.NAME}} where it is used"))
	}
	c.words = make([]string, len(call.Args))
	for i, word := range call.Args {
		text, err := unquote(word.Parts, backslashed)
		if err != nil {
			return c, r.errorAt(r.line(word.Pos()), err)
		}
		c.words[i] = text
	}
	c.words = withoutPrompt(c.words)
	for _, redirect := range statement.Redirs {
		if err := c.stdin.redirect(redirect); err != nil {
			return c, r.errorAt(r.line(redirect.Pos()), err)
		}
	}
	return c, nil
}

// These match a backslash and the character that it escapes: outside quotes, in double quotes, and in a heredoc.
var (
	backslashed          = regexp.MustCompile(`(?s)\\(.)`)
	backslashedInQuotes  = regexp.MustCompile("\\\\([$`\"\\\\])")
	backslashedInHeredoc = regexp.MustCompile("\\\\([$`\\\\])")
)

// unquote returns the text of a word. escaped matches its backslash escapes, and is nil if it can have none.
func unquote(parts []syntax.WordPart, escaped *regexp.Regexp) (string, error) {
	var text strings.Builder
	for _, part := range parts {
		piece, err := unquotePart(part, escaped)
		if err != nil {
			return "", err
		}
		text.WriteString(piece)
	}
	return text.String(), nil
}

func unquotePart(part syntax.WordPart, escaped *regexp.Regexp) (string, error) {
	switch part := part.(type) {
	case *syntax.Lit:
		if escaped == nil || !strings.Contains(part.Value, `\`) {
			return part.Value, nil
		}
		return escaped.ReplaceAllString(part.Value, "$1"), nil
	case *syntax.SglQuoted:
		if !part.Dollar {
			return part.Value, nil
		}
		text, _, err := expand.Format(nil, part.Value, nil) // $'...' has the same escapes as printf
		return text, err
	case *syntax.DblQuoted:
		return unquote(part.Parts, backslashedInQuotes)
	case *syntax.ParamExp:
		return "", errors.New(`stampede runs no shell, so $NAME is not filled in; write {{env.NAME}}, or \$ for a dollar sign`)
	}
	return "", errors.New("stampede runs no shell, so $(...) is not run; write {{env.NAME}}, or --data-binary @FILE for a body")
}
