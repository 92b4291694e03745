package report

import (
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// MetricsHandler serves Prometheus, and counts nothing per request for it. It calls snapshot on each scrape.
func MetricsHandler(snapshot func(Sink)) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(snapshot))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type collector func(Sink)

// Describe says nothing, because which metrics exist depends on the snapshot.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) { c(Sink{out: out}) }

// Sink takes the figures of one snapshot.
type Sink struct {
	out           chan<- prometheus.Metric
	names, values []string
}

// With returns a sink that adds a label.
func (s Sink) With(name, value string) Sink {
	return Sink{s.out, append(slices.Clip(s.names), name), append(slices.Clip(s.values), value)}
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
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, s.names, nil), kind, value, s.values...)
}
