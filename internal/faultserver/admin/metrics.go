package admin

import (
	"net/http"

	"stampede/internal/report"
)

func (s server) metrics() http.Handler {
	return report.MetricsHandler(func(m report.Sink) {
		for _, l := range s.Lanes() {
			v, m := snapshotOf(l), m.With("lane", l.Name)
			m.Counter("stampede_server_arrivals_total", "Requests that arrived.", v.Arrivals)
			m.Counter("stampede_server_retries_total", "Arrivals of a call whose last attempt failed.", v.Retries)
			m.Counter("stampede_server_early_retries_total", "Retries that came before their Retry-After.", v.EarlyRetries)
			m.Counter("stampede_server_abandoned_total", "Requests served after their client had left.", v.WorkAbandoned)
			m.Counter("stampede_server_writes_total", "Writes performed.", v.Writes)
			m.Counter("stampede_server_writes_twice_total", "Writes performed again.", v.WritesTwice)
			m.Counter("stampede_server_writes_replayed_total", "Writes that an idempotency key spared.", v.WritesReplayed)
			m.Gauge("stampede_server_queue", "Requests waiting for a worker or for a stall to end.", float64(v.Queue))
			for name, count := range v.Outcomes {
				m.With("outcome", name).Counter("stampede_server_outcomes_total", "Requests by how they ended.", count)
			}
			if v.Sync != nil {
				m.Gauge("stampede_server_sync", "How far the last minute's retries came in step, from 0 to 1.", *v.Sync)
			}
		}
	})
}
