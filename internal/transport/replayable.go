package transport

import (
	"errors"
	"io"
	"sync"
)

// maxReplayable is the most of a streamed body that is kept for sending again.
const maxReplayable = 1 << 20

var errNotReplayable = errors.New("the request cannot be resent, because too much of its body had already been forwarded")

// replayableBody is a body that can be read again from its start, unless too
// much of it has been read. A new reader need not wait for an earlier one, which
// may be waiting for a client that sends nothing more until it has a response.
type replayableBody struct {
	source  io.Reader
	reading sync.Mutex // held while source is read

	mu    sync.Mutex
	kept  []byte // nil once total is past maxReplayable
	total int
}

func (b *replayableBody) canReplay() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total <= maxReplayable
}

// replay reads a replayableBody from its start.
type replay struct {
	body   *replayableBody
	offset int
}

func (r *replay) Read(p []byte) (int, error) {
	if n, err := r.readKept(p); n > 0 || err != nil {
		return n, err
	}
	b := r.body
	b.reading.Lock()
	defer b.reading.Unlock()
	if n, err := r.readKept(p); n > 0 || err != nil { // an earlier reader got more meanwhile
		return n, err
	}
	n, err := b.source.Read(p)
	r.offset += n
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += n
	if b.total <= maxReplayable {
		b.kept = append(b.kept, p[:n]...)
	} else {
		b.kept = nil
	}
	return n, err
}

// readKept reads what has been read before, and nothing once r has caught up.
func (r *replay) readKept(p []byte) (int, error) {
	b := r.body
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case r.offset == b.total:
		return 0, nil
	case b.total > maxReplayable:
		return 0, errNotReplayable
	}
	n := copy(p, b.kept[r.offset:])
	r.offset += n
	return n, nil
}
