package report

import (
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// MetricsHandler returns a handler for Prometheus to scrape. On each scrape it calls snapshot, which
// reports every metric to the Sink. Nothing has to be counted for Prometheus's sake on each request.
func MetricsHandler(snapshot func(Sink)) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(snapshot))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// collector implements prometheus.Collector.
type collector func(Sink)

// Describe sends nothing, because which metrics exist depends on the snapshot.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) { c(Sink{out: out}) }

// Sink receives the metrics of one scrape.
type Sink struct {
	out         chan<- prometheus.Metric
	labelNames  []string
	labelValues []string
}

// With returns a sink that adds a label to every metric.
func (s Sink) With(name, value string) Sink {
	s.labelNames = append(slices.Clip(s.labelNames), name)
	s.labelValues = append(slices.Clip(s.labelValues), value)
	return s
}

// Counter reports a count that only grows.
func (s Sink) Counter(name, help string, count int64) {
	s.send(name, help, prometheus.CounterValue, float64(count))
}

// Gauge reports a figure that goes up and down.
func (s Sink) Gauge(name, help string, value float64) {
	s.send(name, help, prometheus.GaugeValue, value)
}

func (s Sink) send(name, help string, kind prometheus.ValueType, value float64) {
	desc := prometheus.NewDesc(name, help, s.labelNames, nil)
	s.out <- prometheus.MustNewConstMetric(desc, kind, value, s.labelValues...)
}
