package chart

import (
	"math"
	"time"

	"stampede/internal/spec"
)

// Axis maps values from Min to Max onto one side of a plot.
type Axis struct {
	Min, Max float64
	Ticks    []Tick
}

// Tick is a labelled value.
type Tick struct {
	At    float64
	Label string
}

// share is how far along the axis a value lies, from 0 to 1.
func (a Axis) share(value float64) float64 {
	if a.Max <= a.Min {
		return 0
	}
	return min(1, max(0, (value-a.Min)/(a.Max-a.Min)))
}

// Linear returns an axis from zero to just above peak, with about the given number of ticks at round values.
func Linear(peak float64, ticks int, label func(float64) string) Axis {
	if peak <= 0 {
		peak = 1
	}
	step := math.Pow(10, math.Floor(math.Log10(peak/float64(ticks))))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if peak/(step*multiple) < float64(ticks)+1 {
			step *= multiple
			break
		}
	}
	axis := Axis{Max: peak * 1.05}
	for i := 0.0; i*step <= axis.Max; i++ {
		axis.Ticks = append(axis.Ticks, Tick{i * step, label(i * step)})
	}
	return axis
}

// Log returns a logarithmic axis that covers low to high, which must be above zero.
// Plot the base-10 logarithm of each value on it; label gets the value itself.
func Log(low, high float64, label func(float64) string) Axis {
	axis := Axis{Min: math.Floor(math.Log10(low)), Max: math.Log10(high) + 0.1}
	const mostTicks = 6
	decades := axis.Max - axis.Min
	stride := math.Ceil(decades / mostTicks)
	multiples := []float64{1}
	if decades < 1.8 { // powers of ten alone would give only one or two ticks
		multiples = []float64{1, 2, 5}
	}
	for power := axis.Min; power <= axis.Max; power += stride {
		for _, multiple := range multiples {
			value := multiple * math.Pow(10, power)
			if at := math.Log10(value); at <= axis.Max {
				axis.Ticks = append(axis.Ticks, Tick{at, label(value)})
			}
		}
	}
	return axis
}

// Time returns an axis in seconds, with about the given number of ticks at round times.
func Time(from, to time.Duration, ticks int) Axis {
	axis := Axis{Min: from.Seconds(), Max: to.Seconds()}
	step := TickEvery(to-from, ticks)
	firstTick := (from + step - 1).Truncate(step)
	for at := firstTick; at <= to; at += step {
		axis.Ticks = append(axis.Ticks, Tick{at.Seconds(), spec.FormatDuration(at)})
	}
	return axis
}

var roundTimes = []time.Duration{
	100 * time.Millisecond, 200 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 6 * time.Hour, 24 * time.Hour, 7 * 24 * time.Hour,
}

// TickEvery returns the shortest round time that fits into span no more than most times.
func TickEvery(span time.Duration, most int) time.Duration {
	for _, tick := range roundTimes {
		if span/tick <= time.Duration(most) {
			return tick
		}
	}
	return span / time.Duration(most)
}
