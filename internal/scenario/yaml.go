package scenario

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"stampede/internal/spec"
	"stampede/internal/textfile"
)

// Limits on a scenario file. Large bodies and long lists of requests have files of their own.
const (
	maxScenarioSize = 1 * textfile.MiB
	maxNesting      = 64
	maxEntries      = 5000
)

// ReadFile reads a scenario file.
func ReadFile(path string) (Input, error) {
	text, err := textfile.Text(path, maxScenarioSize)
	if err != nil {
		return nil, err
	}
	in, err := ParseYAML(path, text)
	if err == nil {
		in[source] = []Value{{Text: path}}
	}
	return in, err
}

// ParseYAML reads the text of a scenario file. Its errors give a line but never
// quote it, since it may hold a secret.
func ParseYAML(path, text string) (Input, error) {
	d := &document{path: path, anchors: map[string]ast.Node{}}
	tokens := lexer.Tokenize(strings.ReplaceAll(text, "\r\n", "\n"))
	if err := d.checkSize(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, d.errorAt(syntax.GetToken(), "this is not valid YAML (%s); indent with spaces, and quote a value that holds \": \" or starts with @, * or {{", quoted.ReplaceAllString(syntax.GetMessage(), "..."))
	} else if err != nil {
		return nil, fmt.Errorf("%s: this is not valid YAML", path)
	}
	docs := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool {
		return doc.Body == nil || doc.Body.Type() == ast.DirectiveType
	})
	if len(docs) != 1 {
		return nil, fmt.Errorf("%s: a scenario is one YAML document with keys such as url and rate, and this file has %d", path, len(docs))
	}
	for _, node := range ast.Filter(ast.AnchorType, docs[0].Body) {
		anchor := node.(*ast.AnchorNode)
		d.anchors[anchor.Name.GetToken().Value] = anchor.Value
	}
	return d.settings(docs[0].Body, Options)
}

// quoted finds the parts of a parser's message that repeat the file.
var quoted = regexp.MustCompile(`".*"`)

type document struct {
	path    string
	anchors map[string]ast.Node
}

func (d *document) errorAt(at *token.Token, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", d.path, at.Position.Line, fmt.Errorf(format, args...))
}

// checkSize comes before parsing, whose time grows faster than the file.
func (d *document) checkSize(tokens token.Tokens) error {
	var brackets, entries int
	var indents []int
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
			return d.errorAt(t, "a scenario may nest %d deep and hold %d entries, and this one is past that", maxNesting, maxEntries)
		}
	}
	return nil
}

// resolve looks through anchors, aliases and tags.
func (d *document) resolve(node ast.Node) ast.Node {
	for range maxNesting {
		switch n := node.(type) {
		case *ast.AnchorNode:
			node = n.Value
		case *ast.TagNode:
			node = n.Value
		case *ast.AliasNode:
			target, ok := d.anchors[n.Value.GetToken().Value]
			if !ok {
				return node
			}
			node = target
		default:
			return node
		}
	}
	return node
}

// settings reads a mapping whose keys are among options.
func (d *document) settings(node ast.Node, options []Option) (Input, error) {
	mapping, ok := d.resolve(node).(*ast.MappingNode)
	if !ok {
		return nil, d.errorAt(node.GetToken(), "expected keys and values, such as \"url: http://localhost:8080\"")
	}
	in := Input{}
	for _, entry := range mapping.Values {
		key := entry.Key.GetToken()
		name := strings.ReplaceAll(strings.ToLower(key.Value), "_", "-")
		if other, isAlias := keyAliases[name]; isAlias {
			name = other
		}
		at := slices.IndexFunc(options, func(o Option) bool { return o.Name == name })
		switch {
		case at < 0:
			return nil, d.errorAt(key, "%w", spec.Unknown("key", key.Value, optionNames(options)))
		case in[name] != nil:
			return nil, d.errorAt(key, "%s is given twice", name)
		}
		var err error
		if name == "requests" {
			if in[name], err = d.requests(entry.Value); err != nil {
				return nil, err
			}
		} else if in[name], err = d.values(options[at], entry.Value); err != nil {
			return nil, d.errorAt(key, "%s: %w", name, err)
		}
	}
	return in, nil
}

