package human

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func check[T comparable](t *testing.T, name string, format func(T) string, cases map[T]string) {
	t.Helper()
	for value, want := range cases {
		if got := format(value); got != want {
			t.Errorf("%s(%#v) = %q, want %q", name, value, got, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	check(t, "Count", Count[int], map[int]string{0: "0", 999: "999", 1234567: "1,234,567", -123: "-123", -1234: "-1,234"})
	check(t, "Number", Number, map[float64]string{0: "0", 9.999: "10.0", 0.01234: "0.0123", 99.96: "100", 1234.5: "1,235"})
	check(t, "Short", Short, map[float64]string{2.5: "2.5", 2: "2", 100: "100"})
	check(t, "Times", Times, map[float64]string{1.25: "1.25×"})
	check(t, "Index", Index, map[float64]string{0.949: "0.95"})
}

func TestPercentNeverHidesOneCall(t *testing.T) {
	check(t, "Percent", Percent, map[float64]string{
		0: "0%", 1: "100%", 0.3: "30.0%", 2.5: "250.0%",
		0.9994: "99.9%", 0.9995: "99.95%", 0.99996: "99.996%", 0.0005: "0.05%", 0.00002: "0.002%",
	})
	for calls := 2.0; calls < 1e12; calls *= 1.5 {
		for _, text := range []string{Percent(1 / calls), Percent(1 - 1/calls)} {
			if percent, _ := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); percent == 0 || percent == 100 {
				t.Errorf("one call in %.0f is hidden by %s", calls, text)
			}
		}
	}
}

func TestMoneyHasCentsAndKeepsSmallAmounts(t *testing.T) {
	check(t, "Money", Money, map[float64]string{
		0: "0.00", 0.6: "0.60", 0.125: "0.125", 0.0000125: "0.0000125", 0.9999: "1.00", 12: "12.00", 1234567.891: "1,234,567.89",
	})
}

func TestTimes(t *testing.T) {
	check(t, "MS", MS, map[float64]string{0.177: "177µs", 0.9996: "1.00ms", 999.6: "1.00s", 4_500_000: "1h 15m"})
	check(t, "Duration", Duration, map[time.Duration]string{
		0:                               "0s",
		-1500 * time.Millisecond:        "-1.50s",
		2 * time.Minute:                 "120s",
		599_600 * time.Millisecond:      "10m",
		12*time.Minute + 30*time.Second: "12m 30s",
		time.Hour - time.Millisecond:    "1h",
		76*time.Minute + 42*time.Second: "1h 17m",
		2*time.Hour - time.Second:       "2h",
		1234*time.Hour + 10*time.Minute: "1,234h",
	})
}

func TestPlural(t *testing.T) {
	check(t, "one", func(noun string) string { return Plural(1, noun) }, map[string]string{"call": "1 call", "retry": "1 retry"})
	check(t, "two", func(noun string) string { return Plural(2, noun) }, map[string]string{
		"call": "2 calls", "retry": "2 retries", "key": "2 keys",
	})
}

func TestLists(t *testing.T) {
	items := []string{"a", "b", "c"}
	check(t, "List", func(n int) string { return List(items[:n]) }, map[int]string{0: "", 1: "a", 2: "a and b", 3: "a, b and c"})
	check(t, "Alternatives", func(n int) string { return Alternatives(items[:n]) }, map[int]string{3: "a, b or c"})
}

func TestPlain(t *testing.T) {
	check(t, "Plain", Plain, map[string]string{
		"a\x1b[2J\nb": "a\uFFFD[2J b",
		"a\u202eb":    "a\uFFFDb",
		"a\uffffb":    "a\uFFFDb",
		"naïve 日本語":   "naïve 日本語",
	})
}

func TestMissingData(t *testing.T) {
	check(t, "Or", func(x *float64) string { return Or(x, Percent) }, map[*float64]string{nil: None, new(0.0): "0%"})
	check(t, "Word", Word[string], map[*string]string{nil: None, new("recovered"): "recovered"})
}

func TestLinesKeepOnlyWhatApplies(t *testing.T) {
	var lines Lines
	lines.Add(false, "%d failed", 0)
	lines.Add(true, "%d succeeded", 2)
	if !slices.Equal(lines, Lines{"2 succeeded"}) {
		t.Errorf("got %q", lines)
	}
}
