package fleet

import (
	"time"

	"stampede/internal/result"
)

// clockSamples is how many round trips measure a member's clock, so that a few slow ones do no harm.
const clockSamples = 10

// clockOffset is how far a member's clock is ahead of the leader's.
type clockOffset struct {
	offset      time.Duration
	uncertainty time.Duration // the most that offset can be wrong by, either way
}

// sampleClock records a pong. As in NTP, the member is assumed to have read its
// clock in the middle of the round trip, and only the quickest round trip counts.
func (p *peer) sampleClock(pong message, at time.Time) {
	p.samples++
	half := at.Sub(p.pinged) / 2
	if p.samples == 1 || half < p.clock.uncertainty {
		p.clock = clockOffset{offset: pong.Time.Sub(p.pinged.Add(half)), uncertainty: half}
	}
}

// correction is the offset, or zero if that could be an error of measurement.
// Synchronised clocks agree more closely than a ping can show.
func (c clockOffset) correction() time.Duration {
	if c.offset.Abs() <= c.uncertainty {
		return 0
	}
	return c.offset
}

// correct moves the times in a member's result to the leader's clock, and records the offset there.
func (c clockOffset) correct(file *result.File) {
	part := &file.Shards.Parts[0]
	part.ClockOffsetMS = new(result.MS(c.offset))
	part.ClockErrorMS = new(result.MS(c.uncertainty))
	shift := -c.correction()
	file.Started = file.Started.Add(shift)
	for _, run := range file.Runs {
		run.Started = run.Started.Add(shift)
		for i := range run.ShardStarts {
			run.ShardStarts[i] = run.ShardStarts[i].Add(shift)
		}
	}
}
