package threshold

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/result"
	"stampede/internal/spec"
)

// Limit is a comparison with a figure that is not a run's.
type Limit struct {
	Name string
	c    Condition
}

var limitSyntax = regexp.MustCompile(`^\s*([\w-]+)\s*(<=|>=|==|!=|<|>|=)\s*([^<>=]+)$`)

// ParseLimit reads NAME OPERATOR LIMIT. parsers says which names there are, and reads each one's limit.
func ParseLimit(text string, parsers map[string]func(string) (float64, error)) (Limit, error) {
	parts := limitSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Limit{}, fmt.Errorf("%q is not a condition; write it in quotes, as 'attempts<=3'", text)
	}
	l := Limit{strings.ToLower(parts[1]), Condition{operator: parts[2], text: text}}
	parse, known := parsers[l.Name]
	if !known {
		return l, spec.Unknown("figure", l.Name, slices.Sorted(maps.Keys(parsers)))
	}
	var err error
	l.c.limit, err = parse(strings.TrimSpace(parts[3]))
	return l, err
}

// Estimate is what is known of a figure: that it lies from Low to High.
type Estimate struct {
	Low, High float64
	Value     *float64 // the figure itself, if one was measured
	Text      string
	Doubt     string // why Low and High differ
}

// Judge passes or fails a figure only if every value that it may have gives the same answer.
func (l Limit) Judge(e Estimate) result.Judgement {
	holds := l.c.holds(e.Low)
	j := result.Judgement{Threshold: l.c.text, Figure: e.Text, Value: e.Value, Standing: standingOf(holds)}
	nearestToLimit := min(max(l.c.limit, e.Low), e.High)
	if l.c.holds(e.High) != holds || l.c.holds(nearestToLimit) != holds {
		j.Standing, j.Reason = result.Unknown, e.Doubt
	}
	return j
}
