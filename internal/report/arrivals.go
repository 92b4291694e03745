package report

import (
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// arrivals is the traffic of several runs, divided into the same columns of time so that their charts can be compared.
type arrivals struct {
	step   time.Duration // the time that one count covers
	column time.Duration // the time that one column covers: a whole number of steps
	// runs[i][c] is the busiest step of run i in column c. An average would hide a herd.
	runs [][]hist.Traffic
	peak int64 // the most attempts in any step of any run
}

func newArrivals(runs []*result.Run, mostColumns int) arrivals {
	span := longestSpan(runs)
	a := arrivals{step: coarsestStep(runs)}
	a.column = columnLength(span, a.step, mostColumns)
	for _, run := range runs {
		columns := make([]hist.Traffic, ceilDiv(span, a.column))
		for at := time.Duration(0); at < span; at += a.step {
			cell := run.Traffic.Sum(at, at+a.step)
			if i := at / a.column; cell.Attempts() > columns[i].Attempts() {
				columns[i] = cell
			}
			a.peak = max(a.peak, cell.Attempts())
		}
		a.runs = append(a.runs, columns)
	}
	return a
}

func (a arrivals) columns() int { return len(a.runs[0]) }

func (a arrivals) span() time.Duration { return a.column * time.Duration(a.columns()) }

// title says what the height of a bar means.
func (a arrivals) title() string { return "Attempts per " + spec.FormatDuration(a.step) }

func longestSpan(runs []*result.Run) time.Duration {
	var span time.Duration
	for _, run := range runs {
		span = max(span, run.Traffic.Span())
	}
	return span
}

// coarsestStep is the finest resolution that every run's traffic has. A long run is recorded in longer steps.
func coarsestStep(runs []*result.Run) time.Duration {
	var step time.Duration
	for _, run := range runs {
		step = max(step, run.Traffic.Step)
	}
	return step
}

// columnLength returns the shortest multiple of step that divides span into no more than mostColumns.
func columnLength(span, step time.Duration, mostColumns int) time.Duration {
	steps := ceilDiv(span, step)
	return step * time.Duration(max(1, ceilDiv(steps, int64(mostColumns))))
}

func ceilDiv[N ~int64](a, b N) int64 { return int64((a + b - 1) / b) }

// faultWindows returns the longest list that any run has. The lists differ only in where they stop.
func faultWindows(runs []*result.Run) []result.Span {
	var windows []result.Span
	for _, run := range runs {
		if len(run.FaultWindows) > len(windows) {
			windows = run.FaultWindows
		}
	}
	return windows
}
