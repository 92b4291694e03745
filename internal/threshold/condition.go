// Package threshold decides whether a result passes its thresholds, and whether a run
// that is under way must stop. It is pure.
package threshold

import (
	"math"
	"slices"
	"strconv"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// Metric names a figure.
type Metric string

// The metrics. Percentile stands for p50, p99.9 and the like.
const (
	Percentile    Metric = "p99"
	Mean          Metric = "mean"
	Max           Metric = "max"
	Success       Metric = "success"
	Amplification Metric = "amplification"
	Sync          Metric = "sync"
	Recovery      Metric = "recovery"
	Verdict       Metric = "verdict"
	Rate          Metric = "rate"
	Goodput       Metric = "goodput"
)

var metrics = []Metric{Percentile, Mean, Max, Success, Amplification, Sync, Recovery, Verdict, Rate, Goodput}

func (m Metric) isLatency() bool { return m == Percentile || m == Mean || m == Max }

func (m Metric) isTime() bool { return m.isLatency() || m == Recovery }

// isPerRequest reports whether each named request has the figure too.
func (m Metric) isPerRequest() bool { return m.isLatency() || m == Success || m == Amplification }

// needsWholeRun reports whether stopping early can by itself make the figure fail.
func (m Metric) needsWholeRun() bool {
	return m == Rate || m == Goodput || m == Recovery || m == Verdict
}

func (m Metric) format(value float64) string {
	switch {
	case m.isTime():
		return human.MS(value)
	case m == Success: // rounded down, so that a figure just short of its limit does not seem to reach it
		return strconv.FormatFloat(math.Floor(1e5*value+1e-9)/1e3, 'f', -1, 64) + "%"
	case m == Rate || m == Goodput:
		return human.Number(value) + "/s"
	}
	return strconv.FormatFloat(value, 'f', 3, 64)
}

// Condition compares one figure of a run with a limit.
type Condition struct {
	Request    string // empty for the whole run
	Metric     Metric
	Measure    result.Measure // which time a percentile, the mean or the maximum is of
	percentile float64        // 100 unless Metric is Percentile
	comparison
	verdict result.Verdict // takes the place of the limit if Metric is Verdict
	text    string
}

// String returns the condition as the user wrote it.
func (c Condition) String() string { return c.text }

// CheckRequest returns an error if c names a request that is not among names.
func (c Condition) CheckRequest(names []string) error {
	if c.Request != "" && !slices.Contains(names, c.Request) {
		return spec.Unknown("request", c.Request, names)
	}
	return nil
}

// Replaces reports whether c takes the place of an earlier condition.
// It does if both are on the same figure, unless they bound that figure from opposite sides.
func (c Condition) Replaces(earlier Condition) bool {
	sameCalls := c.Request == earlier.Request && c.Measure == earlier.Measure
	sameFigure := sameCalls && c.Metric == earlier.Metric && c.percentile == earlier.percentile
	return sameFigure && !c.formsRangeWith(earlier.comparison)
}

// GatesSuccess reports whether any of the thresholds is on success.
func GatesSuccess(thresholds []Condition) bool {
	return slices.ContainsFunc(thresholds, func(c Condition) bool { return c.Metric == Success })
}
