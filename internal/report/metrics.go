package report

import (
	"net/http"
	"runtime"

	"stampede/internal/result"
)

// Metrics returns a handler that serves a test's progress to Prometheus. It calls progress on each scrape.
func Metrics(progress func() []result.Progress) http.Handler {
	return MetricsHandler(func(sink Sink) {
		sink.Gauge("go_goroutines", "Goroutines in stampede itself.", float64(runtime.NumGoroutine()))
		for _, run := range progress() {
			reportRun(sink.With("policy", run.Label), run)
		}
	})
}

// reportRun defines the metrics of one run. Users' dashboards rely on their names and labels.
func reportRun(sink Sink, run result.Progress) {
	sink.Counter("stampede_calls_scheduled_total", "Calls that have been due to start.", run.Calls.Scheduled)
	fates := map[string]int64{
		"succeeded": run.Calls.Succeeded,
		"failed":    run.Calls.Failed,
		"dropped":   run.Calls.Dropped,
		"cancelled": run.Calls.Cancelled,
	}
	for fate, count := range fates {
		sink.With("fate", fate).Counter("stampede_calls_total", "Calls by how they ended.", count)
	}
	for name, count := range run.Attempts.Outcomes {
		sink.With("outcome", name).Counter("stampede_attempts_total", "Attempts by how they ended.", count)
	}
	sink.Counter("stampede_retries_total", "Attempts other than the first of each call.", run.Attempts.Retries)

	if run.Latency.Count() == 0 {
		return // a latency of zero would be taken for a measurement
	}
	for quantile, percentile := range map[string]float64{"0.5": 50, "0.9": 90, "0.99": 99} {
		seconds := run.Latency.Percentile(percentile).Seconds()
		labelled := sink.With("quantile", quantile)
		labelled.Gauge("stampede_call_latency_seconds", "Call latency over the last few seconds.", seconds)
	}
}
