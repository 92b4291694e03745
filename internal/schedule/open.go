package schedule

import "time"

// Slot is one call's place in the schedule.
type Slot struct {
	Number int64
	Due    time.Duration
}

// Open yields the calls of an open loop in the order that they are due.
type Open struct {
	load         Load
	warmup, rate curve

	rateDue  time.Duration // of the rate's next call
	rateLeft bool          // there is such a call
	herdDue  time.Duration // of the present herd
	herdLeft int           // calls of that herd

	// The calls yielded so far, to all shards.
	warmups, calls int64
}

// NewOpen starts at the first call of load.
func NewOpen(load Load, seed uint64) *Open {
	o := &Open{
		load:     load,
		warmup:   curve{stages: load.warmupStages(), start: -load.Warmup, poisson: load.Poisson, seed: ^seed},
		rate:     curve{stages: load.Stages, poisson: load.Poisson, seed: seed},
		herdLeft: load.Herd,
	}
	o.rateDue, o.rateLeft = o.rate.next()
	return o
}

// Next returns this shard's next call, or false after the last.
func (o *Open) Next() (Slot, bool) {
	for {
		if slot, ok := o.nextOfAll(); !ok || o.load.Shard.Owns(slot.Number) {
			return slot, ok
		}
	}
}

// CountedOut reports whether the load has reached its count of calls.
func (o *Open) CountedOut() bool { return o.load.Calls > 0 && o.calls == o.load.Calls }

func (o *Open) nextOfAll() (Slot, bool) {
	if len(o.warmup.stages) > 0 {
		if due, ok := o.warmup.next(); ok {
			o.warmups++
			return Slot{-o.warmups, due}, true
		}
	}
	var due, spread time.Duration
	if o.load.HerdSpread > 0 && o.herdLeft > 0 {
		spread = time.Duration(float64(o.load.HerdSpread) * float64(o.load.Herd-o.herdLeft) / float64(o.load.Herd))
	}
	switch {
	case o.herdLeft > 0 && (!o.rateLeft || o.herdDue+spread <= o.rateDue):
		due = o.nextOfHerd()
	case o.rateLeft:
		due, spread = o.rateDue, 0
		o.rateDue, o.rateLeft = o.rate.next()
	default:
		return Slot{}, false
	}
	if !o.load.admits(o.calls, due) {
		return Slot{}, false
	}
	o.calls++
	return Slot{o.calls - 1, due + spread}, true
}

func (o *Open) nextOfHerd() time.Duration {
	due := o.herdDue
	o.herdLeft--
	if o.herdLeft == 0 && o.load.HerdEvery > 0 {
		o.herdDue += o.load.HerdEvery
		o.herdLeft = o.load.Herd
	}
	return due
}

func (l *Load) admits(number int64, due time.Duration) bool {
	return due < l.Duration && (l.Calls == 0 || number < l.Calls)
}

// LeadIn is the time from the start of the load, warm-up included, until the
// first call of any shard is due. A ramp may start silent, and Poisson arrivals start with a gap.
func (l Load) LeadIn(seed uint64) time.Duration {
	if first, ok := NewOpen(l, seed).nextOfAll(); ok && !l.Closed() {
		return first.Due + l.Warmup
	}
	return 0
}
