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

// How far a real figure may lie outside the range of the simulated seeds, and still agree with them.
const (
	successTolerance       = 0.05 // of all calls
	amplificationTolerance = 0.05 // of the simulated figure
	p99Tolerance           = 0.25 // of the simulated figure
	p99SlackMS             = 250  // on top of that, since a busy machine can pause for this long
)

// A real run takes real time, so a long scenario is shortened for it.
const (
	minLoadAfterFaults = 30 * time.Second
	maxLoadAfterFaults = 10 * time.Minute
	shortDrain         = 35 * time.Second
)

// Confirmation compares real runs against the bundled server with simulations of the same runs.
type Confirmation struct {
	Agrees bool     `json:"agrees"`
	Load   string   `json:"load"`
	Checks []*Check `json:"checks"`
	Doubts []string `json:"doubts"`
	// Runs are the real ones, for charts.
	Runs []*result.Run `json:"-"`
}

// Check is one policy, real and simulated.
type Check struct {
	Real      *Trial `json:"real"`
	Simulated *Trial `json:"simulated"`
}

// roles names the trials that Advice.currentAndChosen returns.
var roles = []string{"current", "chosen"}

// realRunner runs each policy of a scenario over real HTTP.
type realRunner func(context.Context, *scenario.Scenario) ([]*result.Run, error)

// confirm runs the trials' policies over real HTTP. The last trial is the chosen one. Each has been simulated in s.
func confirm(ctx context.Context, s *scenario.Scenario, trials []*Trial, o Options, runReal realRunner) *Confirmation {
	c := &Confirmation{Checks: []*Check{}, Doubts: []string{}}
	short, simulated, err := planRealRun(ctx, s, trials, o.Seeds)
	if err == nil {
		c.Load = short.Describe().Load
		o.Step("confirming over real HTTP against the bundled server (" + c.Load + "); --no-confirm skips this")
		c.Runs, err = runReal(ctx, short)
	}
	if err != nil {
		c.Doubts = append(c.Doubts, "there was no real run: "+err.Error())
	}
	for i, run := range c.Runs {
		check := &Check{Real: newTrial(trials[i].policy), Simulated: simulated[i]}
		check.Real.add(short, run)
		c.Checks = append(c.Checks, check)

		doubt := disagreement(run, check.Simulated.samples)
		mustMeet := i == len(trials)-1 && trials[i].Meets
		if doubt == "" && mustMeet && !check.Real.Meets {
			doubt = "missed " + check.Real.firstMiss()
		}
		if doubt != "" {
			c.Doubts = append(c.Doubts, fmt.Sprintf("over real HTTP, the %s policy %s", roles[i], doubt))
		}
	}
	c.Agrees = len(c.Doubts) == 0
	return c
}

// planRealRun returns the scenario for the real runs, and how each trial's policy does in a simulation of it.
// An outage weighs more in a shorter load, so the load is cut only as far as the chosen policy still meets the constraints.
func planRealRun(ctx context.Context, s *scenario.Scenario, trials []*Trial, seeds int) (*scenario.Scenario, []*Trial, error) {
	last := len(trials) - 1
	chosen := trials[last]
	whole := forRealRun(s, trials)
	length, known := s.Load.Length()
	for after := minLoadAfterFaults; ctx.Err() == nil; after = min(2*after, maxLoadAfterFaults) {
		end := lastFaultChange(s) + after
		if known && length <= end {
			return whole, figuresAtFullLength(ctx, s, whole, trials, seeds), nil
		}
		short := withDuration(whole, end)
		chosenInShort := simulatedTrial(ctx, short, chosen, seeds)
		if chosenInShort.Meets || !chosen.Meets {
			var simulated []*Trial
			for _, t := range trials[:last] {
				simulated = append(simulated, simulatedTrial(ctx, short, t, seeds))
			}
			return short, append(simulated, chosenInShort), nil
		}
		if after == maxLoadAfterFaults {
			return nil, nil, fmt.Errorf("the policy meets the constraints only in a run longer than %s", human.Duration(end))
		}
	}
	return nil, nil, context.Cause(ctx)
}

