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

// Linear returns an axis from zero to just above peak, with about so many round ticks.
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

// Log returns an axis for the base-10 logarithms of values from low to high.
func Log(low, high float64, label func(float64) string) Axis {
	axis := Axis{Min: math.Floor(math.Log10(low)), Max: math.Log10(high) + 0.1}
	multiples, stride := []float64{1}, math.Ceil((axis.Max-axis.Min)/6)
	if axis.Max-axis.Min < 1.8 {
		multiples = []float64{1, 2, 5}
	}
	for power := axis.Min; power <= axis.Max; power += stride {
		for _, multiple := range multiples {
			if value := multiple * math.Pow(10, power); math.Log10(value) <= axis.Max {
				axis.Ticks = append(axis.Ticks, Tick{math.Log10(value), label(value)})
			}
		}
	}
	return axis
}

// Time returns an axis in seconds, with at most so many round ticks.
func Time(from, to time.Duration, ticks int) Axis {
	axis := Axis{Min: from.Seconds(), Max: to.Seconds()}
	step := TickEvery(to-from, ticks)
	for at := (from + step - 1).Truncate(step); at <= to; at += step {
		axis.Ticks = append(axis.Ticks, Tick{at.Seconds(), spec.FormatDuration(at)})
	}
	return axis
}

// TickEvery is a round time that puts at most so many ticks along span.
func TickEvery(span time.Duration, most int) time.Duration {
	const day = 24 * 3600
	for _, seconds := range []float64{0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 3 * 3600, 6 * 3600, day, 7 * day} {
		if tick := time.Duration(seconds * float64(time.Second)); span/tick <= time.Duration(most) {
			return tick
		}
	}
	return span / time.Duration(most)
}
