package audit

import (
	"time"

	"stampede/internal/backoff"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

// family is a formula for waits, whose numbers are to be fitted.
type family struct {
	name  string
	build func(g backoff.Growth, slack time.Duration) backoff.Strategy
	// middle is the median wait as a share of the growing delay, slack aside.
	middle float64
	// steady and jitters say whether it can describe a client without jitter, and one with it.
	steady, jitters bool
	constant        bool // it has one delay, and no base or cap
	grows           bool // by a factor
	slack           bool // it adds a random wait of up to a fixed length
	late            bool // its first retry is at once
}

func (f *family) describes(jitter bool) bool {
	if jitter {
		return f.jitters
	}
	return f.steady
}

// lateStarter is the preset that retries at once and then backs off, as no plain strategy does.
const lateStarter = "urllib3"

// families are in the order of preference, among those that fit equally well.
var families = []family{
	{name: "fixed", middle: 1, steady: true, constant: true,
		build: func(g backoff.Growth, _ time.Duration) backoff.Strategy { return backoff.Fixed{Delay: g.Base} }},
	{name: "exponential", middle: 1, steady: true, grows: true,
		build: func(g backoff.Growth, _ time.Duration) backoff.Strategy { return backoff.Exponential{Growth: g} }},
	{name: "full", middle: 0.5, jitters: true, grows: true,
		build: func(g backoff.Growth, _ time.Duration) backoff.Strategy { return backoff.Full{Growth: g} }},
	{name: "equal", middle: 0.75, jitters: true, grows: true,
		build: func(g backoff.Growth, _ time.Duration) backoff.Strategy { return backoff.Equal{Growth: g} }},
	{name: "jittered", middle: 1, jitters: true, grows: true,
		build: func(g backoff.Growth, _ time.Duration) backoff.Strategy { return backoff.Jittered{Growth: g} }},
	{name: "decorrelated", middle: 2, jitters: true,
		build: func(g backoff.Growth, _ time.Duration) backoff.Strategy { return backoff.Decorrelated{Growth: g} }},
	{name: "additive", middle: 1, jitters: true, grows: true, slack: true,
		build: func(g backoff.Growth, slack time.Duration) backoff.Strategy {
			return backoff.Additive{Growth: g, Slack: slack}
		}},
	{name: lateStarter, middle: 1, steady: true, jitters: true, grows: true, slack: true, late: true,
		build: func(g backoff.Growth, slack time.Duration) backoff.Strategy {
			return backoff.Curve{
				Base: g.Base, Factor: g.Factor, Cap: g.Cap, Slack: slack,
				Capping: backoff.CapLast, FirstAtOnce: true,
			}
		}},
}

const (
	doubling = 2
	noCap    = spec.MaxDuration
)

// factors are the growth factors to try, the commonest first.
var factors = []float64{
	doubling, 1, 1.5, 3, 4, 5, 10,
	1.1, 1.2, 1.25, 1.3, 1.4, 1.6, 1.7, 1.75, 1.8, 1.9, 2.2, 2.25, 2.5, 2.7, 3.5, 6, 8,
}

// formula is a family with its numbers.
type formula struct {
	*family
	base      time.Duration
	cap       time.Duration
	slackTime time.Duration
	factor    float64
}

func (f formula) strategy() backoff.Strategy {
	return f.build(backoff.Growth{Base: f.base, Cap: f.cap, Factor: f.factor}, f.slackTime)
}

// penalty is added to a formula's negative log-likelihood, so that a cap, a factor or an odd number
// is fitted only where the waits give that much evidence for it.
func (f formula) penalty() float64 {
	total := timePenalty(f.base)
	if f.cap != noCap {
		total += 4 + timePenalty(f.cap)
	}
	if f.slackTime != 0 {
		total += 2 + timePenalty(f.slackTime)
	}
	switch f.factor {
	case doubling:
	case 1:
		total += 3
	case 1.5, 3:
		total += 5
	default:
		total += 10
	}
	return total
}

// timePenalty favours no time at all, and then times such as 200ms and 1.5s.
func timePenalty(d time.Duration) float64 {
	if d == 0 {
		return -2
	}
	for d >= 10 && d%10 == 0 {
		d /= 10
	}
	if d < 10 || d == 15 || d == 25 {
		return 0
	}
	return 2.5
}

func (f formula) reachedCap() time.Duration {
	if f.cap == noCap {
		return 0
	}
	return f.cap
}

// raisedCap is for a client that showed no cap. It is a cap above all its waits, or zero if the default cap is.
func (f formula) raisedCap(retries int) time.Duration {
	var longest time.Duration
	for _, bounds := range backoff.Bounds(f.strategy(), retries) {
		longest = bounds.Max
	}
	if longest <= retry.DefaultCap {
		return 0
	}
	return min(noCap, (longest + time.Second - 1).Truncate(time.Second))
}
