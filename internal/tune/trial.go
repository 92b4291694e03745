package tune

import (
	"context"
	"slices"

	"stampede/internal/retry"
	"stampede/internal/tune/library"
)

// Trial is how one policy did. Its own Figures are those of the scenario as given.
type Trial struct {
	Policy string `json:"policy"`
	Figures
	// Cases are the other cases. A policy is run in them only if it meets the constraints, or is shown.
	Cases []*Figures `json:"cases,omitempty"`
	Safe  *Safe      `json:"safe,omitempty"`

	policy retry.Policy
	// firstScore is the score on the first seed alone. Every trial runs on that seed, so luck favours none of them.
	firstScore float64

	// These are zero for a policy that the user gave.
	candidate *candidate
	config    *library.Config
	tieBreak  float64
}

func newTrial(policy retry.Policy) *Trial {
	return &Trial{Policy: policy.String(), Figures: Figures{Case: AsGiven}, policy: policy}
}

// AllCases lists the figures of each case that was run.
func (t *Trial) AllCases() []*Figures { return slices.Concat([]*Figures{&t.Figures}, t.Cases) }

// run simulates the policy until it has had so many seeds. It skips the other cases if the first misses the constraints.
func (t *Trial) run(ctx context.Context, cases []Case, seeds int) {
	t.runSeeds(ctx, cases[0].scenario, t.policy, seeds)
	if t.Meets {
		t.runAllCases(ctx, cases, seeds)
	}
	if t.Seeds == 1 {
		t.firstScore = t.score()
	}
}

// runAllCases simulates the policy in every case, until each has had so many seeds.
func (t *Trial) runAllCases(ctx context.Context, cases []Case, seeds int) {
	for _, c := range cases[1+len(t.Cases):] {
		t.Cases = append(t.Cases, &Figures{Case: c.Name})
	}
	for i, f := range t.AllCases() {
		f.runSeeds(ctx, cases[i].scenario, t.policy, seeds)
	}
}

// syncCost is the cost of retries that all come back together, in whichever case that is worst.
const syncCost = 3

// cost is the weighted cost of all the cases. For a trial that misses the constraints, it is that of the first alone.
func (t *Trial) cost() float64 {
	if !t.Meets {
		return t.Figures.cost()
	}
	var cost, worstSync float64
	for _, f := range t.AllCases() {
		cost += caseWeights[f.Case] * f.cost()
		worstSync = max(worstSync, f.sync())
	}
	return cost + syncCost*worstSync
}

// score is what the search ranks trials by. Lower is better.
func (t *Trial) score() float64 { return t.cost() + t.tieBreak }

// effort is the number of attempts that have been simulated for the trial.
func (t *Trial) effort() int64 {
	var attempts int64
	for _, f := range t.AllCases() {
		attempts += f.attempts
	}
	return attempts
}
