package tune

import (
	"fmt"
	"strings"

	"stampede/internal/human"
)

// sentences state the decision, and then what the chosen policy gains and gives up.
func (a *Advice) sentences() []string {
	all := human.Lines{a.decisionText()}
	if a.Policy != nil {
		better := a.listChanges(gains)
		worse := a.listChanges(losses)
		all.Add(better != "", "It gains: %s.", better)
		all.Add(worse != "", "It gives up: %s.", worse)
	}
	if a.Second != nil {
		merit := "ranks higher when the cases are weighed together"
		if a.Policy == nil {
			merit = "meets the constraints"
		}
		all = append(all, fmt.Sprintf("The second choice %s, but tune cannot configure %s to follow it.", merit, *a.Library))
	}
	return all
}

func (a *Advice) decisionText() string {
	chosen := a.Chosen.Policy
	if a.Settings != nil {
		chosen = "these settings for " + *a.Library
	}
	switch a.Decision {
	case Ship:
		return fmt.Sprintf("Ship %s.", chosen)
	case Keep:
		others := human.Plural(len(a.Tried)-1, "other")
		return fmt.Sprintf("Keep %s: none of the %s tried%s does clearly better.", chosen, others, a.forLibrary())
	case Unconfirmed:
		return fmt.Sprintf("Best in simulation: %s. Run again without --no-confirm before you rely on that.", chosen)
	case Disputed:
		return fmt.Sprintf("Do not rely on %s yet: %s.", chosen, a.Confirmation.Doubts[0])
	case NoRecovery:
		return fmt.Sprintf("Do not rely on %s, the best of those that were tried: "+
			"the service was not seen to recover at this load.", chosen)
	default:
		return fmt.Sprintf("Tried %s%s, but %s.", human.Plural(len(a.Tried), "policy"), a.forLibrary(), a.Binding[0].Text)
	}
}

func (a *Advice) forLibrary() string {
	if a.Library == nil {
		return ""
	}
	return " for " + *a.Library
}

// inCase is the phrase that says which case a figure is from. It is empty for the scenario as given.
var inCase = map[CaseName]string{
	OrdinaryDay:  " on an ordinary day",
	HalfOutage:   " in an outage half as long",
	DoubleOutage: " in an outage twice as long",
	InStep:       " with the clients in step",
}

func (a *Advice) listChanges(wanted direction) string {
	var items []string
	for _, c := range a.Changes {
		if direction(c.Gain) == wanted {
			items = append(items, fmt.Sprintf("%s%s %s → %s", c.Figure, inCase[c.Case], c.From, c.To))
		}
	}
	return strings.Join(items, "; ")
}
