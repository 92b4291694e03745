package sim

import (
	"time"

	"stampede/internal/draw"
	"stampede/internal/fault"
	"stampede/internal/retry"
)

// lastHint is what the policy made of the last Retry-After. Most repeat the one
// before, and writing and parsing a date costs as much as the rest of an attempt.
type lastHint struct {
	answer fault.Answer
	read   retry.Attempt
	readAt time.Duration
}

const timerWobble = 100 * time.Microsecond

func (s *Simulation) readHint(f *flight, attempt *retry.Attempt) {
	answer := &f.Answer
	last, dated := &s.hint, answer.RetryAt != nil
	sameEnd := last.read.Outcome == attempt.Outcome && last.read.Partial == attempt.Partial
	if !sameEnd || last.answer.RetryAt != answer.RetryAt || !dated && last.answer.RetryAfter != answer.RetryAfter {
		*last = lastHint{*answer, retry.Attempt{Outcome: attempt.Outcome, Partial: attempt.Partial}, s.now}
		s.Rules.ReadHeader(&last.read, answer.AppendRetryAfter([]byte("Retry-After: ")), func() time.Time {
			return s.model.Epoch.Add(s.serverNow() - s.RoundTrip/2)
		})
	}
	if attempt.Hint, attempt.HasHint = last.read.Hint, last.read.HasHint; dated {
		// Clients that are given one instant do not wake in the order that they slept, or the same ones would lose each time.
		wobble := time.Duration(draw.Uniform(s.Rules.Seed, draw.Wobble, f.call.Number, int(f.call.Attempts)) * float64(timerWobble))
		attempt.Hint = max(0, attempt.Hint-(s.now-last.readAt)) + wobble
	}
}