func (d *document) requests(node ast.Node) ([]Value, error) {
	list, ok := d.resolve(node).(*ast.SequenceNode)
	if !ok || len(list.Values) == 0 {
		return nil, d.errorAt(node.GetToken(), "requests is a list, whose entries start as in \"- url: /health\"")
	}
	values := make([]Value, len(list.Values))
	for i, item := range list.Values {
		keys, err := d.settings(item, RequestOptions)
		if err != nil {
			return nil, err
		}
		values[i] = Value{Keys: keys, Place: fmt.Sprintf("%s:%d", d.path, item.GetToken().Position.Line)}
	}
	return values, nil
}

// keyAliases lets a list have the plural name that people reach for.
var keyAliases = map[string]string{"headers": "header", "faults": "fault", "policies": "retry", "checks": "check", "thresholds": "threshold"}

func (d *document) values(option Option, node ast.Node) ([]Value, error) {
	values := []Value{}
	for _, item := range d.items(option, d.resolve(node)) {
		text, err := d.text(option, item)
		if err != nil {
			return nil, err
		}
		// In [fixed:delay=1s,retries=3], YAML takes the comma for the end of an item.
		if last := len(values) - 1; last >= 0 && (option.Name == "retry" || option.Name == "fault") && strayKey.MatchString(text) {
			values[last].Text += "," + text
			continue
		}
		place := fmt.Sprintf("%s:%d: %s", d.path, item.GetToken().Position.Line, option.Name)
		values = append(values, Value{Text: text, Place: place, Dir: filepath.Dir(d.path)})
	}
	return values, nil
}

var strayKey = regexp.MustCompile(`^[a-z-]+=[^:]*$`)

// items splits the value of an option that repeats into one node for each use.
func (d *document) items(option Option, node ast.Node) []ast.Node {
	var items []ast.Node
	switch n := node.(type) {
	case *ast.SequenceNode:
		if !option.Repeats {
			break
		}
		for _, item := range n.Values {
			if item = d.resolve(item); item.Type() == ast.MappingType {
				items = append(items, d.items(option, item)...)
			} else {
				items = append(items, item)
			}
		}
		return items
	case *ast.MappingNode:
		if !option.Repeats {
			break
		}
		for _, entry := range n.Values {
			items = append(items, entry)
		}
		return items
	}
	return []ast.Node{node}
}

// text writes one value as it would be typed after its flag.
func (d *document) text(option Option, node ast.Node) (string, error) {
	if entry, ok := node.(*ast.MappingValueNode); ok { // "Name: value", or "fixed: {delay: 1s}"
		value, err := d.entryText(entry)
		return entry.Key.GetToken().Value + ":" + value, err
	}
	if option.Name == "body" && (node.Type() == ast.MappingType || node.Type() == ast.SequenceType) {
		return bodyJSON(node)
	}
	return d.scalar(node)
}

func (d *document) entryText(entry *ast.MappingValueNode) (string, error) {
	switch value := d.resolve(entry.Value).(type) {
	case *ast.NullNode:
		return "", nil
	case *ast.MappingNode:
		var pairs []string
		for _, key := range value.Values {
			text, err := d.scalar(key.Value)
			if err != nil {
				return "", err
			}
			pairs = append(pairs, key.Key.GetToken().Value+"="+text)
		}
		return strings.Join(pairs, ","), nil
	default:
		return d.scalar(value)
	}
}

// scalar keeps a value's own spelling, so that YAML's types change nothing.
func (d *document) scalar(node ast.Node) (string, error) {
	switch n := d.resolve(node).(type) {
	case *ast.NullNode:
		return "", errors.New("the value is missing")
	case *ast.LiteralNode:
		return n.Value.Value, nil
	case *ast.AliasNode, *ast.AnchorNode:
		return "", errors.New("an alias names no anchor; quote a value that starts with *")
	case ast.ScalarNode:
		return n.GetToken().Value, nil
	}
	return "", errors.New("expected one value, not a list or keys; quote a value that starts with { or [")
}

// bodyJSON lets a JSON body be written in place.
func bodyJSON(node ast.Node) (string, error) {
	for _, mapping := range ast.Filter(ast.MappingValueType, node) {
		if _, ok := mapping.(*ast.MappingValueNode).Key.(ast.ScalarNode); !ok {
			return "", errors.New("YAML reads {{ as keys; put the template, or the whole body, in quotes")
		}
	}
	if len(ast.Filter(ast.AliasType, node)) > 0 {
		return "", errors.New("a body cannot hold aliases") // a few lines of them can expand to gigabytes
	}
	text, err := yaml.YAMLToJSON([]byte(node.String()))
	if err != nil {
		return "", errors.New("the body cannot be written as JSON; quote it")
	}
	return strings.TrimSpace(string(text)), nil
}
