package config

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"time"

	"stampede/internal/schedule"
	"stampede/internal/spec"
)

const (
	defaultRate     = 50
	defaultDuration = 10 * time.Second
	defaultDrain    = 2 * time.Minute
	defaultSettle   = 3 * time.Second

	maxHerd        = 5_000_000
	maxConcurrency = 1_000_000
	maxCalls       = 1 << 50
)

func (c *Config) readLoad(r *reader) {
	c.Load = schedule.Load{
		Stages:    get(r, "ramp", nil, schedule.ParseRamp),
		Poisson:   get(r, "arrivals", "even", spec.OneOf(arrivalKinds...)) == "poisson",
		Herd:      get(r, "herd", 0, spec.Int(1, maxHerd)),
		HerdEvery: get(r, "herd-every", 0, spec.PositiveDuration),
		Think:     get(r, "think", 0, spec.Duration),
		Calls:     int64(get(r, "calls", 0, spec.Int(1, maxCalls))),
		Duration:  get(r, "duration", schedule.Forever, parseDuration),
		Warmup:    get(r, "warmup", 0, spec.Duration),
	}
	load := &c.Load
	rate := get(r, "rate", 0, spec.Rate)
	concurrency := get(r, "concurrency", 0, spec.Int(1, maxConcurrency))
	isOpenLoop := rate > 0 || load.Stages != nil || load.Herd > 0
	switch {
	case isOpenLoop:
		c.MaxInFlight = concurrency
	case concurrency > 0:
		load.Loops = concurrency
	default:
		rate = defaultRate
	}
	c.setDuration(rate)
	if rate > 0 {
		load.Stages = []schedule.Stage{{From: rate, To: rate, Length: load.Duration}}
	}

	c.Cold = get(r, "cold", false, spec.Bool)
	c.Drain = get(r, "drain", defaultDrain, spec.PositiveDuration)
	c.Settle = get(r, "settle", defaultSettle, spec.Duration)
	c.Clients = get(r, "clients", cmp.Or(load.Herd, concurrency, 1), spec.Int(1, maxHerd))
	c.ClientsGiven = r.has("clients")
	c.checkLoad(r)

	if c.Once { // which replaces the load, after that has been checked
		c.Load = schedule.Load{Herd: 1, Duration: schedule.Forever}
		c.Cold = true
		c.Clients = 1
	}
}

// setDuration ends the load with its ramp, or gives the default length to one that would otherwise never end.
func (c *Config) setDuration(rate float64) {
	load := &c.Load
	var rampLength time.Duration
	for _, stage := range load.Stages {
		rampLength += stage.Length
	}
	hasEnd := load.Duration != schedule.Forever || load.Calls > 0
	keepsGoing := rate > 0 || load.Closed() || load.HerdEvery > 0
	switch {
	case rampLength > 0:
		load.Duration = min(load.Duration, rampLength)
	case keepsGoing && !hasEnd:
		load.Duration = defaultDuration
		c.DefaultLength = true
	}
}

// checkLoad refuses settings that would otherwise be silently ignored.
func (c *Config) checkLoad(r *reader) {
	load := c.Load
	hasStartingRate := load.Stages != nil && load.Stages[0].From > 0
	switch {
	case r.has("rate") && r.has("ramp"):
		r.refuse("ramp", "give a rate or a ramp, not both; a stage such as 100:100:1m keeps the rate steady")
	case r.has("ramp") && load.PeakRate() == 0:
		r.refuse("ramp", "every stage has a rate of zero, so no call would be made")
	case load.HerdEvery > 0 && load.Herd == 0:
		r.refuse("herd-every", "there is no herd to repeat; add --herd 1000")
	case load.HerdEvery > 0 && float64(load.Herd)/load.HerdEvery.Seconds() > spec.MaxRate:
		r.refuse("herd-every", "the herds would come to more than the limit of %d calls a second; use a longer time",
			spec.MaxRate)
	case c.Cold && load.Herd == 0:
		r.refuse("cold", "this applies only to a herd, whose connections are otherwise opened in advance; "+
			"add --herd, or leave this out")
	case load.Think > 0 && !load.Closed():
		r.refuse("think", "only a closed loop pauses between calls; use -c without --rate, --ramp or --herd")
	case load.Poisson && load.Stages == nil:
		r.refuse("arrivals", "this applies only to a rate or a ramp; add --rate, or leave this out")
	case load.Warmup > 0 && !load.Closed() && !hasStartingRate:
		r.refuse("warmup", "a warm-up runs at the rate that the load starts with, and this load starts with none; "+
			"add --rate, or start the ramp above zero")
	case load.Closed() && c.Clients > load.Loops:
		r.refuse("clients", "a closed loop with -c %[1]d cannot have more than %[1]d clients; raise -c", load.Loops)
	}
}

// parseDuration reads -d, which in curl, hey and oha gives a body. A body may hold a secret, so it is not quoted.
func parseDuration(text string) (time.Duration, error) {
	d, err := spec.PositiveDuration(text)
	if err != nil && !resemblesTime(text) {
		return 0, errors.New("that is not a time such as 30s; to send a body, use --body")
	}
	return d, err
}

var numberAndUnit = regexp.MustCompile(`^-?[\d.]+ ?[a-zA-Z]{1,7}(\d+[a-z]+)*$`)

func resemblesTime(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil || numberAndUnit.MatchString(text)
}
