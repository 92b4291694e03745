package schedule

import (
	"sync/atomic"
	"time"
)

// Closed numbers the calls of a closed loop. It is safe for concurrent use.
type Closed struct {
	load    Load
	loops   []int32 // that are this shard's
	warmups atomic.Int64
	calls   atomic.Int64
}

// NewClosed starts before the first call of load.
func NewClosed(load Load) *Closed {
	c := &Closed{load: load}
	for loop := range int32(load.Loops) {
		if load.Shard.Owns(int64(loop)) {
			c.loops = append(c.loops, loop)
		}
	}
	return c
}

// Loops lists the clients that are this shard's.
func (c *Closed) Loops() []int32 { return c.loops }

// First returns a client's first call, or false if none is left for it.
func (c *Closed) First() (Slot, bool) { return c.at(-c.load.Warmup) }

// After returns the call that follows one that ended at the given time, or
// false if its client is done. Even then, the slot says when that call would have been due.
func (c *Closed) After(ended time.Duration) (Slot, bool) { return c.at(ended + c.load.Think) }

func (c *Closed) at(due time.Duration) (Slot, bool) {
	if due < 0 {
		return Slot{-1 - c.nth(c.warmups.Add(1)-1), due}, true
	}
	if due >= c.load.Duration {
		return Slot{Due: due}, false
	}
	number := c.nth(c.calls.Add(1) - 1)
	return Slot{number, due}, c.load.admits(number, due)
}

// nth numbers this shard's nth call. A shard has as large a share of the numbers as of the clients.
func (c *Closed) nth(n int64) int64 {
	if len(c.loops) == c.load.Loops { // this shard has them all, which saves two divisions
		return n
	}
	own := int64(len(c.loops))
	return n/own*int64(c.load.Loops) + int64(c.loops[n%own])
}

// CountedOut reports whether the load has reached its count of calls.
func (c *Closed) CountedOut() bool { return c.load.Calls > 0 && c.nth(c.calls.Load()) >= c.load.Calls }

// Started is how many calls First and After have returned, those of the warm-up aside.
func (c *Closed) Started() int64 {
	if c.load.Calls == 0 {
		return c.calls.Load()
	}
	return min(c.calls.Load(), c.load.ownLoopCalls())
}
