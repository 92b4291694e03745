package audit

import (
	"net/http"
	"time"

	"stampede/internal/outcome"
)

const (
	// attemptLimit is the number of attempts at which a run is ended.
	attemptLimit = 100
	// untilItEnds, as a probe's retries, watches a call until the program gives up.
	untilItEnds = attemptLimit
)

// failures are the ways in which an attempt fails at once, in the order of preference for timing.
var failures = []outcome.Outcome{503, 500, 502, 504, 429, 408, 409, 501, 400, 404, outcome.Reset}

// probe is one way of responding, and how much of the client's reaction to watch.
type probe struct {
	response outcome.Outcome // a status, Reset, Truncated for a 200 that is cut short, or Timeout for none at all
	delay    time.Duration   // before the response
	hint     time.Duration   // sent as Retry-After
	dated    bool            // the hint is sent as a date

	method    string        // that the program is asked to use
	subject   *subject      // nil to watch every request
	retries   int           // after which there is nothing more to learn
	idleLimit time.Duration // if not zero, ends the watch of a client that does nothing at all
}

// plain reports whether the probe is a failure and nothing else.
func (p probe) plain() bool { return p.response != http.StatusOK && p.hint == 0 }
