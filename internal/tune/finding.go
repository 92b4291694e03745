package tune

import (
	"cmp"
	"fmt"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

func (a *Advice) finding() string {
	current, chosen := a.Current, a.Chosen
	var text string
	switch {
	case a.Policy == nil:
		text = "No policy meets the constraints: " + a.Binding[0].Text + "."
	case a.Keep:
		text = fmt.Sprintf("Keep %s: none of the %s tried does clearly better.", current.Policy, human.Plural(len(a.Tried)-1, "other"))
	default:
		text = fmt.Sprintf("Ship %s: %s.", chosen.Policy, cmp.Or(human.List(changes(current, chosen)), "it meets the constraints"))
	}
	if c := a.Confirmation; c != nil && !c.Agrees {
		text += " Real HTTP did not confirm the simulation."
	}
	return text
}

// changes lists the figures that differ.
func changes(from, to *Trial) (all []string) {
	add := func(figure, before, after string) {
		if before != after && before != human.None && after != human.None {
			all = append(all, fmt.Sprintf("%s %s → %s", figure, before, after))
		}
	}
	add("success", human.Percent(from.Success), human.Percent(to.Success))
	add("attempts per call", human.Number(from.Amplification), human.Number(to.Amplification))
	add("p99", human.Or(from.P99MS, human.MS), human.Or(to.P99MS, human.MS))
	add("safe load", human.Or(from.Safe.Level, human.Short), human.Or(to.Safe.Level, human.Short))
	return all
}

// warnings says what a reader must know before taking the advice.
func (a *Advice) warnings(s *scenario.Scenario) []string {
	all, current, chosen := []string{}, a.Current, a.Chosen
	warn := func(applies bool, format string, args ...any) {
		if applies {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	for _, binding := range a.Binding[min(1, len(a.Binding)):] {
		warn(true, "Also, %s.", binding.Text)
	}
	overloaded := chosen.Verdict != nil && *chosen.Verdict == result.Overloaded
	warn(overloaded, "This load is too much for the server even before the fault, and no policy cures that.")
	warn(overloaded && !s.Bundled, "If the server can take more than was assumed, raise --ceiling; or say your own load with --rate.")
	warn(chosen.neverRetried > 0.01 && current.policy.Retries > 0, "%s of calls fail in a way that is never retried. Only %s is; widen on= in --retry.",
		human.Percent(chosen.neverRetried), cmp.Or(chosen.policy.On.Describe(), "what on= names"))
	if on := chosen.policy.On.Describe(); chosen.policy.Retries > 0 && current.policy.Preset != nil {
		warn(on != current.policy.On.Describe(), "The chosen policy retries %s, while %s retries %s. Change that too.", on, current.policy.Name, current.policy.On.Describe())
	}
	if before, after := current.Safe.Level, chosen.Safe.Level; before != nil && after != nil {
		warn(*after < 0.95**before, "The chosen policy does better at this load, but leaves less room for growth. To favour that, constrain amplification or recovery.")
	}
	warn(current.Safe.Why != "", "There is no safe load for the current policy: %s.", current.Safe.Why)
	warn(chosen.Safe.Why != "" && chosen.Safe.Why != current.Safe.Why, "There is no safe load for the other policy: %s.", chosen.Safe.Why)
	if a.Confirmation == nil {
		return append(all, "Nothing here was confirmed over real HTTP.")
	}
	return append(all, a.Confirmation.Doubts...)
}