// forRealRun gives the scenario the trials' policies, and a drain that is just ample for the last of them.
func forRealRun(s *scenario.Scenario, trials []*Trial) *scenario.Scenario {
	chosenOverrun := result.FromMS(1.5 * trials[len(trials)-1].overrunMS)
	variant := *s
	variant.Drain = min(s.Drain, max(shortDrain, chosenOverrun))
	variant.MaxAttempts = 0
	variant.Policies = nil
	for i, t := range trials {
		policy := t.policy
		policy.Label = roles[i]
		variant.Policies = append(variant.Policies, policy)
	}
	return &variant
}

// figuresAtFullLength returns how each policy does in whole, which differs from s at most in a shorter drain.
// The search has already simulated s, so a policy is simulated again only if that drain would cut off its calls.
func figuresAtFullLength(ctx context.Context, s, whole *scenario.Scenario, trials []*Trial, seeds int) []*Trial {
	var simulated []*Trial
	for _, t := range trials {
		if whole.Drain == s.Drain || t.overrunMS < result.MS(whole.Drain) {
			simulated = append(simulated, &Trial{Policy: t.Policy, Figures: t.Figures, policy: t.policy})
		} else {
			simulated = append(simulated, simulatedTrial(ctx, whole, t, seeds))
		}
	}
	return simulated
}

// simulatedTrial returns a new trial of the same policy, in s alone.
func simulatedTrial(ctx context.Context, s *scenario.Scenario, of *Trial, seeds int) *Trial {
	t := newTrial(of.policy)
	t.runSeeds(ctx, s, t.policy, seeds)
	return t
}

func (o Options) runOnBundledServer(ctx context.Context, s *scenario.Scenario) ([]*result.Run, error) {
	bundled, err := onBundledServer(s)
	if err != nil {
		return nil, err
	}
	return o.runOverHTTP(ctx, bundled)
}

// runOverHTTP sends a scenario's load. If it fails partway, it returns the runs that it made along with the error.
func (o Options) runOverHTTP(ctx context.Context, s *scenario.Scenario) ([]*result.Run, error) {
	test, err := engine.New(s, o.Host)
	if err != nil {
		return nil, err
	}
	file, err := test.Run(ctx, nil)
	if file == nil {
		return nil, cmp.Or(err, context.Cause(ctx))
	}
	return file.Runs, err
}

// disagreement says how a real run differs from its simulations. It is empty if they agree.
func disagreement(run *result.Run, simulated []sample) string {
	if flaw := run.Flaw(); flaw != "" {
		return "could not be run as asked: " + flaw
	}
	actual := sampleOf(run)
	// nearest returns the value closest to the real figure within the range of the simulated ones.
	nearest := func(figure func(sample) float64) float64 {
		low, high := math.Inf(1), math.Inf(-1)
		for _, s := range simulated {
			low = min(low, figure(s))
			high = max(high, figure(s))
		}
		return min(max(figure(actual), low), high)
	}
	success := nearest(func(s sample) float64 { return s.success })
	amplification := nearest(func(s sample) float64 { return s.amplification })
	p99 := nearest(func(s sample) float64 { return s.p99MS })
	switch {
	case math.Abs(actual.success-success) > successTolerance:
		return fmt.Sprintf("had %s success, against %s in simulation", human.Percent(actual.success), human.Percent(success))
	case math.Abs(actual.amplification-amplification) > amplificationTolerance*amplification:
		return fmt.Sprintf("made %s attempts a call, against %s in simulation",
			human.Number(actual.amplification), human.Number(amplification))
	case math.Abs(actual.p99MS-p99) > p99Tolerance*p99+p99SlackMS:
		return fmt.Sprintf("had a p99 of %s, against %s in simulation", human.MS(actual.p99MS), human.MS(p99))
	case !slices.ContainsFunc(simulated, func(s sample) bool { return s.verdict == actual.verdict }):
		return fmt.Sprintf("had the verdict %s, against %s in simulation",
			cmp.Or(actual.verdict, human.None), cmp.Or(simulated[0].verdict, human.None))
	}
	return ""
}
