package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// Limit is a comparison with a figure that is not a run's.
type Limit struct {
	Name string
	c    Condition
}

// ParseLimit reads NAME OPERATOR LIMIT. parsers says which names there are, and reads each one's limit.
func ParseLimit(text string, parsers map[string]func(string) (float64, error)) (Limit, error) {
	parts := conditionSyntax.FindStringSubmatch(text)
	if parts == nil || parts[1] != "" {
		return Limit{}, fmt.Errorf("%q is not a condition; write it in quotes, as 'attempts<=3'", text)
	}
	l := Limit{strings.ToLower(parts[2]), Condition{operator: parts[3], text: text}}
	parse, known := parsers[l.Name]
	if !known {
		return l, spec.Unknown("figure", l.Name, slices.Sorted(maps.Keys(parsers)))
	}
	var err error
	l.c.limit, err = parse(strings.TrimSpace(parts[4]))
	return l, err
}

// Judge holds a value, which is nil if there is no data, to the limit.
func (l Limit) Judge(value *float64, figure string) result.Judgement {
	if value == nil {
		return result.Judgement{Threshold: l.c.text, Figure: human.None, Standing: result.Unknown, Reason: "that was not seen"}
	}
	return result.Judgement{Threshold: l.c.text, Figure: figure, Standing: standingOf(l.c.holds(*value))}
}
