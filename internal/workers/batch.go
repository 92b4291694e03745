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
	mu     sync.Mutex
	used   int
	sent   atomic.Int64 // first tries begun
	events [batchSize]record.Event
}

func (p *Pool) record(b *batch, event *record.Event) {
	b.mu.Lock()
	b.events[b.used] = *event
	if b.used++; b.used == batchSize {
		b.flush(p.Recorder)
	}
	b.mu.Unlock()
}

// recordEnd records a call that ends with no attempt under way.
func (p *Pool) recordEnd(b *batch, event *record.Event) {
	event.Request = p.Source.Name(event.Call)
	p.record(b, event)
}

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
