// Package library turns settings for a client library into the policy that
// stampede simulates, and into code that gives the library that same policy.
// What each library lets its users set is stated in its preset, in package retry.
package library

import (
	"cmp"
	"slices"

	"stampede/internal/retry"
	"stampede/internal/spec"
)

// Library is a client library whose settings tune can search.
type Library struct {
	Name   string
	Preset *retry.Preset // nil for None
	retry.Capabilities
}

// None stands for retry code of the user's own. It can be given any policy, and tune prints no code for it.
var None = &Library{
	Name: "none",
	Capabilities: retry.Capabilities{
		Strategies: append(slices.Clone(retry.StatelessStrategies), retry.Decorrelated),
		Writes:     retry.WritesByKey,
	},
}

// All lists the library of every preset, in the order of their names.
var All = func() []*Library {
	var all []*Library
	for i, preset := range retry.Presets {
		if preset.VariantOf != "" {
			continue
		}
		l := &Library{Name: preset.Name, Preset: &retry.Presets[i], Capabilities: preset.Capabilities}
		if l.Strategies == nil {
			l.Strategies = []*retry.Kind{retry.OwnFormula}
		}
		all = append(all, l)
	}
	slices.SortFunc(all, func(a, b *Library) int { return cmp.Compare(a.Name, b.Name) })
	return all
}()

// HasCode reports whether tune can print the library's settings as code.
func (l *Library) HasCode() bool { return l.Language != "" }

// CodeIsTested reports whether the conformance tests run that code in the real library.
func (l *Library) CodeIsTested() bool { return l.HasCode() && l.Preset.Checked }

// RepeatsAllWrites reports whether the library retries every write, whatever settings tune gives it.
func (l *Library) RepeatsAllWrites() bool {
	return l.Writes == retry.WritesUncontrolled && l.Preset.Policy(retry.Options{}).Repeats.All
}

// Names lists the libraries that a user can name.
func Names() []string {
	var names []string
	for _, l := range All {
		names = append(names, l.Name)
	}
	return append(names, None.Name)
}

// Named finds a library by the name of any of its presets.
func Named(name string) (*Library, error) {
	if name == None.Name {
		return None, nil
	}
	for i := range retry.Presets {
		if retry.Presets[i].Name == name {
			return ofPreset(&retry.Presets[i]), nil
		}
	}
	return nil, spec.Unknown("library", name, Names())
}

// Of returns the library whose preset a policy is, or None.
func Of(policy retry.Policy) *Library {
	if policy.Preset == nil {
		return None
	}
	return ofPreset(policy.Preset)
}

func ofPreset(preset *retry.Preset) *Library {
	name := cmp.Or(preset.VariantOf, preset.Name)
	return All[slices.IndexFunc(All, func(l *Library) bool { return l.Name == name })]
}
