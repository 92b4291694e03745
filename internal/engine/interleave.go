package engine

import (
	"cmp"
	"context"
	"math/rand/v2"

	"stampede/internal/result"
	"stampede/internal/scenario"
)

// Interleave runs the scenarios in turn, round after round, so that whatever
// drifts meanwhile falls on all of them alike. It returns each one's results
// from the rounds that it finished, and calls done after each round.
//
// Only who starts is drawn at random. If every round's order were, one scenario
// would often run twice in a row, and the other could be down for that long unseen.
func Interleave(
	ctx context.Context, scenarios []*scenario.Scenario, host Host, rounds int, done func(round int),
) ([][]*result.File, error) {
	results := make([][]*result.File, len(scenarios))
	seed := scenarios[0].Seed
	order := rand.New(rand.NewPCG(seed, 0)).Perm(len(scenarios))
	var calls int64 // that the first scenario has made
	for round := range rounds {
		files := make([]*result.File, len(scenarios))
		for _, i := range order {
			s := *scenarios[i]
			s.Seed = seed + uint64(round)
			// Short runs would otherwise never get to the end of a long list of requests.
			// A lone scenario must match saved runs, which start at the top.
			if len(scenarios) > 1 {
				s.Requests = s.Requests.After(calls)
			}
			test, err := New(&s, host)
			if err == nil {
				files[i], err = test.Run(ctx, nil)
			}
			if err != nil || ctx.Err() != nil {
				return results, err
			}
			// A target that answered in an earlier round is having an outage, which is a finding.
			run := files[i].Runs[0]
			isOutage := round > 0 && !run.Aborted && !run.Denied()
			if run.EndsTheTest() && !isOutage {
				return results, &StoppedError{i, run}
			}
		}
		for i, file := range files {
			results[i] = append(results[i], file)
		}
		calls += files[0].Runs[0].Calls.Scheduled
		done(round + 1)
	}
	return results, nil
}

// StoppedError says that one scenario's run made going on pointless, or harmful.
type StoppedError struct {
	Scenario int
	Run      *result.Run
}

func (e *StoppedError) Error() string { return cmp.Or(e.Run.NoAnswer, e.Run.Stopped) }
