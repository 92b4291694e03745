package call

import (
	"time"

	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/schedule"
)

// Never is later than anything that happens in a run.
const Never = 2 * schedule.Forever

// Plan is what a run is to do, whichever driver runs it.
type Plan struct {
	Load    schedule.Load
	Source  *request.Source
	Rules   retry.Rules
	Clients int

	MaxInFlight int
	// MaxRequests is this run's part of --max-attempts, which counts redirects and resends too. Zero is no limit.
	MaxRequests int64
	// Drain is how long calls may go on after the last one has started.
	Drain time.Duration
	// AbortIf, if set, is asked every WatchEvery. An error stops the run.
	AbortIf func(elapsed time.Duration) error

	// Injected says that responses may come from injected faults or a simulation, and not from
	// a real target. A run does not fail fast on such responses, since its user asked for them.
	Injected bool
	// Upstream, if set, is what the fault proxy has seen of the real target behind those faults.
	Upstream *Reachability
	// ExpectsDenial says that a check accepts 401 or 403 from Upstream, which a fault may keep any call from seeing.
	ExpectsDenial bool
}

// DriverConfig is what a Machine needs from whatever sends its attempts.
type DriverConfig struct {
	// Record is given each call that ends between attempts. It must be safe for concurrent use if Begin is used so.
	Record func(record.Event)
	// WallTime is the date at a reading of the clock, for a Retry-After that names one.
	WallTime func(at time.Duration) time.Time
	// TimerJitter is the most that a simulated client wakes after such a date. Without
	// it, clients would wake in the order that they slept, and the same ones would lose each time.
	TimerJitter time.Duration
	// StatusOnly says that responses have no real headers or bodies, so checks of those are taken to hold.
	StatusOnly bool
}
