package retry

import (
	"slices"
	"time"

	"stampede/internal/backoff"
)

// Kind is a strategy as users know it: a name, the keys that it takes, and how it waits.
type Kind struct {
	Name    string
	Formula string // the wait before retry n, for help, where v = min(cap, base·factor^(n−1))
	Summary string

	timeKeys []*key                       // those that set the times it uses
	build    func(times) backoff.Strategy // nil if it never retries
}

var growthKeys = []*key{baseKey, capKey, factorKey}

// Strategies lists every strategy, in the order that users see them. Parsing,
// help and shell completion all follow this table.
var Strategies = []*Kind{
	{
		Name:    "none",
		Formula: "-",
		Summary: "never retries",
	},
	{
		Name:     "fixed",
		Formula:  "delay",
		Summary:  "clients that fail together return together",
		timeKeys: []*key{delayKey},
		build:    func(t times) backoff.Strategy { return backoff.Fixed{Delay: t.Delay} },
	},
	{
		Name:     "exponential",
		Formula:  "v",
		Summary:  "backs off, but clients still return together",
		timeKeys: growthKeys,
		build:    func(t times) backoff.Strategy { return backoff.Exponential{Growth: t.Growth} },
	},
	{
		Name:     "jittered",
		Formula:  "v/2 to 3v/2",
		Summary:  "the textbook form; can exceed the cap by half",
		timeKeys: growthKeys,
		build:    func(t times) backoff.Strategy { return backoff.Jittered{Growth: t.Growth} },
	},
	{
		Name:     "additive",
		Formula:  "v to v + slack",
		Summary:  "the same spread at every retry",
		timeKeys: []*key{baseKey, capKey, factorKey, slackKey},
		build:    func(t times) backoff.Strategy { return backoff.Additive{Growth: t.Growth, Slack: t.Slack} },
	},
	{
		Name:     "full",
		Formula:  "0 to v",
		Summary:  "the shortest waits on average",
		timeKeys: growthKeys,
		build:    func(t times) backoff.Strategy { return backoff.Full{Growth: t.Growth} },
	},
	{
		Name:     "equal",
		Formula:  "v/2 to v",
		Summary:  "spread out, and never retries immediately",
		timeKeys: growthKeys,
		build:    func(t times) backoff.Strategy { return backoff.Equal{Growth: t.Growth} },
	},
	{
		Name:     "decorrelated",
		Formula:  "base to 3 × last",
		Summary:  "grows from its own last wait, up to the cap",
		timeKeys: []*key{baseKey, capKey},
		build: func(t times) backoff.Strategy {
			return backoff.Decorrelated{Growth: backoff.Growth{Base: t.Base, Cap: t.Cap}}
		},
	},
}

// The strategies that other code refers to. A new strategy does not need a name here.
var (
	None         = kindNamed("none")
	Fixed        = kindNamed("fixed")
	Exponential  = kindNamed("exponential")
	Jittered     = kindNamed("jittered")
	Full         = kindNamed("full")
	Equal        = kindNamed("equal")
	Decorrelated = kindNamed("decorrelated")
)

// kindNamed returns nil if no strategy has the name.
func kindNamed(name string) *Kind {
	for _, kind := range Strategies {
		if kind.Name == name {
			return kind
		}
	}
	return nil
}

// DefaultCap is where a strategy's waits stop growing, unless its cap key says otherwise.
const DefaultCap = 10 * time.Second

const (
	defaultDelay   = time.Second
	defaultBase    = 500 * time.Millisecond
	defaultSlack   = time.Second
	defaultRetries = 5
)

// times are the numbers that a strategy is built from.
type times struct {
	backoff.Growth
	Delay, Slack time.Duration
}

// timesOf returns the times that the options give, and defaults for the rest.
func timesOf(o Options) times {
	var t times
	t.Cap = valueOr(o.Cap, DefaultCap)
	t.Base = valueOr(o.Base, min(defaultBase, t.Cap))
	t.Factor = o.Factor
	t.Delay = valueOr(o.Delay, defaultDelay)
	t.Slack = valueOr(o.Slack, defaultSlack)
	return t
}

// withTimes gives every time explicitly, so that a policy's text shows the defaults too.
func (o Options) withTimes(t times) Options {
	o.Delay = &t.Delay
	o.Base = &t.Base
	o.Cap = &t.Cap
	o.Slack = &t.Slack
	return o
}

// Policy returns the strategy with the given options, and stampede's defaults for the rest.
func (k *Kind) Policy(o Options) Policy {
	p := Policy{
		Name:     k.Name,
		Strategy: backoff.Fixed{},
		On:       defaultTriggers,
		Hints:    Hints{Mode: AddHint, Max: DefaultMaxHint},
		Repeats:  safeRepeats,
	}
	t := timesOf(o)
	if k.retries() {
		p.Strategy = k.build(t)
		o.Retries = new(valueOr(o.Retries, defaultRetries))
		p.applyRetryOptions(o)
	}
	p.applyCommonOptions(o)
	p.text = o.withTimes(t).policyText(k.Name, k.keys(o))
	return p
}

func (k *Kind) retries() bool { return k.build != nil }

func (k *Kind) keys(Options) []*key {
	if !k.retries() {
		return commonKeys
	}
	return slices.Concat(k.timeKeys, retryKeys, commonKeys)
}
