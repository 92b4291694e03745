//go:build !linux || portable

package clock

import (
	"math"
	"time"
)

// Alarm wakes one goroutine at a set time.
type Alarm struct{ timer *time.Timer }

// NewAlarm returns an alarm that is not set.
func NewAlarm() (*Alarm, error) { return &Alarm{time.NewTimer(math.MaxInt64)}, nil }

// Set replaces the time at which the alarm rings. It must not be called after Close.
func (a *Alarm) Set(at time.Duration) { a.timer.Reset(at - Now()) }

// Run calls ring at once, and again whenever the alarm rings, until ring
// returns true. It may also call ring early.
func (a *Alarm) Run(ring func() (done bool)) {
	for !ring() {
		<-a.timer.C
	}
}

// Close releases the alarm once Run has returned.
func (a *Alarm) Close() { a.timer.Stop() }
