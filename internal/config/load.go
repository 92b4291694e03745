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

	maxHerd        = 5_000_000
	maxConcurrency = 1_000_000
	maxCalls       = 1 << 50
)

func (s *Config) readLoad(r *reader) {
	load := schedule.Load{
		Stages:    get(r, "ramp", nil, schedule.ParseRamp),
		Poisson:   get(r, "arrivals", "even", spec.OneOf("even", "poisson")) == "poisson",
		Herd:      get(r, "herd", 0, spec.Int(1, maxHerd)),
		HerdEvery: get(r, "herd-every", 0, spec.PositiveDuration),
		Think:     get(r, "think", 0, spec.Duration),
		Calls:     int64(get(r, "calls", 0, spec.Int(1, maxCalls))),
		Duration:  get(r, "duration", schedule.Forever, parseDuration),
		Warmup:    get(r, "warmup", 0, spec.Duration),
	}
	rate := get(r, "rate", 0, spec.Rate)
	concurrency := get(r, "concurrency", 0, spec.Int(1, maxConcurrency))
	switch {
	case rate > 0 || load.Stages != nil || load.Herd > 0:
		s.InFlight = concurrency
	case concurrency > 0:
		load.Loops = concurrency
	default:
		rate = defaultRate
	}

	var rampLength time.Duration
	for _, stage := range load.Stages {
		rampLength += stage.Length
	}
	switch {
	case rampLength > 0:
		load.Duration = min(load.Duration, rampLength)
	case load.Duration == schedule.Forever && load.Calls == 0 && (rate > 0 || load.Closed() || load.HerdEvery > 0):
		load.Duration, s.OpenEnded = defaultDuration, true
	}
	if rate > 0 {
		load.Stages = []schedule.Stage{{From: rate, To: rate, Length: load.Duration}}
	}
	s.Load, s.Cold = load, get(r, "cold", false, spec.Bool)
	s.OwnClients = r.has("clients")
	s.Clients = get(r, "clients", cmp.Or(load.Herd, concurrency, 1), spec.Int(1, maxHerd))
	if s.checkLoad(r); s.Once {
		s.Load, s.Cold, s.Clients = schedule.Load{Herd: 1, Duration: schedule.Forever}, true, 1
	}
}

// checkLoad refuses settings that would otherwise be silently ignored.
func (s *Config) checkLoad(r *reader) {
	switch load := s.Load; {
	case r.has("rate") && r.has("ramp"):
		r.refuse("ramp", "give a rate or a ramp, not both; a stage such as 100:100:1m holds a rate")
	case r.has("ramp") && load.PeakRate() == 0:
		r.refuse("ramp", "every stage has a rate of zero, so no call would be made")
	case load.HerdEvery > 0 && load.Herd == 0:
		r.refuse("herd-every", "there is no herd to repeat; add --herd 1000")
	case load.HerdEvery > 0 && float64(load.Herd)/load.HerdEvery.Seconds() > spec.MaxRate:
		r.refuse("herd-every", "that is more than the limit of %d calls a second", spec.MaxRate)
	case s.Cold && load.Herd == 0:
		r.refuse("cold", "only a herd's connections are opened beforehand; add --herd, or leave this out")
	case load.Think > 0 && !load.Closed():
		r.refuse("think", "only a closed loop has think time; use -c without a rate, a ramp or a herd")
	case load.Poisson && load.Stages == nil:
		r.refuse("arrivals", "only a rate or a ramp has arrivals; add --rate")
	case load.Warmup > 0 && !load.Closed() && (load.Stages == nil || load.Stages[0].From == 0):
		r.refuse("warmup", "a warm-up runs at the load's first rate, and this load has none; add --rate, or start the ramp above zero")
	case load.Closed() && s.Clients > load.Loops:
		r.refuse("clients", "a closed loop of %d has at most that many clients; raise -c", load.Loops)
	}
}

// parseDuration knows that -d is a body in curl, hey and oha. It does not
// repeat such a text, which may hold a secret.
func parseDuration(text string) (time.Duration, error) {
	d, err := spec.PositiveDuration(text)
	if _, numberErr := strconv.ParseFloat(text, 64); err != nil && numberErr != nil && !looksLikeTime.MatchString(text) {
		return 0, errors.New("that is not a time such as 30s; to send a body, use --body")
	}
	return d, err
}

var looksLikeTime = regexp.MustCompile(`^-?[\d.]+ ?[a-zA-Z]{1,7}(\d+[a-z]+)*$`)
