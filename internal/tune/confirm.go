package tune

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"stampede/internal/engine"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

// How far real and simulated figures may differ, beyond the spread between seeds, and still agree.
const (
	successTolerance       = 0.05
	amplificationTolerance = 0.05
	p99Tolerance           = 0.25
	p99SlackMS             = 250 // a busy machine can pause for this long
)

// A real run takes real time, so a long scenario is cut where that changes no answer.
const (
	confirmAfterFault = 30 * time.Second
	confirmDrain      = 35 * time.Second
	longestConfirm    = 10 * time.Minute
)

// Confirmation sets real runs against the bundled server beside simulations of the same.
type Confirmation struct {
	Agrees bool     `json:"agrees"`
	Load   string   `json:"load"`
	Checks []*Check `json:"checks"`
	Doubts []string `json:"doubts"`
	// Runs are the real ones, for pictures.
	Runs []*result.Run `json:"-"`
}

// Check is one policy, real and simulated.
type Check struct {
	Real      *Trial `json:"real"`
	Simulated *Trial `json:"simulated"`
}

// Roles names the trials of Advice.Rivals.
var Roles = []string{"current", "chosen"}

// realRunner runs each policy of a scenario over real HTTP.
type realRunner func(context.Context, *scenario.Scenario) ([]*result.Run, error)

func confirm(ctx context.Context, s *scenario.Scenario, rivals []*Trial, o Options, really realRunner) *Confirmation {
	c := &Confirmation{Checks: []*Check{}, Doubts: []string{}}
	short, err := shortened(ctx, s, rivals, o.Seeds)
	if err == nil {
		c.Load = short.Describe().Load
		o.Step("confirming over real HTTP, against the bundled server: " + c.Load + "; --no-confirm skips this")
		c.Runs, err = really(ctx, short)
	}
	if err != nil {
		c.Doubts = append(c.Doubts, "there was no real run: "+err.Error())
	}
	for i, actual := range c.Runs {
		check := &Check{newTrial(rivals[i].policy), newTrial(rivals[i].policy)}
		check.Real.add(short, actual)
		var simulated []*result.Run
		for seed := range o.Seeds {
			simulated = append(simulated, simulate(ctx, short, rivals[i].policy, seed))
			check.Simulated.add(short, simulated[seed])
		}
		doubt := disagreement(actual, simulated)
		if chosen := i == len(rivals)-1; doubt == "" && chosen && rivals[i].Meets && !check.Real.Meets {
			doubt = "missed " + check.Real.firstMiss()
		}
		if doubt != "" {
			c.Doubts = append(c.Doubts, fmt.Sprintf("over real HTTP, the %s policy %s", Roles[i], doubt))
		}
		c.Checks = append(c.Checks, check)
	}
	c.Agrees = len(c.Doubts) == 0
	return c
}

// shortened is the scenario for the real runs. In a shorter load the outage weighs
// more, so it is cut only as far as the chosen policy still meets the constraints.
func shortened(ctx context.Context, s *scenario.Scenario, rivals []*Trial, seeds int) (*scenario.Scenario, error) {
	chosen := rivals[len(rivals)-1]
	whole := *s
	whole.Drain = min(s.Drain, max(confirmDrain, result.FromMS(1.5*chosen.overrunMS)))
	whole.MaxAttempts, whole.Policies = 0, nil
	for i, t := range rivals {
		whole.Policies = append(whole.Policies, t.policy)
		whole.Policies[i].Label = Roles[i]
	}
	length, known := s.Load.Length()
	for after := confirmAfterFault; ctx.Err() == nil; after = min(2*after, longestConfirm) {
		end := lastChange(s) + after
		if known && length <= end {
			return &whole, nil
		}
		short, figures := whole.Lasting(end), new(Figures)
		if figures.extend(ctx, short, chosen.policy, seeds); figures.Meets || !chosen.Meets {
			return short, nil
		}
		if after == longestConfirm {
			return nil, fmt.Errorf("to meet the constraints, it would have to last over %s", human.Duration(end))
		}
	}
	return nil, context.Cause(ctx)
}

func runReally(ctx context.Context, s *scenario.Scenario) ([]*result.Run, error) {
	actual, err := s.OnBundled()
	if err != nil {
		return nil, err
	}
	test, err := engine.New(actual)
	if err != nil {
		return nil, err
	}
	file, err := test.Run(ctx, nil)
	if file == nil {
		return nil, cmp.Or(err, context.Cause(ctx))
	}
	return file.Runs, err
}

// disagreement says how a real run differs from its simulations, or is empty.
func disagreement(actual *result.Run, simulated []*result.Run) string {
	// outside returns the real figure, and the nearest simulated one.
	outside := func(figure func(*result.Run) *float64) (seen, nearest float64) {
		low, high := math.Inf(1), math.Inf(-1)
		for _, run := range simulated {
			value := *cmp.Or(figure(run), new(0.0))
			low, high = min(low, value), max(high, value)
		}
		seen = *cmp.Or(figure(actual), new(0.0))
		return seen, min(max(seen, low), high)
	}
	success, nearestSuccess := outside(func(run *result.Run) *float64 { return run.Analysis.Success })
	amplification, nearest := outside(func(run *result.Run) *float64 { return run.Analysis.Amplification })
	p99, nearestP99 := outside(func(run *result.Run) *float64 { return run.LatencyMS[result.Call].P99 })
	verdict := func(run *result.Run) string { return human.Word(run.Analysis.Verdict) }
	switch {
	case actual.Flaw() != "":
		return "could not be run as asked: " + actual.Flaw()
	case math.Abs(success-nearestSuccess) > successTolerance:
		return fmt.Sprintf("had %s success, against %s in simulation", human.Percent(success), human.Percent(nearestSuccess))
	case math.Abs(amplification-nearest) > amplificationTolerance*nearest:
		return fmt.Sprintf("made %s attempts a call, against %s in simulation", human.Number(amplification), human.Number(nearest))
	case math.Abs(p99-nearestP99) > p99Tolerance*nearestP99+p99SlackMS:
		return fmt.Sprintf("had a p99 of %s, against %s in simulation", human.MS(p99), human.MS(nearestP99))
	case !slices.ContainsFunc(simulated, func(run *result.Run) bool { return verdict(run) == verdict(actual) }):
		return fmt.Sprintf("had the verdict %s, against %s in simulation", verdict(actual), verdict(simulated[0]))
	}
	return ""
}
