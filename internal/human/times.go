package human

import (
	"math"
	"time"
)

// MS writes a time that is given in milliseconds, in the units that suit it: 177µs, 21.2ms, 2.15s, 12m 30s or 1h 17m.
func MS(ms float64) string {
	// Each limit is where rounding would carry the figure into the next unit.
	switch {
	case ms == 0:
		return "0s"
	case ms < 0:
		return "-" + MS(-ms)
	case ms < 0.9995:
		return Short(ms*1000) + "µs"
	case ms < 999.5:
		return Number(ms) + "ms"
	case ms < 599_500:
		return Number(ms/1000) + "s"
	case ms < 3_599_500:
		return inTwoUnits(ms/1000, "m", "s")
	case ms < 100*3_600_000:
		return inTwoUnits(ms/60_000, "h", "m")
	}
	return Number(ms/3_600_000) + "h"
}

// inTwoUnits writes an amount of a small unit, sixty of which make a large one.
func inTwoUnits(amount float64, large, small string) string {
	whole := int64(math.Round(amount))
	text := Count(whole/60) + large
	if rest := whole % 60; rest > 0 {
		text += " " + Count(rest) + small
	}
	return text
}

// Duration is MS for a time.Duration.
func Duration(d time.Duration) string { return MS(float64(d) / float64(time.Millisecond)) }
