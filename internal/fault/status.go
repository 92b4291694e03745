package fault

import (
	"net/http"
	"time"

	"stampede/internal/spec"
)

// status answers at once with a fixed status, and does no work.
type status struct {
	code          int
	retryAfter    time.Duration
	hasRetryAfter bool
}

func readStatus(s *spec.Spec) func() behavior {
	return stateless(status{
		code:          spec.Get(s, "code", http.StatusInternalServerError, spec.Int(200, 599)),
		retryAfter:    wholeSeconds(s, "retry-after", spec.Duration),
		hasRetryAfter: s.Has("retry-after"),
	})
}

func (f status) meet(m *Model, r *Request) {
	r.Answer.RetryAfter, r.Answer.HasRetryAfter = f.retryAfter, f.hasRetryAfter
	m.answer(r, f.code)
}

func wholeSeconds(s *spec.Spec, key string, parse func(string) (time.Duration, error)) time.Duration {
	d := spec.Get(s, key, 0, parse)
	if d%time.Second != 0 {
		s.Refuse("%s: Retry-After counts whole seconds; write %s=%s", key, key, d.Truncate(time.Second)+time.Second)
	}
	return d
}
