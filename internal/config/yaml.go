package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/files"
	"stampede/internal/request/template"
	"stampede/internal/spec"
)

// Limits on a scenario file. Large bodies and long lists of requests have files of their own.
const (
	maxScenarioSize = 1 * files.MiB
	maxNesting      = 64
	maxEntries      = 5000
)

// ReadFile reads a scenario file.
func ReadFile(path string) (Input, error) {
	text, err := files.ReadText(path, maxScenarioSize)
	if err != nil {
		return nil, notAScenario(path, text, err)
	}
	in, err := ParseYAML(path, text)
	if err != nil {
		return nil, notAScenario(path, text, err)
	}
	in[sourceKey] = []Value{{Text: path}}
	return in, nil
}

// ParseYAML reads the text of a scenario file. Its errors give a line but never
// quote it, since it may hold a secret.
func ParseYAML(path, text string) (Input, error) {
	d := document{path}
	in, err := d.parse(text)
	if err == nil {
		return in, nil
	}
	err = d.blameNoBreakSpace(text, err)
	if at, ok := errors.AsType[lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", path, at.line, at.error)
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

// document reads the settings of one file.
type document struct{ path string }

func (d document) parse(text string) (Input, error) {
	root, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	return d.settings(root, Options)
}

// anchorsPrefix starts a key that is there only to define anchors.
const anchorsPrefix = "x-"

// settings reads a mapping whose keys are among options.
func (d document) settings(mapping *node, options []Option) (Input, error) {
	if mapping.kind != mappingNode {
		return nil, errorAt(mapping.line, "expected keys and values, such as \"url: http://localhost:8080\"")
	}
	in := Input{}
	for _, entry := range mapping.entries(optionName) {
		name := optionName(entry.key)
		at := slices.IndexFunc(options, func(o Option) bool { return o.Name == name })
		var err error
		switch {
		case strings.HasPrefix(name, anchorsPrefix):
			if !entry.definesAnchor { // so that a header at the wrong indent is not lost
				err = errorAt(entry.line, "a key that starts with x- is only for defining YAML anchors, "+
					"and this one defines none; if it is an HTTP header, put it under header")
			}
		case at < 0:
			err = errorAt(entry.line, "%w", spec.Unknown("key", entry.key, optionNames(options)))
		case in[name] != nil:
			err = errorAt(entry.line, "%s is given twice", name)
		case name == "requests":
			in[name], err = d.requests(entry.value)
		default:
			in[name], err = d.values(options[at], entry.value)
		}
		if err != nil {
			return nil, err
		}
	}
	return in, nil
}

// keyAliases lets a list have the plural name that people reach for.
var keyAliases = map[string]string{
	"headers":    "header",
	"faults":     "fault",
	"policies":   "retry",
	"checks":     "check",
	"thresholds": "threshold",
}

func optionName(key string) string {
	name := strings.ReplaceAll(strings.ToLower(key), "_", "-")
	if other, isAlias := keyAliases[name]; isAlias {
		return other
	}
	return name
}

func (d document) requests(list *node) ([]Value, error) {
	if len(list.items) == 0 {
		return nil, errorAt(list.line, "requests must be a list, with entries such as \"- url: /health\"")
	}
	values := make([]Value, len(list.items))
	for i, item := range list.items {
		keys, err := d.settings(item, entryOptions)
		if err != nil {
			return nil, err
		}
		values[i] = Value{Keys: keys, Place: fmt.Sprintf("%s:%d", d.path, item.line)}
	}
	return values, nil
}

// templateContexts has the options that may hold templates.
var templateContexts = map[string]template.Context{
	"url":    template.Target,
	"header": template.Header,
	"body":   template.Text,
	"check":  template.Text,
}

func (d document) values(option Option, n *node) ([]Value, error) {
	uses, err := usesOf(option, n)
	if err != nil {
		return nil, err
	}
	values := []Value{}
	for _, use := range uses {
		if context, ok := templateContexts[option.Name]; ok { // here, while the line is known
			if err := template.Check(use.text, context); err != nil {
				return nil, errorAt(use.line, "%s: %w", option.Name, err)
			}
		}
		// In [fixed:delay=1s,retries=3], YAML takes the comma for the end of an item.
		if len(values) > 0 && takesKeys(option) && strayKey.MatchString(use.text) {
			values[len(values)-1].Text += "," + use.text
			continue
		}
		place := fmt.Sprintf("%s:%d: %s", d.path, use.line, option.Name)
		values = append(values, Value{Text: use.text, Place: place, Dir: filepath.Dir(d.path)})
	}
	return values, nil
}

// strayKey matches a key=value that has no name in front of it.
var strayKey = regexp.MustCompile(`^[a-z-]+=[^:]*$`)

// takesKeys reports whether an option's values are written as name:key=value,key=value.
func takesKeys(option Option) bool { return option.Name == "retry" || option.Name == "fault" }

// use is one value of an option, as it would be typed after its flag.
type use struct {
	text string
	line int
}

func usesOf(option Option, n *node) ([]use, error) {
	switch {
	case option.Name == "body" && n.isCollection():
		body, err := appendJSON(nil, n)
		return []use{{string(body), n.line}}, err
	case option.Repeats && n.kind == listNode:
		return usesInList(option, n)
	case option.Repeats && n.kind == mappingNode:
		return usesInMapping(option, n)
	case option.Repeats && n.kind == plainNode && brokenListItem.MatchString(n.text):
		return nil, errorAt(n.line, "%s", noBreakAdvice)
	}
	text, err := scalarText(option, n)
	return []use{{text, n.line}}, err
}

// usesInList flattens nested lists, so that [*shared, own] adds an entry to a list that has an anchor.
func usesInList(option Option, list *node) ([]use, error) {
	var all []use
	for _, item := range list.items {
		uses, err := usesOf(option, item)
		if err != nil {
			return nil, err
		}
		all = append(all, uses...)
		if len(all) > maxEntries {
			return nil, errorAt(list.line, "%s: this list is too long once its aliases are expanded; a list may hold %d entries",
				option.Name, maxEntries)
		}
	}
	return all, nil
}

// usesInMapping reads "Name: value", or "fixed: {delay: 1s}".
func usesInMapping(option Option, mapping *node) ([]use, error) {
	var uses []use
	for _, entry := range mapping.entries(strings.ToLower) {
		var text string
		var err error
		switch {
		case entry.value.kind == nullNode:
		case entry.value.kind == mappingNode && takesKeys(option):
			text, err = keysText(option, entry.value)
		default:
			text, err = scalarText(option, entry.value)
		}
		if err != nil {
			return nil, err
		}
		uses = append(uses, use{entry.key + ":" + text, entry.line})
	}
	return uses, nil
}

func keysText(option Option, mapping *node) (string, error) {
	var pairs []string
	for _, entry := range mapping.entries(strings.ToLower) {
		text, err := scalarText(option, entry.value)
		if err != nil {
			return "", err
		}
		pairs = append(pairs, entry.key+"="+text)
	}
	return strings.Join(pairs, ","), nil
}

func scalarText(option Option, n *node) (string, error) {
	switch n.kind {
	case nullNode:
		return "", errorAt(n.line, "%s: the value is missing", option.Name)
	case listNode, mappingNode:
		return "", errorAt(n.line, "%s: expected one value, not a list or keys; quote a value that starts with { or [",
			option.Name)
	default:
		return n.text, nil
	}
}
