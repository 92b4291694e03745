package workers

import (
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/record"
)

const (
	batchSize  = 128
	flushEvery = 100 * time.Millisecond
)

// batch gathers events on their way to the recorder. There is one per core,
// so that workers seldom meet at a lock.
type batch struct {
	mu         sync.Mutex
	used       int
	firstTries atomic.Int64 // that have begun
	events     [batchSize]record.Event
}

func (b *batch) add(recorder *record.Recorder, event *record.Event) {
	b.mu.Lock()
	b.events[b.used] = *event
	b.used++
	if b.used == batchSize {
		b.flush(recorder)
	}
	b.mu.Unlock()
}

// flush must be called with the lock held.
func (b *batch) flush(recorder *record.Recorder) {
	recorder.Record(b.events[:b.used])
	b.used = 0
}

func (p *Pool) flush() {
	for i := range p.batches {
		b := &p.batches[i]
		b.mu.Lock()
		b.flush(p.Recorder)
		b.mu.Unlock()
	}
}
