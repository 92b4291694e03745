package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// A few lines of aliases can stand for gigabytes, so a document is measured as if they were written out.
const (
	maxExpandedMiB = 64
	nodeSize       = 64 // what each value counts for, beside its text
)

type nodeKind int

const (
	nullNode   nodeKind = iota
	plainNode           // a scalar without quotes, whose spelling decides its type
	stringNode          // any other scalar
	listNode
	mappingNode
)

// node is a YAML value with its aliases resolved. A scalar keeps its own
// spelling, so that YAML's types change nothing.
type node struct {
	kind  nodeKind
	line  int
	text  string
	items []*node
	pairs []pair // as written; see entries
	depth int    // of the lists and mappings in it
}

func (n *node) isCollection() bool { return n.kind == listNode || n.kind == mappingNode }

// pair is a key and its value, or a merge key and the mappings that it names.
type pair struct {
	key    string
	line   int
	value  *node
	merges []*node
	// definesAnchor says that the value is, or holds, an anchor.
	definesAnchor bool
}

// entries returns a mapping's pairs, with those that it merges in place of its
// merge key. Its own keys win, and then the earlier merge. Keys that fold alike are one key.
func (n *node) entries(fold func(key string) string) []pair {
	taken := map[string]bool{}
	for _, own := range n.pairs {
		if own.value != nil {
			taken[fold(own.key)] = true
		}
	}
	var all []pair
	for _, own := range n.pairs {
		if own.value != nil {
			all = append(all, own)
		}
		for _, merged := range own.merges {
			added := slices.DeleteFunc(merged.entries(fold), func(p pair) bool { return taken[fold(p.key)] })
			for _, p := range added {
				taken[fold(p.key)] = true
			}
			all = append(all, added...)
		}
	}
	return all
}

func exactKey(key string) string { return key }

// lineError is a mistake at a line of a scenario file.
type lineError struct {
	line int
	error
}

// lineOf is the line that err is about, or zero if it is about the whole file.
func lineOf(err error) int {
	at, _ := errors.AsType[lineError](err)
	return at.line
}

func errorAt(line int, format string, args ...any) error {
	return lineError{line, fmt.Errorf(format, args...)}
}

// composer turns a syntax tree into nodes. It goes in the file's order, since an alias names the last anchor before it.
type composer struct {
	anchors map[string]*anchor
	defined int // anchors so far
	size    int // of the document so far
}

type anchor struct {
	value *node // nil while it is being read
	size  int
}

func (c *composer) compose(syntax ast.Node) (*node, error) {
	line := syntax.GetToken().Position.Line
	c.size += nodeSize
	switch s := syntax.(type) {
	case *ast.AnchorNode:
		return c.anchor(s, line)
	case *ast.AliasNode:
		return c.alias(s, line)
	case *ast.TagNode:
		return c.tagged(s, line)
	case *ast.MappingKeyNode:
		return c.compose(s.Value)
	case *ast.SequenceNode:
		return c.list(s, line)
	case *ast.MappingNode:
		return c.mapping(s.Values, line)
	case *ast.MappingValueNode:
		return c.mapping([]*ast.MappingValueNode{s}, line)
	}
	n := scalarOf(syntax)
	c.size += len(n.text)
	return n, nil
}

func (c *composer) anchor(syntax *ast.AnchorNode, line int) (*node, error) {
	if syntax.Value.GetToken().Type == token.ImplicitNullType {
		return nil, errorAt(line, "the anchor has no value; quote a value that starts with &")
	}
	a := new(anchor)
	sizeBefore := c.size
	c.anchors[syntax.Name.GetToken().Value] = a
	c.defined++
	value, err := c.compose(syntax.Value)
	a.value = value
	a.size = c.size - sizeBefore
	return value, err
}

