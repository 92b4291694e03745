package retry

import (
	"slices"

	"stampede/internal/spec"
)

// Defaults is what a policy starts from: a strategy's *Kind, or a *Preset.
type Defaults interface {
	// Policy returns the policy that the options make of the defaults.
	Policy(Options) Policy
	// keys lists the keys that it takes, other than strategy, once that has been read.
	keys(Options) []*key
}

// Lookup finds a strategy or a preset by its name.
func Lookup(name string) (Defaults, error) {
	if kind := kindNamed(name); kind != nil {
		return kind, nil
	}
	for i := range Presets {
		if Presets[i].Name == name {
			return &Presets[i], nil
		}
	}
	return nil, spec.Unknown("strategy or preset", name, Names())
}

// Names lists every name that a policy can start with.
func Names() []string {
	var names []string
	for _, kind := range Strategies {
		names = append(names, kind.Name)
	}
	for _, preset := range Presets {
		names = append(names, preset.Name)
	}
	return names
}

// ParsePolicy reads name:key=value,key=value.
func ParsePolicy(text string) (Policy, error) {
	s, err := spec.Parse(text)
	if err != nil {
		return Policy{}, err
	}
	defaults, err := Lookup(s.Name)
	if err != nil {
		return Policy{}, err
	}
	o := Options{spelling: map[string]string{}}
	if _, isPreset := defaults.(*Preset); isPreset {
		strategyKey.read(s, &o) // first, because it decides which times the policy takes
	}
	keys := defaults.keys(o)
	for _, k := range keys {
		k.read(s, &o)
	}
	policy := defaults.Policy(o)
	refuseConflicts(s, keys, o, policy)
	return policy, s.Err()
}

// refuseConflicts refuses keys that are each valid, but make no sense together.
func refuseConflicts(s *spec.Spec, keys []*key, o Options, policy Policy) {
	hasCap := slices.Contains(keys, capKey) // a preset's own formula takes another key, and any base
	times := timesOf(o)
	if hasCap && times.Base > times.Cap {
		s.Refuse("base is above the cap of %s; raise cap", spec.FormatDuration(times.Cap))
	}
	if o.Tokens > 0 && policy.Budget == nil {
		s.Refuse("tokens is the size of a budget; add budget=10%%")
	}
	if o.Window > 0 && policy.Breaker == nil {
		s.Refuse("window belongs to a breaker; add breaker=20%%")
	}
}
