package fault

import (
	"net/http"
	"strconv"
	"time"

	"stampede/internal/spec"
)

var statusKind = Kind{
	Name:            "status",
	Example:         "status:code=500",
	Summary:         "responds with that status; retry-after=2s adds that header",
	read:            readStatus,
	sendsRetryAfter: func(b behavior) bool { return b.(status).hasRetryAfter },
}

// status responds at once with a fixed status, and does no work.
type status struct {
	code          int
	retryAfter    time.Duration
	hasRetryAfter bool
}

func readStatus(s *spec.Spec) newBehavior {
	return stateless(status{
		code:          spec.Get(s, "code", http.StatusInternalServerError, spec.Int(200, 599)),
		retryAfter:    wholeSeconds(s, "retry-after", spec.Duration),
		hasRetryAfter: s.Has("retry-after"),
	})
}

// NewStatus returns a fault that responds with the given status.
func NewStatus(code int, w Window) Spec {
	return statusKind.newSpec(stateless(status{code: code}), w, w.appendKeys("code="+strconv.Itoa(code)))
}

func (f status) handle(m *Model, r *Request) {
	r.Response.RetryAfter = f.retryAfter
	r.Response.HasRetryAfter = f.hasRetryAfter
	m.respond(r, f.code)
}

// wholeSeconds reads a time that will be sent in Retry-After.
func wholeSeconds(s *spec.Spec, key string, parse func(string) (time.Duration, error)) time.Duration {
	d := spec.Get(s, key, 0, parse)
	if d%time.Second != 0 {
		s.Refuse("%s: Retry-After counts whole seconds; write %s=%s", key, key, d.Truncate(time.Second)+time.Second)
	}
	return d
}
