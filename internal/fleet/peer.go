package fleet

import (
	"io"
	"time"

	"stampede/internal/result"
)

// Link is the way to one member.
type Link interface {
	io.ReadWriteCloser
	// Why says why the member was lost, once the link is closed.
	Why() string
}

// peer is what the leader knows of one member.
type peer struct {
	index  int
	link   Link
	outbox chan message // so that one stuck link holds up no other

	heard         time.Time
	waiting, over bool
	progress      []result.Progress

	pings  int // sent so far, which numbers them
	pinged time.Time
	probes int // answered since the clock's measurement began
	clock  reading
}

// reading is how far a member's clock is ahead of the leader's, give or take.
type reading struct{ offset, doubt time.Duration }

// probesPerReading lets one slow round trip, or several, do no harm.
const probesPerReading = 10

func (p *peer) send(m message) {
	if p.over {
		return
	}
	select {
	case p.outbox <- m:
	default: // it is not reading, and its silence will soon show
	}
}

func (p *peer) ping() {
	p.pings++
	p.pinged = time.Now()
	p.send(message{Kind: ping, Index: p.pings})
}

// readClock takes in a pong. As in NTP, the member's time is taken to be from
// the middle of the round trip, and the quickest round trip counts.
func (p *peer) readClock(pong message, at time.Time) {
	half := at.Sub(p.pinged) / 2
	if p.probes++; p.probes == 1 || half < p.clock.doubt {
		p.clock = reading{pong.Time.Sub(p.pinged.Add(half)), half}
	}
}

// correction is zero for an offset that could be the measurement's own error:
// clocks that are kept in time agree better than it can show.
func (r reading) correction() time.Duration {
	if r.offset.Abs() <= r.doubt {
		return 0
	}
	return r.offset
}

// stamp puts a member's result on the leader's clock.
func (r reading) stamp(file *result.File) {
	part := &file.Shards.Parts[0]
	part.ClockOffsetMS, part.ClockErrorMS = new(result.MS(r.offset)), new(result.MS(r.doubt))
	file.Started = file.Started.Add(-r.correction())
	for _, run := range file.Runs {
		run.Started = run.Started.Add(-r.correction())
		for i := range run.ShardStarts {
			run.ShardStarts[i] = run.ShardStarts[i].Add(-r.correction())
		}
	}
}
