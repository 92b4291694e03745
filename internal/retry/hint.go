package retry

import (
	"net/http"
	"regexp"
	"strconv"
	"time"

	"stampede/internal/spec"
)

// Seconds are whole in RFC 9110, but some API gateways send fractions.
var hintSeconds = regexp.MustCompile(`^\d+(\.\d+)?$`)

// ParseHint reads a Retry-After value, seconds or an HTTP date, as a wait from
// now. It is false for anything else, which policies treat as no hint.
func ParseHint(value []byte, now time.Time) (time.Duration, bool) {
	if hintSeconds.Match(value) {
		// Too many digits give +Inf, and the limit takes care of that.
		seconds, _ := strconv.ParseFloat(string(value), 64)
		return time.Duration(min(seconds, 2*spec.MaxDuration.Seconds()) * float64(time.Second)), true
	}
	date, err := http.ParseTime(string(value))
	if err != nil {
		return 0, false
	}
	return max(0, date.Sub(now)), true
}
