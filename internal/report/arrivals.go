package report

import (
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
)

// arrivals is the traffic of several runs, in the same columns and on one scale.
type arrivals struct {
	step   time.Duration // that one count covers
	column time.Duration
	// runs[i][c] is the busiest step in column c. An average would hide a herd.
	runs [][]hist.Traffic
	peak int64
}

func newArrivals(runs []*result.Run, mostColumns int) arrivals {
	a := arrivals{runs: make([][]hist.Traffic, len(runs))}
	var span time.Duration
	for _, run := range runs {
		a.step, span = max(a.step, run.Traffic.Step), max(span, run.Traffic.Span())
	}
	a.column = a.step * max(1, ceilDiv(ceilDiv(span, a.step), time.Duration(mostColumns)))
	for i, run := range runs {
		a.runs[i] = make([]hist.Traffic, ceilDiv(span, a.column))
		for at := time.Duration(0); at < span; at += a.step {
			cell, busiest := run.Traffic.Sum(at, at+a.step), &a.runs[i][at/a.column]
			if cell.Attempts() > busiest.Attempts() {
				*busiest = cell
			}
			a.peak = max(a.peak, cell.Attempts())
		}
	}
	return a
}

func ceilDiv(a, b time.Duration) time.Duration { return (a + b - 1) / b }

func (a arrivals) span() time.Duration { return a.column * time.Duration(len(a.runs[0])) }

// faultWindows returns the longest list that any run has; they differ only in where they stop.
func faultWindows(runs []*result.Run) []result.Span {
	var windows []result.Span
	for _, run := range runs {
		if len(run.FaultWindows) > len(windows) {
			windows = run.FaultWindows
		}
	}
	return windows
}
