package tune

import (
	"math"

	"stampede/internal/human"
)

// Change is a figure that differs between the current policy and the chosen one.
// From and To are written as the table writes them.
type Change struct {
	Figure string   `json:"figure"`
	Case   CaseName `json:"case"`
	From   string   `json:"from"`
	To     string   `json:"to"`
	Gain   bool     `json:"gain"`
}

// measure is a figure that policies are compared by.
type measure struct {
	name string
	text func(*Figures) string
	// harm rises as the figure gets worse. A difference of 1 is the least that matters.
	harm func(*Figures) float64
	// atLeast, if set, says when the figure is only a lower bound.
	atLeast func(*Figures) bool
	// noisy says that a difference is not reported unless it matters.
	noisy bool
}

var measures = []measure{
	{
		name: "writes done twice",
		text: func(f *Figures) string { return human.Percent(f.WritesTwice) },
		harm: func(f *Figures) float64 { return f.WritesTwice * 1e9 }, // even one matters
	},
	{
		name: "success",
		text: func(f *Figures) string { return human.Percent(f.Success) },
		harm: func(f *Figures) float64 { return -f.Success / 0.01 },
	},
	{
		name: "attempts per call",
		text: func(f *Figures) string { return human.Number(f.Amplification) },
		harm: func(f *Figures) float64 { return math.Log(max(1, f.Amplification)) / math.Log(1.1) },
	},
	{
		name:    "p99",
		text:    (*Figures).P99Text,
		harm:    func(f *Figures) float64 { return math.Log(valueOrZero(f.P99MS)+unnoticedMS) / math.Log(1.25) },
		atLeast: func(f *Figures) bool { return f.P99AtLeast },
	},
	{
		name:  "sync",
		text:  syncText,
		harm:  func(f *Figures) float64 { return f.sync() / 0.2 },
		noisy: true,
	},
}

func syncText(f *Figures) string {
	if f.Sync == nil {
		return "no herd"
	}
	return human.Index(*f.Sync)
}

// changes lists what the chosen policy gains and gives up.
func changes(current, chosen *Trial) []Change {
	all := []Change{}
	for _, m := range measures {
		var differences []difference
		for i, after := range chosen.AllCases() {
			if d, differs := m.compare(current.AllCases()[i], after); differs {
				differences = append(differences, d)
			}
		}
		all = append(all, worthReporting(differences, gains)...)
		all = append(all, worthReporting(differences, losses)...)
	}
	return append(all, safeLoadChange(current.Safe, chosen.Safe)...)
}

// direction picks the changes of one kind, by the value of their Gain.
type direction bool

const (
	gains  direction = true
	losses direction = false
)

// difference is a change and its size, in the units of measure.harm.
type difference struct {
	Change
	size float64
}

// compare returns false if the table shows no difference, or if the lower figure is only a lower bound.
func (m measure) compare(before, after *Figures) (difference, bool) {
	harm := m.harm(after) - m.harm(before)
	change := Change{
		Figure: m.name,
		Case:   after.Case,
		From:   m.text(before),
		To:     m.text(after),
		Gain:   harm < 0,
	}
	lower := before
	if change.Gain {
		lower = after
	}
	visible := change.From != change.To && harm != 0
	onlyABound := m.atLeast != nil && m.atLeast(lower)
	withinNoise := m.noisy && math.Abs(harm) < 1
	return difference{change, math.Abs(harm)}, visible && !onlyABound && !withinNoise
}

// worthReporting picks among one figure's gains, or its losses. It picks that of the scenario as given, and that
// of an ordinary day if it matters. If there is neither, it picks the largest of the others, if that matters.
func worthReporting(differences []difference, wanted direction) []Change {
	var picked []Change
	var largest difference
	for _, d := range differences {
		switch {
		case direction(d.Gain) != wanted:
		case d.Case == AsGiven, d.Case == OrdinaryDay && d.size >= 1:
			picked = append(picked, d.Change)
		case d.size > largest.size:
			largest = d
		}
	}
	if picked == nil && largest.size >= 1 {
		return []Change{largest.Change}
	}
	return picked
}

// safeLoadChange is empty if the two are closer than they were measured, or if the lower is only a lower bound.
func safeLoadChange(from, to *Safe) []Change {
	if from.Level == nil || to.Level == nil {
		return nil
	}
	ratio := *to.Level / *from.Level
	gain := ratio > 1
	lower := to
	if gain {
		lower = from
	}
	if math.Abs(ratio-1) <= safeLoadPrecision || lower.AtLeast {
		return nil
	}
	return []Change{{
		Figure: "safe load",
		Case:   AsGiven,
		From:   human.Short(*from.Level),
		To:     human.Short(*to.Level),
		Gain:   gain,
	}}
}
