// Package clock is the process's monotonic time, and an alarm that keeps to it.
package clock

import "time"

var start = time.Now()

// Now is the time since the process started. It reads one clock where
// time.Now reads two.
func Now() time.Duration { return time.Since(start) }

// Time converts a reading of Now for use in a deadline.
func Time(at time.Duration) time.Time { return start.Add(at) }

// WallTime is the date at a reading of Now, by the wall clock as it is set at present.
func WallTime(at time.Duration) time.Time { return time.Now().Add(at - Now()) }
