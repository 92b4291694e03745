package report

import (
	"net/http"
	"runtime"

	"stampede/internal/result"
)

// Metrics serves a test's progress to Prometheus.
func Metrics(progress func() []result.Progress) http.Handler {
	return MetricsHandler(func(sink Sink) {
		sink.Gauge("go_goroutines", "Goroutines in stampede itself.", float64(runtime.NumGoroutine()))
		for _, run := range progress() {
			m, c := sink.With("policy", run.Label), run.Calls
			m.Counter("stampede_calls_scheduled_total", "Calls that have fallen due.", c.Scheduled)
			for fate, count := range map[string]int64{"succeeded": c.Succeeded, "failed": c.Failed, "dropped": c.Dropped, "cancelled": c.Cancelled} {
				m.With("fate", fate).Counter("stampede_calls_total", "Calls by how they ended.", count)
			}
			for name, count := range run.Attempts.Outcomes {
				m.With("outcome", name).Counter("stampede_attempts_total", "Attempts by how they ended.", count)
			}
			m.Counter("stampede_retries_total", "Attempts after a call's first.", run.Attempts.Retries)
			for quantile, p := range map[string]float64{"0.5": 50, "0.9": 90, "0.99": 99} {
				if run.Latency.Count() > 0 {
					m.With("quantile", quantile).Gauge("stampede_call_latency_seconds", "Call latency over the last few seconds.", run.Latency.Percentile(p).Seconds())
				}
			}
		}
	})
}
