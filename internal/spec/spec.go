// Package spec reads what users type: name:key=value,key=value, and the times,
// counts, rates and shares inside it. Its errors name the likely fix.
package spec

import (
	"fmt"
	"slices"
	"strings"
)

// Spec is one parsed name:key=value list. Read its keys with Get, then call Err.
type Spec struct {
	Name  string
	given []pair   // in the user's order
	asked []string // the keys that Get was called with
	err   error    // the first problem
}

type pair struct {
	key   string
	value string
}

// Parse splits text into its name and keys. Letter case in names and keys, and
// space around any part, do not matter.
func Parse(text string) (*Spec, error) {
	name, rest, _ := strings.Cut(text, ":")
	s := &Spec{Name: fold(name)}
	if at := strings.IndexAny(s.Name, ",= "); at > 0 {
		return nil, fmt.Errorf("a colon goes between the name and its keys, as in %s:key=value,key=value", s.Name[:at])
	}
	for item := range strings.SplitSeq(rest, ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		key, value, ok := strings.Cut(item, "=")
		key = fold(key)
		if !ok {
			return nil, fmt.Errorf("%q is not key=value; commas separate keys, and + joins a list, as in on=429+503", key)
		}
		if s.Has(key) {
			return nil, fmt.Errorf("%s is given twice", key)
		}
		s.given = append(s.given, pair{key, strings.TrimSpace(value)})
	}
	return s, nil
}

func fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// Has reports whether the user gave key.
func (s *Spec) Has(key string) bool {
	return slices.ContainsFunc(s.given, func(p pair) bool { return p.key == key })
}

// Get returns the value of key, or fallback when it is absent or wrong.
func Get[T any](s *Spec, key string, fallback T, parse func(string) (T, error)) T {
	s.asked = append(s.asked, key)
	for _, p := range s.given {
		if p.key != key {
			continue
		}
		value, err := parse(p.value)
		if err == nil {
			return value
		}
		s.Refuse("%s: %w", key, err)
	}
	return fallback
}

// Refuse records a problem with the keys. The first one is what Err returns.
func (s *Spec) Refuse(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
}

// Err returns the first problem. A key that nothing asked for comes before the
// rest, because a misspelt key is often their cause.
func (s *Spec) Err() error {
	for _, p := range s.given {
		if !slices.Contains(s.asked, p.key) {
			return Unknown("key", p.key, s.asked)
		}
	}
	return s.err
}

// Given returns the user's key=value pairs in the order that they were asked
// for, so that two spellings of one spec read the same.
func (s *Spec) Given(except ...string) []string {
	var pairs []string
	for _, key := range s.asked {
		for _, p := range s.given {
			if p.key == key && !slices.Contains(except, key) {
				pairs = append(pairs, key+"="+p.value)
			}
		}
	}
	return pairs
}

// Join writes a name and key=value pairs in the form that Parse reads.
func Join(name string, pairs []string) string {
	if len(pairs) == 0 {
		return name
	}
	return name + ":" + strings.Join(pairs, ",")
}