func (c *composer) alias(syntax *ast.AliasNode, line int) (*node, error) {
	a := c.anchors[syntax.Value.GetToken().Value]
	switch {
	case a == nil:
		return nil, errorAt(line, "an alias names no anchor above it; define that first, or quote a value that starts with *")
	case a.value == nil:
		return nil, errorAt(line, "an alias is inside its own anchor, so the value would never end")
	}
	c.size += a.size
	if c.size > maxExpandedMiB<<20 {
		return nil, errorAt(line, "this file is too large once its aliases are expanded; a scenario may be %d MiB",
			maxExpandedMiB)
	}
	return a.value, nil
}

const unknownTag = "this tag has no meaning here; quote a value that starts with !, and write a variable as {{env.NAME}}"

func (c *composer) tagged(syntax *ast.TagNode, line int) (*node, error) {
	n, err := c.compose(syntax.Value)
	if err != nil {
		return nil, err
	}
	tag := syntax.Start.Value
	if n.isCollection() {
		if tag != "!!map" && tag != "!!seq" {
			return nil, errorAt(line, "%s", unknownTag)
		}
		return n, nil
	}
	switch tag {
	case "!!null":
		n.kind = nullNode
	case "!!str", "!!timestamp", "!":
		n.kind = stringNode
	case "!!int", "!!float", "!!bool":
		if _, ok := bareJSON(n.text); !ok {
			return nil, errorAt(line, "a value tagged %s must be spelled as JSON does; respell it, or remove the tag", tag)
		}
		n.kind = plainNode
	default:
		return nil, errorAt(line, "%s", unknownTag)
	}
	return n, nil
}

func (c *composer) list(syntax *ast.SequenceNode, line int) (*node, error) {
	list := &node{kind: listNode, line: line}
	for _, value := range syntax.Values {
		item, err := c.child(list, value)
		if err != nil {
			return nil, err
		}
		list.items = append(list.items, item)
	}
	return list, nil
}

// child composes a part of parent. Aliases can nest it deeper than the file's text does.
func (c *composer) child(parent *node, syntax ast.Node) (*node, error) {
	n, err := c.compose(syntax)
	if err != nil {
		return nil, err
	}
	parent.depth = max(parent.depth, n.depth+1)
	if parent.depth > maxNesting {
		return nil, errorAt(parent.line,
			"this file is too deeply nested once its aliases are expanded; a scenario may nest %d deep", maxNesting)
	}
	return n, nil
}

func (c *composer) mapping(entries []*ast.MappingValueNode, line int) (*node, error) {
	mapping := &node{kind: mappingNode, line: line}
	firstLines := map[string]int{}
	for _, entry := range entries {
		p, err := c.pair(mapping, entry)
		if err != nil {
			return nil, err
		}
		switch first, repeats := firstLines[p.key]; {
		case repeats && p.value == nil:
			return nil, errorAt(p.line, "<< is given twice; merge several as in \"<<: [*a, *b]\"")
		case repeats:
			return nil, errorAt(p.line, "this key is given twice, first on line %d", first)
		}
		firstLines[p.key] = p.line
		mapping.pairs = append(mapping.pairs, p)
	}
	return mapping, nil
}

func (c *composer) pair(mapping *node, entry *ast.MappingValueNode) (pair, error) {
	key, err := c.compose(entry.Key)
	if err != nil {
		return pair{}, err
	}
	p := pair{key: key.text, line: entry.Key.GetToken().Position.Line}
	if key.isCollection() {
		return p, errorAt(p.line, "a key must be text, not a list or keys")
	}
	definedBefore := c.defined
	value, err := c.child(mapping, entry.Value)
	if err != nil {
		return p, err
	}
	if key.kind != plainNode || key.text != "<<" {
		p.value = value
		p.definesAnchor = c.defined > definedBefore
		return p, nil
	}
	p.merges = []*node{value}
	if value.kind == listNode {
		p.merges = value.items
	}
	if slices.ContainsFunc(p.merges, func(n *node) bool { return n.kind != mappingNode }) {
		return p, errorAt(p.line, "<< merges keys, as in \"<<: *name\" or \"<<: [*a, *b]\", "+
			"so its value must be a mapping or a list of mappings")
	}
	return p, nil
}
