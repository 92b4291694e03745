package fault

import (
	"math"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"stampede/internal/spec"
)

var limitKind = Kind{
	Name:            "limit",
	Example:         "limit:rate=100",
	Summary:         "responds 429 above the rate; also takes burst=, window=1s or concurrent=20",
	read:            readLimit,
	needsOneServer:  true,
	sendsRetryAfter: func(behavior) bool { return true },
}

func readLimit(s *spec.Spec) newBehavior {
	perSecond := spec.Get(s, "rate", 100, spec.Rate)
	burst := spec.Get(s, "burst", defaultBurst(perSecond), spec.Int(1, spec.MaxRate))
	window := wholeSeconds(s, "window", spec.PositiveDuration)
	concurrent := spec.Get(s, "concurrent", 0, spec.Int(1, MaxHeld))
	allowance := int(perSecond*window.Seconds() + 1e-9) // the small addition undoes rounding error
	switch {
	case concurrent > 0 && (s.Has("rate") || s.Has("burst") || window > 0):
		s.Refuse("concurrent cannot be combined with rate, burst or window; give those in a second limit fault")
	case window > 0 && s.Has("burst"):
		s.Refuse("give burst or window, not both: a window already lets its whole quota through at once")
	case window > 0 && allowance == 0:
		s.Refuse("the window allows no request at this rate; lengthen it")
	}
	return func() behavior {
		switch {
		case concurrent > 0:
			return &concurrencyLimit{free: concurrent}
		case window > 0:
			return &quota{window: window, allowance: allowance}
		}
		return newRateLimit(perSecond, burst)
	}
}

// NewRateLimit returns a fault that responds 429 above the given rate, which it rounds to a tenth.
func NewRateLimit(perSecond float64, w Window) Spec {
	perSecond = max(0.1, math.RoundToEven(10*perSecond)/10)
	start := func() behavior { return newRateLimit(perSecond, defaultBurst(perSecond)) }
	return limitKind.newSpec(start, w, w.appendKeys("rate="+strconv.FormatFloat(perSecond, 'f', 1, 64)))
}

// defaultBurst leaves a little room, so that a client that sends exactly at the rate is not refused because of jitter.
func defaultBurst(perSecond float64) int {
	return int(min(math.Ceil(perSecond), math.Ceil(perSecond/10)+1))
}

// rateLimit is a token bucket. Its Retry-After is when the next token comes.
type rateLimit struct{ bucket *rate.Limiter }

func newRateLimit(perSecond float64, burst int) rateLimit {
	return rateLimit{rate.NewLimiter(rate.Limit(perSecond), burst)}
}

func (f rateLimit) handle(m *Model, r *Request) {
	now := time.Unix(0, int64(m.now))
	if f.bucket.AllowN(now, 1) {
		m.pass(r)
		return
	}
	seconds := (1 - f.bucket.TokensAt(now)) / float64(f.bucket.Limit())
	tooManyRequests(m, r, time.Duration(math.Ceil(seconds))*time.Second)
}

// quota allows so many requests per window of the wall clock. Every refusal
// names the same instant, the window's end, which is what makes a herd.
type quota struct {
	window          time.Duration
	allowance, used int
	ends            *time.Time
}

func (f *quota) handle(m *Model, r *Request) {
	now := m.Epoch.Add(m.now)
	if f.ends == nil || !now.Before(*f.ends) {
		f.ends = new(now.Truncate(f.window).Add(f.window))
		f.used = 0
	}
	if f.used < f.allowance {
		f.used++
		m.pass(r)
		return
	}
	r.Response.RetryAt = f.ends
	tooManyRequests(m, r, f.ends.Sub(m.Epoch)-m.now)
}

// concurrencyLimit limits the number of requests that have passed it and not yet finished.
type concurrencyLimit struct{ free int }

func (f *concurrencyLimit) handle(m *Model, r *Request) {
	if f.free == 0 {
		tooManyRequests(m, r, time.Second)
		return
	}
	f.free--
	earlier := r.onFinish
	r.onFinish = func() {
		f.free++
		if earlier != nil {
			earlier()
		}
	}
	m.pass(r)
}

func tooManyRequests(m *Model, r *Request, retryAfter time.Duration) {
	r.Response.RetryAfter = retryAfter
	r.Response.HasRetryAfter = true
	m.respond(r, http.StatusTooManyRequests)
}
