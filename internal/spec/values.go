package spec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Limits on what users can type. They are far above real use, and low enough
// that sums and products of them cannot overflow.
const (
	MaxDuration = 30 * 24 * time.Hour
	MaxRate     = 10_000_000
	MinRate     = 1.0 / (24 * 60 * 60)
	maxAmount   = 1e12
)

// Duration reads a time such as 250ms or 1m30s. Zero is allowed.
func Duration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	_, numberErr := number(text)
	isNumber := numberErr == nil
	switch {
	case strings.HasPrefix(text, "-") && (err == nil || isNumber):
		return 0, fmt.Errorf("%s is negative; a time must be zero or more", text)
	case err != nil && isNumber:
		return 0, fmt.Errorf("%[1]s has no unit; write %[1]ss or %[1]sms", text)
	case err != nil:
		return 0, fmt.Errorf("%q is not a time; write it as 250ms, 2s, 1m30s or 1h", text)
	case d > MaxDuration:
		return 0, fmt.Errorf("%s is longer than the limit of %s", text, FormatDuration(MaxDuration))
	}
	return d, nil
}

// PositiveDuration is Duration without zero.
func PositiveDuration(text string) (time.Duration, error) {
	d, err := Duration(text)
	if err == nil && d == 0 {
		return 0, errors.New("the time must be more than zero")
	}
	return d, err
}

// FormatDuration writes d exactly, without the zero parts of "1h0m0s".
func FormatDuration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// Int returns a parser of whole numbers from least to most.
func Int(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := number(text)
		if err != nil || n != math.Trunc(n) {
			return 0, fmt.Errorf("%q is not a whole number; write digits only, as in 1000", text)
		}
		if n < float64(least) || n > float64(most) {
			return 0, fmt.Errorf("%s is out of range; use %d to %d", text, least, most)
		}
		return int(n), nil
	}
}

// IntOrUnlimited is Int that also reads the word "unlimited", as math.MaxInt.
func IntOrUnlimited(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		if fold(text) == "unlimited" {
			return math.MaxInt, nil
		}
		n, err := Int(least, most)(text)
		if err != nil {
			return 0, fmt.Errorf("%w, or unlimited", err)
		}
		return n, nil
	}
}

// secondsPerUnit has the units that may follow the slash of a rate.
var secondsPerUnit = map[string]float64{
	"": 1, "s": 1, "1s": 1,
	"m": 60, "1m": 60, "min": 60,
	"h": 3600, "1h": 3600,
}

// RateOrZero reads N, N/s, N/m or N/h as a number per second.
func RateOrZero(text string) (float64, error) {
	count, unit, _ := strings.Cut(text, "/")
	seconds, known := secondsPerUnit[fold(unit)]
	n, err := number(count)
	if err != nil || !known {
		return 0, fmt.Errorf("%q is not a rate; write it as 100, 100/s or 600/m", text)
	}
	rate := n / seconds
	if rate != 0 && (rate < MinRate || rate > MaxRate) {
		return 0, fmt.Errorf("%s is out of range; a rate must be between one a day and %d a second", text, MaxRate)
	}
	return rate, nil
}

// Rate is RateOrZero without zero.
func Rate(text string) (float64, error) {
	rate, err := RateOrZero(text)
	if err == nil && rate == 0 {
		return 0, errors.New("the rate must be more than zero")
	}
	return rate, err
}

// Share reads 50% or 0.5 as a fraction from 0 to 1.
func Share(text string) (float64, error) {
	digits, percent := strings.CutSuffix(text, "%")
	n, err := number(digits)
	if err != nil || n < 0 || n > 100 {
		return 0, fmt.Errorf("%q is not a share; write a percentage from 0%% to 100%%", text)
	}
	if percent {
		return n / 100, nil
	}
	if n > 1 {
		return 0, fmt.Errorf("%[1]s has no unit; write %[1]s%%", text)
	}
	return n, nil
}

// Amount reads a number that is zero or more.
func Amount(text string) (float64, error) {
	n, err := number(text)
	if err != nil || n < 0 || n > maxAmount {
		return 0, fmt.Errorf("%q is not an amount; write it as 2 or 0.003", text)
	}
	return n, nil
}

// Bool reads true or false, in the spellings that YAML users expect.
func Bool(text string) (bool, error) {
	switch fold(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

// OneOf returns a parser that accepts only the given words.
func OneOf[T ~string](words ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if word := T(fold(text)); slices.Contains(words, word) {
			return word, nil
		}
		return "", Unknown("value", text, words)
	}
}

// number reads a finite number, which may have underscores between its digits.
func number(text string) (float64, error) {
	n, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 64)
	if err == nil && (math.IsNaN(n) || math.IsInf(n, 0)) {
		return 0, strconv.ErrRange
	}
	return n, err
}

// FormatShare is the inverse of Share.
func FormatShare(share float64) string { return fmt.Sprintf("%.12g%%", 100*share) }
