// Package threshold decides whether a result passes its thresholds, and whether a run
// that is under way must stop. It is pure.
package threshold

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

// Condition compares one figure with a limit.
type Condition struct {
	Request    string // empty for the whole run
	Metric     Metric
	Measure    result.Measure // of a percentile, the mean or the maximum
	percentile float64
	operator   string
	limit      float64 // milliseconds for a time
	verdict    result.Verdict
	text       string
}

func (c Condition) String() string { return c.text }

var (
	conditionSyntax = regexp.MustCompile(`^(?:(.+):)?\s*([\w.]+)\s*(<=|>=|==|!=|<|>|=)\s*([^<>=]+)$`)
	percentileName  = regexp.MustCompile(`^p(\d{1,2}(?:\.\d+)?|100|999+)$`)
)

// Parse reads [REQUEST:]METRIC OPERATOR LIMIT, as in checkout:p99<250ms.
func Parse(text string) (Condition, error) {
	parts := conditionSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Condition{}, fmt.Errorf("%q is not a condition; write it in quotes, as 'p99<250ms' or 'success>=99.9%%'", text)
	}
	c := Condition{Request: strings.TrimSpace(parts[1]), Measure: result.Call, operator: parts[3], text: text}
	err := c.readMetric(strings.ToLower(parts[2]))
	if err == nil {
		err = c.readLimit(strings.TrimSpace(parts[4]))
	}
	if err == nil && c.Request != "" && (c.Measure != result.Call || !c.isLatency() && c.Metric != Success && c.Metric != Amplification) {
		err = errors.New("one request has only call latency, success and amplification")
	}
	if err != nil {
		return c, fmt.Errorf("in %s: %w", text, err)
	}
	return c, nil
}

func (c *Condition) readMetric(name string) (err error) {
	if measure, rest, ok := strings.Cut(name, "."); ok && !percentileName.MatchString(name) {
		if c.Measure, err = spec.OneOf(result.Measures...)(measure); err != nil {
			return err
		}
		name = rest
	}
	if digits := percentileName.FindStringSubmatch(name); digits != nil {
		if strings.HasPrefix(digits[1], "999") { // p999 is p99.9
			digits[1] = "99." + digits[1][2:]
		}
		c.Metric = Percentile
		c.percentile, err = strconv.ParseFloat(digits[1], 64)
		return err
	}
	if c.Metric = Metric(name); !slices.Contains(metrics, c.Metric) {
		return spec.Unknown("figure", name, metrics)
	}
	if c.percentile = 100; c.Measure != result.Call && !c.isLatency() {
		return fmt.Errorf("%s has only percentiles, mean and max", c.Measure)
	}
	return nil
}

// Replaces reports whether a later condition takes the place of an earlier one.
// It must be on the same figure, and not merely bound it from the other side.
func Replaces(later, earlier string) bool {
	x, errX := Parse(strings.TrimSpace(later))
	y, errY := Parse(strings.TrimSpace(earlier))
	if errX != nil || errY != nil || x.Request != y.Request || x.Measure != y.Measure || x.Metric != y.Metric || x.percentile != y.percentile {
		return false
	}
	opposite := x.operator[0] == '<' && y.operator[0] == '>' || x.operator[0] == '>' && y.operator[0] == '<'
	between := (x.limit + y.limit) / 2
	return !opposite || !x.holds(between) || !y.holds(between)
}

func (c *Condition) isLatency() bool {
	return c.Metric == Percentile || c.Metric == Mean || c.Metric == Max
}

func (c *Condition) readLimit(text string) (err error) {
	switch ordered := strings.ContainsAny(c.operator, "<>"); {
	case c.Metric == Verdict && ordered:
		return errors.New("write verdict=recovered or verdict!=metastable")
	case c.Metric == Verdict:
		c.verdict, err = spec.OneOf(result.Verdicts...)(text)
	case c.isLatency() || c.Metric == Recovery:
		d, err := spec.Duration(text)
		c.limit = result.MS(d)
		return err
	case c.Metric == Success || c.Metric == Sync:
		c.limit, err = spec.Share(text)
	case c.Metric == Amplification:
		c.limit, err = spec.Amount(strings.TrimRight(text, "x×"))
	default:
		c.limit, err = spec.RateOrZero(text)
	}
	return err
}

func (c *Condition) holds(value float64) bool {
	// 999 of 1,000 is exactly 99.9%, whatever the last bit of either float says.
	equal := math.Abs(value-c.limit) <= 1e-12*c.limit
	switch c.operator {
	case "<":
		return value < c.limit && !equal
	case "<=":
		return value < c.limit || equal
	case ">":
		return value > c.limit && !equal
	case ">=":
		return value > c.limit || equal
	}
	return equal != (c.operator == "!=")
}

func (c *Condition) format(value float64) string {
	switch {
	case c.isLatency() || c.Metric == Recovery:
		return human.MS(value)
	case c.Metric == Success:
		return strconv.FormatFloat(math.Floor(1e5*value+1e-9)/1e3, 'f', -1, 64) + "%"
	case c.Metric == Rate || c.Metric == Goodput:
		return human.Number(value) + "/s"
	}
	return strconv.FormatFloat(value, 'f', 3, 64)
}
