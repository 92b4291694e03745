package fleet

import (
	"io"
	"time"

	"stampede/internal/result"
)

// Link is a connection to one member.
type Link interface {
	io.ReadWriteCloser
	// LossReason says why the member was lost, once the link is closed.
	LossReason() string
}

// peer is what the leader knows of one member.
type peer struct {
	index  int
	link   Link
	outbox chan message // so that one stuck link does not hold up the others

	lastHeard time.Time
	waiting   bool // at a barrier
	closed    bool // it has finished or been lost
	progress  []result.Progress

	pings   int // sent so far, which also numbers them
	pinged  time.Time
	samples int // pongs received since the measurement of its clock began
	clock   clockOffset
}

// event is a message from a member, or the end of its link.
type event struct {
	from      *peer
	at        time.Time
	message   message
	linkEnded bool
}

// serve writes the outbox to the link, and passes on what the member sends until the link ends.
func (p *peer) serve(events chan<- event) {
	go func() {
		out := messageWriter{out: p.link}
		for m := range p.outbox {
			out.send(m)
		}
	}()
	receive(p.link, func(m message) {
		if m.Kind != "" {
			events <- event{from: p, at: time.Now(), message: m}
		}
	})
	events <- event{from: p, linkEnded: true}
}

func (p *peer) close() {
	p.closed = true
	close(p.outbox)
	go p.link.Close() // which may take a moment
}

func (p *peer) isClosed() bool { return p.closed }

// isBusy reports whether the member has yet to reach the next barrier.
func (p *peer) isBusy() bool { return !p.waiting && !p.closed }

func (p *peer) needsSamples() bool { return p.samples < clockSamples }

func (p *peer) send(m message) {
	if p.closed {
		return
	}
	select {
	case p.outbox <- m:
	default: // it is not reading, and will be given up once silenceLimit has passed
	}
}

func (p *peer) ping() {
	p.pings++
	p.pinged = time.Now()
	p.send(message{Kind: ping, Index: p.pings})
}
