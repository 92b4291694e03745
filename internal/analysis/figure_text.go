package analysis

import (
	"fmt"
	"slices"

	"stampede/internal/human"
	"stampede/internal/result"
)

var figureNames = [figureCount]string{
	byDoubleWrites:  "writes done twice",
	byVerdict:       "the verdict",
	bySuccess:       "success",
	byAmplification: "attempts a call",
	byP99:           "p99",
	byP50:           "p50",
	byPeak:          "peak retries",
	byRecovery:      "recovery",
	byGoodput:       "goodput",
	bySpend:         "spend",
	byTimeTaken:     "time to finish",
}

// leadClauses word each of the criteria except the verdict.
var leadClauses = map[figure]string{
	byDoubleWrites:  "the server repeated %s of the writes",
	bySuccess:       "%s of calls succeeded",
	byAmplification: "a call took %s attempts on average",
	byP99:           "p99 was %s",
}

// format writes a figure as the table does.
func (f figure) format(x float64) string {
	switch f {
	case byDoubleWrites, byPeak:
		return human.Count(int64(x))
	case byVerdict:
		return string(result.Verdicts[int(x)])
	case bySuccess:
		return human.Percent(x)
	case byAmplification, byGoodput:
		return human.Number(x)
	case bySpend:
		return human.Money(x)
	}
	return human.MS(x)
}

func (f figure) text(run *result.Run) string { return human.Or(f.of(run), f.format) }

func (f figure) clause(runs []*result.Run) string { return fmt.Sprintf(leadClauses[f], f.span(runs)) }

// span writes the figure of several runs.
func (f figure) span(runs []*result.Run) string {
	var known []float64
	for _, run := range runs {
		if x := f.of(run); x != nil {
			known = append(known, *x)
		}
	}
	return span(known, f.format)
}

// span writes "5", or "4 to 6".
func span(values []float64, format func(float64) string) string {
	if len(values) == 0 {
		return human.None
	}
	low, high := format(slices.Min(values)), format(slices.Max(values))
	if low == high {
		return low
	}
	return low + " to " + high
}
