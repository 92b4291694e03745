package fault

import (
	"math"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"stampede/internal/spec"
)

func readLimit(s *spec.Spec) func() behavior {
	perSecond := spec.Get(s, "rate", 100, spec.Rate)
	// A little room, so that a client right at the rate is not refused for jitter.
	room := min(math.Ceil(perSecond), math.Ceil(perSecond/10)+1)
	burst := spec.Get(s, "burst", int(room), spec.Int(1, spec.MaxRate))
	window := wholeSeconds(s, "window", spec.PositiveDuration)
	concurrent := spec.Get(s, "concurrent", 0, spec.Int(1, MaxHeld))
	allowance := int(perSecond*window.Seconds() + 1e-9)
	switch {
	case concurrent > 0 && (s.Has("rate") || s.Has("burst") || window > 0):
		s.Refuse("concurrent stands alone; add a second limit fault for a rate")
	case window > 0 && s.Has("burst"):
		s.Refuse("give burst or window, not both: a window's whole quota can go at once")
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
		return rateLimit{rate.NewLimiter(rate.Limit(perSecond), burst)}
	}
}

// rateLimit is a token bucket. Its Retry-After is when the next token comes.
type rateLimit struct{ bucket *rate.Limiter }

func (f rateLimit) meet(m *Model, r *Request) {
	now := time.Unix(0, int64(m.now))
	if f.bucket.AllowN(now, 1) {
		m.pass(r)
		return
	}
	seconds := (1 - f.bucket.TokensAt(now)) / float64(f.bucket.Limit())
	tooMany(m, r, time.Duration(math.Ceil(seconds))*time.Second)
}

// quota allows so many requests per window of the wall clock. Every refusal
// names the same instant, the window's end, which is what makes a herd.
type quota struct {
	window          time.Duration
	allowance, used int
	ends            *time.Time
}

func (f *quota) meet(m *Model, r *Request) {
	if now := m.Epoch.Add(m.now); f.ends == nil || !now.Before(*f.ends) {
		f.ends, f.used = new(now.Truncate(f.window).Add(f.window)), 0
	}
	if f.used < f.allowance {
		f.used++
		m.pass(r)
		return
	}
	r.Answer.RetryAt = f.ends
	tooMany(m, r, f.ends.Sub(m.Epoch)-m.now)
}

// concurrencyLimit bounds the requests that have passed it and not finished.
type concurrencyLimit struct{ free int }

func (f *concurrencyLimit) meet(m *Model, r *Request) {
	if f.free == 0 {
		tooMany(m, r, time.Second)
		return
	}
	f.free--
	earlier := r.onFinish
	r.onFinish = func() {
		if f.free++; earlier != nil {
			earlier()
		}
	}
	m.pass(r)
}

func tooMany(m *Model, r *Request, retryAfter time.Duration) {
	r.Answer.RetryAfter, r.Answer.HasRetryAfter = retryAfter, true
	m.answer(r, http.StatusTooManyRequests)
}
