package scenario

import (
	"cmp"
	"time"

	"stampede/internal/schedule"
)

// What a real run over loopback has, so that the two agree by default.
const (
	LoopbackRoundTrip = 200 * time.Microsecond
	spreadPerCall     = 25 * time.Microsecond
	widestSpread      = 100 * time.Millisecond
)

// Simulated reports whether the scenario runs in virtual time.
func (s *Scenario) Simulated() bool { return s.RoundTrip > 0 }

// UsualSpread is how long a real herd takes to set out.
func UsualSpread(load schedule.Load) time.Duration {
	return min(time.Duration(load.Herd)*spreadPerCall, widestSpread, cmp.Or(load.HerdEvery, widestSpread))
}
