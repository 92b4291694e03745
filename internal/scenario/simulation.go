package scenario

import (
	"cmp"
	"time"

	"stampede/internal/schedule"
)

// The defaults of a simulation are those of a real run over loopback, so that the two agree.
const (
	LoopbackRoundTrip = 200 * time.Microsecond
	spreadPerCall     = 25 * time.Microsecond
	widestSpread      = 100 * time.Millisecond
)

// Simulated reports whether the scenario runs in virtual time.
func (s *Scenario) Simulated() bool { return s.RoundTrip > 0 }

// UsualSpread is how long a real herd takes to start all its calls.
func UsualSpread(load schedule.Load) time.Duration {
	return min(time.Duration(load.Herd)*spreadPerCall, widestSpread, cmp.Or(load.HerdEvery, widestSpread))
}
