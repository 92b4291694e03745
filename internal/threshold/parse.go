package threshold

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/result"
	"stampede/internal/spec"
)

var (
	conditionSyntax = regexp.MustCompile(`^(?:(.+):)?\s*([\w.]+)\s*` + operatorSyntax + `\s*([^<>=]+)$`)
	percentileName  = regexp.MustCompile(`^p(\d{1,2}(?:\.\d+)?|100|999+)$`)
)

// Parse reads [REQUEST:]METRIC OPERATOR LIMIT, as in checkout:p99<250ms.
func Parse(text string) (Condition, error) {
	parts := conditionSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Condition{}, fmt.Errorf("%q is not a condition; write it in quotes, as 'p99<250ms' or 'success>=99.9%%'", text)
	}
	c := Condition{
		Request:    strings.TrimSpace(parts[1]),
		Measure:    result.Call,
		percentile: 100,
		comparison: comparison{operator: operators[parts[3]]},
		text:       text,
	}
	if err := c.read(strings.ToLower(parts[2]), strings.TrimSpace(parts[4])); err != nil {
		return Condition{}, fmt.Errorf("in %s: %w", text, err)
	}
	return c, nil
}

// ParseAll reads each of several conditions.
func ParseAll(texts []string) ([]Condition, error) {
	conditions := make([]Condition, len(texts))
	for i, text := range texts {
		c, err := Parse(text)
		if err != nil {
			return nil, err
		}
		conditions[i] = c
	}
	return conditions, nil
}

// Replaces is Condition.Replaces for settings that have not been checked yet.
// Text that is not a condition neither replaces nor is replaced, so it stays to be reported when it is parsed.
func Replaces(later, earlier string) bool {
	both, err := ParseAll([]string{strings.TrimSpace(later), strings.TrimSpace(earlier)})
	return err == nil && both[0].Replaces(both[1])
}

func (c *Condition) read(figure, limit string) error {
	if err := c.readFigure(figure); err != nil {
		return err
	}
	if err := c.readLimit(limit); err != nil {
		return err
	}
	if c.Request != "" && (c.Measure != result.Call || !c.Metric.isPerRequest()) {
		return errors.New("a named request has only call latency, success and amplification; " +
			"remove the name to put the threshold on the whole run")
	}
	return nil
}

// readFigure reads [MEASURE.]METRIC.
func (c *Condition) readFigure(name string) (err error) {
	if measure, rest, ok := strings.Cut(name, "."); ok && !percentileName.MatchString(name) {
		c.Measure, err = spec.OneOf(result.Measures...)(measure)
		if err != nil {
			return err
		}
		name = rest
	}
	if parts := percentileName.FindStringSubmatch(name); parts != nil {
		digits := parts[1]
		if strings.HasPrefix(digits, "999") { // p999 is p99.9
			digits = "99." + digits[2:]
		}
		c.Metric = Percentile
		c.percentile, err = strconv.ParseFloat(digits, 64)
		return err
	}
	c.Metric = Metric(name)
	switch {
	case !slices.Contains(metrics, c.Metric):
		return spec.Unknown("figure", name, metrics)
	case c.Measure != result.Call && !c.Metric.isLatency():
		return fmt.Errorf("%s is a time, which has only percentiles, mean and max, as in %s.p99", c.Measure, c.Measure)
	}
	return nil
}

func (c *Condition) readLimit(text string) (err error) {
	switch {
	case c.Metric == Verdict && c.operator != equal && c.operator != notEqual:
		return errors.New("a verdict can be compared only with = or !=, as in verdict=recovered or verdict!=metastable")
	case c.Metric == Verdict:
		c.verdict, err = spec.OneOf(result.Verdicts...)(text)
	case c.Metric.isTime():
		limit, err := spec.Duration(text)
		c.limit = result.MS(limit)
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
