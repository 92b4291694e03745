package admin

import (
	"time"

	"stampede/internal/analysis"
	"stampede/internal/fault"
	"stampede/internal/faultserver"
	"stampede/internal/hist"
	"stampede/internal/result"
)

// snapshot is a lane at one moment.
type snapshot struct {
	Lane string `json:"lane,omitempty"`
	// Sync and PeakRetries are of the last minute.
	Sync        *float64       `json:"sync"`
	PeakRetries int64          `json:"peak_retries_100ms"`
	Faults      []fault.Status `json:"faults"`
	result.ServerAccount

	recent     []result.ServerStep
	recentFrom time.Duration
}

func snapshotOf(l *faultserver.Lane) snapshot {
	v := snapshot{Lane: l.Name}
	l.With(func(m *fault.Model, _ time.Duration) {
		v.ServerAccount, v.Faults = m.Account(), m.Faults()
		v.recent, v.recentFrom = m.Recent()
	})
	retries := func(yield func(int, int64) bool) {
		for bin, step := range v.recent {
			if !yield(bin, step.Retries) {
				return
			}
		}
	}
	v.Sync, v.PeakRetries = analysis.Sync(retries), analysis.Peak(retries, int(100*time.Millisecond/hist.BinWidth))
	return v
}
