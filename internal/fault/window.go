package fault

import (
	"math"
	"time"

	"stampede/internal/spec"
)

// Never is the end of a fault that has none.
const Never = time.Duration(math.MaxInt64)

// Window is when a fault acts, and on what share of requests.
type Window struct {
	At    time.Duration
	For   time.Duration // zero for no end
	Every time.Duration // zero for once
	Share float64       // 1 for every request
}

// Always is the window of a fault that acts on every request, from the start and with no end.
var Always = Window{Share: 1}

func readWindow(s *spec.Spec) Window {
	w := Window{
		At:    spec.Get(s, "at", 0, spec.Duration),
		For:   spec.Get(s, "for", 0, spec.PositiveDuration),
		Every: spec.Get(s, "every", 0, spec.PositiveDuration),
		Share: spec.Get(s, "share", 1, spec.Share),
	}
	if w.Every > 0 && (w.For == 0 || w.For >= w.Every) {
		s.Refuse("every=%s needs a shorter for=, to say how long each burst lasts", spec.FormatDuration(w.Every))
	}
	return w
}

// appendKeys returns a fault's own key=value pairs, followed by those of the window that are not defaults.
func (w Window) appendKeys(pairs ...string) []string {
	if w.At > 0 {
		pairs = append(pairs, "at="+spec.FormatDuration(w.At))
	}
	if w.For > 0 {
		pairs = append(pairs, "for="+spec.FormatDuration(w.For))
	}
	if w.Every > 0 {
		pairs = append(pairs, "every="+spec.FormatDuration(w.Every))
	}
	if w.Share != 1 {
		pairs = append(pairs, "share="+spec.FormatShare(w.Share))
	}
	return pairs
}

// End returns the end of the burst that covers t, or false if none does.
func (w Window) End(t time.Duration) (time.Duration, bool) {
	if t < w.At {
		return 0, false
	}
	if w.For == 0 {
		return Never, true
	}
	start := w.At
	if w.Every > 0 {
		start = t - (t-w.At)%w.Every
	}
	return start + w.For, t < start+w.For
}
