// Package human writes figures for people to read.
package human

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// None stands for a figure that has no data.
const None = "-"

// Count writes 1234567 as 1,234,567.
func Count[N ~int | ~int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Plural writes a count and its noun: 1 call, 2 calls, 2 retries.
func Plural[N ~int | ~int64](n N, noun string) string {
	if stem, ok := strings.CutSuffix(noun, "y"); ok && n != 1 {
		noun = stem + "ies"
	} else if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Number writes x to three significant digits, or whole if it has more.
func Number(x float64) string {
	if x == 0 || math.Abs(x) >= 99.95 {
		return Count(int64(math.Round(x)))
	}
	decimals := 2 - int(math.Floor(math.Log10(math.Abs(x)*1.0005)))
	return strconv.FormatFloat(x, 'f', min(decimals, 9), 64)
}

// Short is Number without trailing zeros, for figures that a user chose.
func Short(x float64) string {
	text := Number(x)
	if strings.Contains(text, ".") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// Percent writes a share. It never rounds to 100% or to 0% what is not.
func Percent(share float64) string {
	for decimals := 1; share != 0 && share != 1 && decimals < 12; decimals++ {
		text := strconv.FormatFloat(100*share, 'f', decimals, 64)
		if rounded, _ := strconv.ParseFloat(text, 64); rounded != 0 && rounded != 100 {
			return text + "%"
		}
	}
	return strconv.FormatFloat(100*share, 'f', 0, 64) + "%"
}

// Times writes a ratio: 1.25×.
func Times(ratio float64) string { return Number(ratio) + "×" }

// Index writes a figure that runs from 0 to 1.
func Index(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }

// MS writes a time in milliseconds, in the unit that suits it.
func MS(ms float64) string {
	switch {
	case ms == 0:
		return "0s"
	case math.Abs(ms) < 0.9995:
		return Short(ms*1000) + "µs"
	case math.Abs(ms) < 999.5:
		return Number(ms) + "ms"
	case math.Abs(ms) < 600_000:
		return Number(ms/1000) + "s"
	case math.Abs(ms) < 2*3_600_000:
		return Number(ms/60_000) + "m"
	}
	return Number(ms/3_600_000) + "h"
}

// Duration is MS for a time.Duration.
func Duration(d time.Duration) string { return MS(float64(d) / float64(time.Millisecond)) }

// Or formats a figure that may have no data.
func Or(x *float64, format func(float64) string) string {
	if x == nil {
		return None
	}
	return format(*x)
}

// List writes a, b and c.
func List(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Plain replaces control characters, so that text from a user or a server
// cannot move a terminal's cursor or start a new line.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xfffe || r == 0xffff:
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Word is a word that may have no data.
func Word[T ~string](word *T) string {
	if word == nil {
		return None
	}
	return string(*word)
}
