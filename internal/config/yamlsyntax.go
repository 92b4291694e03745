package config

import (
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// parseDocument reads text as one YAML document.
func parseDocument(text string) (*node, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if endsInTag.MatchString(text) {
		text += "\n" // or the lexer drops the tag
	}
	tokens := lexer.Tokenize(hide(text))
	if err := checkSize(tokens); err != nil {
		return nil, err
	}
	if err := checkScalars(tokens, utf8.ValidString(text)); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey()) // the composer refuses those, and says why
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, errorAt(syntax.GetToken().Position.Line,
			"this is not valid YAML (%s); indent with spaces, and quote a value that holds \": \" or starts with @, * or {",
			quoted.ReplaceAllString(syntax.GetMessage(), "..."))
	}
	if err != nil {
		return nil, errors.New("this is not valid YAML")
	}
	docs := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool {
		return doc.Body == nil || doc.Body.Type() == ast.DirectiveType
	})
	if len(docs) != 1 {
		return nil, fmt.Errorf("a scenario is one YAML document with keys such as url and rate, and this file has %d documents",
			len(docs))
	}
	c := composer{anchors: map[string]*anchor{}}
	return c.compose(docs[0].Body)
}

var (
	// quoted finds the parts of a parser's message that repeat the file.
	quoted    = regexp.MustCompile(`".*"`)
	endsInTag = regexp.MustCompile(`[:-] +!\S*$`)
)

// The lexer is given words in place of the text that it would misread. They are random so that no file holds them.
var (
	// It would read the braces of an unquoted template as mappings.
	openBraces  = rand.Text()
	closeBraces = rand.Text()
	// It would read the \u of "C:\users" as an escape, and make up a character for it.
	strayBackslash = rand.Text()

	reveal = strings.NewReplacer(openBraces, "{{", closeBraces, "}}", strayBackslash, `\`)
)

// inBraces takes quotes only in pairs, so that a match cannot start inside a string and end outside it.
var inBraces = regexp.MustCompile(`\{\{((?:[^{}"'\n]|"[^{}"\n]*")*)\}\}`)

// escape matches a backslash, and what follows if that names a character. A surrogate does so only in a pair.
var escape = regexp.MustCompile(`\\(?:[^xuU]|x[[:xdigit:]]{2}|U00(?:0[[:xdigit:]]|10)[[:xdigit:]]{4}|` +
	`u(?i:d[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|d[0-7][0-9a-f]{2}|[0-9a-ce-f][0-9a-f]{3}))?`)

// hide replaces what the lexer would misread. reveal puts it back.
func hide(text string) string {
	text = inBraces.ReplaceAllString(text, openBraces+"${1}"+closeBraces)
	return escape.ReplaceAllStringFunc(text, func(found string) string {
		if found == `\` {
			return strayBackslash
		}
		return found
	})
}

// checkSize comes before parsing, whose time grows faster than the file.
func checkSize(tokens token.Tokens) error {
	var brackets int  // that are open
	var entries int   // so far
	var indents []int // the columns of the blocks that are open
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			entries++
			column := t.Position.Column
			if t.Type == token.MappingValueType && t.Prev != nil {
				column = t.Prev.Position.Column
			}
			if brackets == 0 {
				indents = append(slices.DeleteFunc(indents, func(c int) bool { return c >= column }), column)
			}
		default:
		}
		if brackets+len(indents) > maxNesting || entries > maxEntries {
			return errorAt(t.Position.Line,
				"this file is too large or too deeply nested; a scenario may nest %d deep and hold %d entries",
				maxNesting, maxEntries)
		}
	}
	return nil
}

// checkScalars refuses text that the lexer would turn into other characters.
func checkScalars(tokens token.Tokens, isUTF8 bool) error {
	for _, t := range tokens {
		if !isUTF8 && t.Type != token.CommentType && strings.ContainsRune(t.Value, utf8.RuneError) {
			return errorAt(t.Position.Line, "the text is not UTF-8; save the file as UTF-8")
		}
		if t.Type == token.DoubleQuoteType && strings.Contains(t.Value, strayBackslash) {
			return errorAt(t.Position.Line,
				`a \x or \u in double quotes names no character; write a backslash as \\, or use single quotes`)
		}
	}
	return nil
}

// scalarOf returns a scalar as it was written.
func scalarOf(syntax ast.Node) *node {
	t := syntax.GetToken()
	n := &node{kind: plainNode, line: t.Position.Line, text: t.Value}
	switch block, isBlock := syntax.(*ast.LiteralNode); {
	case isBlock:
		n.kind = stringNode
		n.text = blockText(block)
	case t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType:
		n.kind = stringNode
	case t.Type == token.ImplicitNullType:
		n.kind = nullNode
		n.text = ""
	case t.Type == token.NullType:
		n.kind = nullNode
	default:
		// The lexer's value lacks any tabs, and all of a key before a final <<.
		if written := strings.Trim(t.Origin, " \t\r\n"); !strings.ContainsAny(written, "\r\n") {
			n.text = written
		}
	}
	n.text = reveal.Replace(n.text)
	return n
}

// blockText puts back the spaces at the end of a last line, which the lexer strips with the line break after |- and >-.
func blockText(block *ast.LiteralNode) string {
	text, written := block.Value.Value, block.Value.GetToken().Origin
	if text == "" || !strings.Contains(block.Start.Value, "-") {
		return text
	}
	spaces, _, _ := strings.Cut(written[len(strings.TrimRight(written, " \n")):], "\n")
	return strings.TrimRight(text, " ") + spaces
}
