package targets

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

var errOpenQuote = errors.New("the command is not whole; is a quote left open?")

// posixReader reads commands that were written for a POSIX shell.
type posixReader struct {
	*parser
	syntax *syntax.Parser
	visit  func(command) error
	first  int // the line of the file on which the text being read starts
}

func (r *posixReader) read(text []byte, firstLine int) error {
	if len(text) == 0 {
		return nil
	}
	r.first = firstLine
	var first error
	// The loop is never left early: the parser yields a pending error even after that, which panics.
	for statement, err := range r.syntax.StmtsSeq(bytes.NewReader(text)) {
		switch parse, located := errors.AsType[syntax.ParseError](err); {
		case first != nil:
		case located && strings.Contains(parse.Text, "here-document"):
			first = r.errorAt(r.line(parse.Pos), errors.New("the heredoc has no end; put its closing word alone on a line"))
		case located:
			first = r.errorAt(r.line(parse.Pos), errOpenQuote)
		case err != nil:
			first = r.errorAt(firstLine, errors.New("this cannot be read as shell commands"))
		default:
			first = r.statement(statement)
		}
	}
	return first
}

func (r *posixReader) line(at syntax.Pos) int { return r.first + int(at.Line()) - 1 }

func (r *posixReader) statement(statement *syntax.Stmt) error {
	// An & that touches the word before it was meant as part of a URL.
	if statement.Background && statement.Cmd != nil && statement.Semicolon.Offset() == statement.Cmd.End().Offset() {
		return r.errorAt(r.line(statement.Pos()), errors.New("an & outside quotes would end the command; put the URL in quotes"))
	}
	if pair, ok := statement.Cmd.(*syntax.BinaryCmd); ok && !isPipe(pair) {
		if err := r.statement(pair.X); err != nil {
			return err
		}
		return r.statement(pair.Y)
	}
	return r.pipeline(stages(statement))
}

func isPipe(pair *syntax.BinaryCmd) bool { return pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll }

func stages(statement *syntax.Stmt) []*syntax.Stmt {
	if pair, ok := statement.Cmd.(*syntax.BinaryCmd); ok && isPipe(pair) {
		return append(stages(pair.X), stages(pair.Y)...)
	}
	return []*syntax.Stmt{statement}
}

// pipeline visits the last curl of a pipeline. What follows that, such as jq, only shows the response.
func (r *posixReader) pipeline(stages []*syntax.Stmt) error {
	for len(stages) > 1 && !callsCurl(stages[len(stages)-1]) {
		stages = stages[:len(stages)-1]
	}
	var piped input
	for i, stage := range stages {
		c, err := r.command(stage, piped)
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

func (r *posixReader) command(statement *syntax.Stmt, piped input) (command, error) {
	c := command{line: r.line(statement.Pos()), stdin: piped}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	switch {
	case !ok:
		return c, r.errorAt(c.line, errors.New("expected a curl command; stampede runs no shell, and so no loop or test"))
	case len(call.Assigns) > 0:
		return c, r.errorAt(c.line, errors.New("expected a curl command; export variables first, and write {{env.NAME}}"))
	}
	c.words = make([]string, len(call.Args))
	for i, word := range call.Args {
		var err error
		if c.words[i], err = literal(word.Parts, backslashed); err != nil {
			return c, r.errorAt(r.line(word.Pos()), err)
		}
	}
	c.words = withoutPrompt(c.words)
	for _, redirect := range statement.Redirs {
		if err := c.stdin.redirect(redirect); err != nil {
			return c, r.errorAt(r.line(redirect.Pos()), err)
		}
	}
	return c, nil
}

// withoutPrompt drops what may have been pasted along in front of a command.
func withoutPrompt(words []string) []string {
	words[0] = strings.TrimPrefix(words[0], "\ufeff") // where files were joined
	if words[0] == "$" && len(words) > 1 {
		return words[1:]
	}
	return words
}

// What a backslash escapes: outside quotes, in double quotes, and in a heredoc.
var (
	backslashed          = regexp.MustCompile(`(?s)\\(.)`)
	backslashedInQuotes  = regexp.MustCompile("\\\\([$`\"\\\\])")
	backslashedInHeredoc = regexp.MustCompile("\\\\([$`\\\\])")
)

// literal takes the quotes off a word.
func literal(parts []syntax.WordPart, escaped *regexp.Regexp) (string, error) {
	var text strings.Builder
	for _, part := range parts {
		var piece string
		var err error
		switch part := part.(type) {
		case *syntax.Lit:
			if piece = part.Value; escaped != nil && strings.Contains(piece, `\`) {
				piece = escaped.ReplaceAllString(piece, "$1")
			}
		case *syntax.SglQuoted:
			if piece = part.Value; part.Dollar {
				piece, _, err = expand.Format(nil, piece, nil)
			}
		case *syntax.DblQuoted:
			piece, err = literal(part.Parts, backslashedInQuotes)
		case *syntax.ParamExp:
			err = errors.New(`stampede runs no shell, so $NAME has no value; write {{env.NAME}}, or \$ for a dollar sign`)
		default:
			err = errors.New("stampede runs no shell, so $(...) has no value; write {{env.NAME}}, or --data-binary @FILE for a body")
		}
		if err != nil {
			return "", err
		}
		text.WriteString(piece)
	}
	return text.String(), nil
}
