package engine

import (
	"cmp"
	"slices"
	"time"

	"stampede/internal/fault"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

// maxBursts bounds the list of one fault's bursts. It is more than any series
// has cells, so bursts past it are too close together for a run to tell apart.
const maxBursts = 20_000

// faultWindows returns the bursts that began before end, with overlaps joined.
func faultWindows(s *scenario.Scenario, end time.Duration) []result.Span {
	var all []result.Span
	for _, f := range s.Faults {
		all = append(all, bursts(f.Window, s.FaultZero(), end)...)
	}
	slices.SortFunc(all, func(a, b result.Span) int { return cmp.Compare(a.FromMS, b.FromMS) })
	return result.JoinSpans(all, 0)
}

// bursts returns the times between the run's zero and end at which a fault acted, given when its clock started.
func bursts(w fault.Window, clockZero, end time.Duration) []result.Span {
	if w.For == 0 {
		return nil
	}
	at := clockZero + w.At
	if at < 0 && w.Every > 0 { // skip those of the warm-up
		at %= w.Every
	}
	var spans []result.Span
	for ; at < end; at += w.Every {
		if len(spans) == maxBursts {
			spans[maxBursts-1].ToMS = result.MS(end) // the rest must not pass for healthy time
			break
		}
		if at+w.For > 0 {
			spans = append(spans, result.Span{FromMS: result.MS(max(0, at)), ToMS: result.MS(at + w.For)})
		}
		if w.Every == 0 {
			break
		}
	}
	return spans
}
