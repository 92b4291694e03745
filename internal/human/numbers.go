package human

import (
	"math"
	"strconv"
	"strings"
)

// Count writes 1234567 as 1,234,567.
func Count[N ~int | ~int64](n N) string {
	return groupThousands(strconv.FormatInt(int64(n), 10))
}

// groupThousands puts commas into a whole number, which may have a minus sign.
func groupThousands(digits string) string {
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Number writes x to three significant digits, or as a whole number if it has more digits than that.
func Number(x float64) string {
	if x == 0 || math.Abs(x) >= 99.95 {
		return Count(int64(math.Round(x)))
	}
	// The factor gives 9.999 the decimals of 10.0, which is what it rounds to.
	magnitude := int(math.Floor(math.Log10(math.Abs(x) * 1.0005)))
	return strconv.FormatFloat(x, 'f', min(2-magnitude, 9), 64)
}

// Short is Number without trailing zeros. It suits figures that a user chose, and the ticks of an axis.
func Short(x float64) string {
	text := Number(x)
	if strings.Contains(text, ".") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// Percent writes a share from 0 to 1. It adds decimals rather than round to 0% or 100%, so one failure always shows.
func Percent(share float64) string {
	if share == 0 || share == 1 {
		return Short(100*share) + "%"
	}
	const mostDecimals = 11
	percent := 100 * share
	gap := min(math.Abs(percent), math.Abs(100-percent))
	decimals := 1
	for decimals < mostDecimals && gap <= 0.5001*math.Pow10(-decimals) { // it would round away, or is too near a tie to tell
		decimals++
	}
	return strconv.FormatFloat(percent, 'f', decimals, 64) + "%"
}

// Times writes a ratio: 1.25×.
func Times(ratio float64) string { return Number(ratio) + "×" }

// Index writes a figure that runs from 0 to 1, such as sync: 0.95.
func Index(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }

// Money writes an amount in no particular currency: 1,250.00 or 0.60. An amount below 1 keeps
// up to three significant digits, as in 0.00125, since one request often costs less than a cent.
func Money(amount float64) string {
	text := Short(amount)
	if amount >= 1 {
		text = strconv.FormatFloat(amount, 'f', 2, 64)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	return groupThousands(whole) + "." + fraction + strings.Repeat("0", max(0, 2-len(fraction)))
}
