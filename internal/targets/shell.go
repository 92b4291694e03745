package targets

import (
	"errors"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// command is the words of one shell command, and the line that it starts on.
type command struct {
	line  int
	words []string
}

var (
	prompt = regexp.MustCompile(`(?m)^[ \t]*\$ +curl`)
	// "Copy as cURL (cmd)" puts carets before quotes and line ends.
	fromCmd = regexp.MustCompile(`(?im)^\s*curl(\.exe)? [^'\n]*(\^"|\^$)`)
	// Spaces after a backslash are invisible, and would end the command there.
	looseContinuation = regexp.MustCompile(`\\[ \t]+\n`)
)

// maxOpenings keeps the parser's recursion in bounds.
const maxOpenings = 100_000

// commands splits text as a shell would. It runs and expands nothing.
func (p *parser) commands(text string) ([]command, error) {
	text = prompt.ReplaceAllString(strings.ReplaceAll(text, "\r\n", "\n"), "curl")
	if fromCmd.MatchString(text[:min(len(text), 1<<16)]) {
		return cmdCommands(text), nil
	}
	if line, tooDeep := unquotedOpenings(text); tooDeep {
		return nil, p.errorAt(line, errors.New("this is a script, not a list of curl commands"))
	}
	var all []command
	var first error
	// The loop is never left early: the parser yields a pending error even after that, which panics.
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(looseContinuation.ReplaceAllString(text, "\\\n"))) {
		switch parse, located := errors.AsType[syntax.ParseError](err); {
		case first != nil:
		case located:
			first = p.errorAt(int(parse.Pos.Line()), errors.New("the command is not whole; is a quote left open?"))
		case err != nil:
			first = p.errorAt(1, errors.New("this cannot be read as shell commands"))
		default:
			var found []command
			found, first = p.calls(statement)
			all = append(all, found...)
		}
	}
	return all, first
}

// unquotedOpenings counts the brackets that could nest, erring on the high side.
func unquotedOpenings(text string) (line int, tooMany bool) {
	openings, quote := 0, byte(0)
	line = 1
	for i := 0; i < len(text) && openings <= maxOpenings; i++ {
		switch c := text[i]; {
		case c == '\n':
			line++
		case c == '\\' && (quote != '\'' || i+1 < len(text) && text[i+1] == '\''):
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && strings.IndexByte("({|", c) >= 0, quote != '\'' && (c == '$' || c == '`'):
			openings++
		}
	}
	return line, openings > maxOpenings
}

func (p *parser) calls(statement *syntax.Stmt) ([]command, error) {
	line := int(statement.Pos().Line())
	if pair, ok := statement.Cmd.(*syntax.BinaryCmd); ok {
		left, err := p.calls(pair.X)
		if err != nil || pair.Op == syntax.Pipe { // "| jq" only shows the answer
			return left, err
		}
		right, err := p.calls(pair.Y)
		return append(left, right...), err
	}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	switch {
	case !ok || len(call.Assigns) > 0:
		return nil, p.errorAt(line, errors.New("expected a curl command; put a URL that holds & in quotes"))
	case statement.Background:
		return nil, p.errorAt(line, errors.New("an & outside quotes would end the command; put the URL in quotes"))
	}
	c := command{line: line}
	for _, word := range call.Args {
		text, err := literal(word.Parts, false)
		if err != nil {
			return nil, p.errorAt(int(word.Pos().Line()), err)
		}
		c.words = append(c.words, text)
	}
	return []command{c}, nil
}

var (
	escapedBare   = regexp.MustCompile(`(?s)\\(.)`)
	escapedQuoted = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// literal takes the quotes off a word.
func literal(parts []syntax.WordPart, quoted bool) (string, error) {
	var text strings.Builder
	for _, part := range parts {
		var piece string
		var err error
		switch part := part.(type) {
		case *syntax.Lit:
			if piece = part.Value; strings.Contains(piece, `\`) {
				piece = map[bool]*regexp.Regexp{false: escapedBare, true: escapedQuoted}[quoted].ReplaceAllString(piece, "$1")
			}
		case *syntax.SglQuoted:
			if piece = part.Value; part.Dollar {
				piece, _, err = expand.Format(nil, piece, nil)
			}
		case *syntax.DblQuoted:
			piece, err = literal(part.Parts, true)
		default:
			err = errors.New("stampede runs no shell, so $NAME and $(...) have no value; write {{env.NAME}}")
		}
		if err != nil {
			return "", err
		}
		text.WriteString(piece)
	}
	return text.String(), nil
}
