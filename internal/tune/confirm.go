package tune

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/runner"
	"stampede/internal/scenario"
)

// How far real and simulated figures may differ, beyond the spread between seeds, and still agree.
const (
	successTolerance       = 0.05
	amplificationTolerance = 0.05
)

// A real run takes real time, so a long scenario is cut to these.
const (
	confirmAfterFault = 30 * time.Second
	confirmDrain      = 35 * time.Second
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

func confirm(ctx context.Context, s *scenario.Scenario, rivals []*Trial, o Options) *Confirmation {
	end := lastChange(s)
	short := *s
	if !s.Load.Timed() && (s.Load.Closed() || s.Load.PeakRate() > 0) || s.Load.Timed() && s.Load.Duration > end+confirmAfterFault {
		short = *s.Lasting(end + confirmAfterFault)
	}
	short.Drain, short.Thresholds, short.MaxAttempts, short.Policies = min(s.Drain, confirmDrain), nil, 0, nil
	for i, t := range rivals {
		short.Policies = append(short.Policies, t.policy)
		short.Policies[i].Label = Roles[i]
	}
	c := &Confirmation{Checks: []*Check{}, Doubts: []string{}}
	var err error
	if c.Runs, err = c.runReally(ctx, &short, o); err != nil {
		c.Doubts = append(c.Doubts, "There was no real run: "+err.Error()+".")
	}
	for i, actual := range c.Runs {
		check := &Check{newTrial(rivals[i].policy, nil), newTrial(rivals[i].policy, nil)}
		check.Real.add(&short, actual)
		var simulated []*result.Run
		for seed := range o.Seeds {
			simulated = append(simulated, simulate(ctx, &short, rivals[i].policy, seed))
			check.Simulated.add(&short, simulated[seed])
		}
		if doubt := disagreement(actual, simulated); doubt != "" {
			c.Doubts = append(c.Doubts, fmt.Sprintf("Over real HTTP, the %s policy %s.", Roles[i], doubt))
		}
		c.Checks = append(c.Checks, check)
	}
	c.Agrees = len(c.Doubts) == 0
	return c
}

func (c *Confirmation) runReally(ctx context.Context, s *scenario.Scenario, o Options) ([]*result.Run, error) {
	actual, err := s.OnBundled()
	if err != nil {
		return nil, err
	}
	test, err := runner.New(actual)
	if err != nil {
		return nil, err
	}
	c.Load = actual.Describe().Load
	o.Step("confirming over real HTTP, against the bundled server: " + c.Load + "; --no-confirm skips this")
	file, err := test.Run(ctx, nil)
	if file == nil {
		return nil, cmp.Or(err, context.Cause(ctx))
	}
	return file.Runs, err
}

// disagreement says how a real run differs from its simulations, or is empty.
func disagreement(actual *result.Run, simulated []*result.Run) string {
	// outside returns the real figure, and the nearest simulated one.
	outside := func(figure func(result.Analysis) *float64) (seen, nearest float64) {
		low, high := math.Inf(1), math.Inf(-1)
		for _, run := range simulated {
			value := *cmp.Or(figure(run.Analysis), new(0.0))
			low, high = min(low, value), max(high, value)
		}
		seen = *cmp.Or(figure(actual.Analysis), new(0.0))
		return seen, min(max(seen, low), high)
	}
	success, nearestSuccess := outside(func(a result.Analysis) *float64 { return a.Success })
	amplification, nearest := outside(func(a result.Analysis) *float64 { return a.Amplification })
	verdict := func(run *result.Run) string { return human.Word(run.Analysis.Verdict) }
	switch {
	case actual.Flaw() != "":
		return "could not be run as asked: " + actual.Flaw()
	case math.Abs(success-nearestSuccess) > successTolerance:
		return fmt.Sprintf("had %s success, against %s in simulation", human.Percent(success), human.Percent(nearestSuccess))
	case math.Abs(amplification-nearest) > amplificationTolerance*nearest:
		return fmt.Sprintf("made %s attempts a call, against %s in simulation", human.Number(amplification), human.Number(nearest))
	case !slices.ContainsFunc(simulated, func(run *result.Run) bool { return verdict(run) == verdict(actual) }):
		return fmt.Sprintf("had the verdict %s, against %s in simulation", verdict(actual), verdict(simulated[0]))
	}
	return ""
}
