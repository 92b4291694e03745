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

// Limit is a threshold on a figure that does not come from a run, such as one that audit finds.
type Limit struct {
	Name string
	comparison
	text string
}

var limitSyntax = regexp.MustCompile(`^\s*([\w-]+)\s*` + operatorSyntax + `\s*([^<>=]+)$`)

// ParseLimit reads NAME OPERATOR LIMIT. parsers has an entry for each valid name, which reads that figure's limit.
func ParseLimit(text string, parsers map[string]func(string) (float64, error)) (Limit, error) {
	parts := limitSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Limit{}, fmt.Errorf("%q is not a condition; write it in quotes, as 'attempts<=3'", text)
	}
	name := strings.ToLower(parts[1])
	parse, known := parsers[name]
	if !known {
		return Limit{}, spec.Unknown("figure", name, slices.Sorted(maps.Keys(parsers)))
	}
	limit, err := parse(strings.TrimSpace(parts[3]))
	return Limit{Name: name, comparison: comparison{operators[parts[2]], limit}, text: text}, err
}

// Estimate is what is known of a figure: that it lies from Low to High.
type Estimate struct {
	Low, High float64
	Value     *float64 // the figure itself, if one was measured
	Text      string
	Doubt     string // why Low and High differ
}

// Judge passes or fails a figure only if every value that it may have would be judged the same way.
func (l Limit) Judge(e Estimate) result.Judgement {
	holds := l.holds(e.Low)
	j := result.Judgement{Threshold: l.text, Figure: e.Text, Value: e.Value, Standing: standingOf(holds)}
	nearestToLimit := min(max(l.limit, e.Low), e.High)
	if l.holds(e.High) != holds || l.holds(nearestToLimit) != holds {
		return doubted(j, e.Doubt)
	}
	return j
}
