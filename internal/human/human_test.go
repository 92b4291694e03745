package human

import "testing"

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{Count(1234567), "1,234,567"}, {Count(-123), "-123"}, {Plural(2, "retry"), "2 retries"}, {Plural(1, "call"), "1 call"},
		{Number(9.999), "10.0"}, {Number(0.01234), "0.0123"}, {Number(1234.5), "1,235"}, {Short(2.5), "2.5"},
		{Percent(1), "100%"}, {Percent(0.99996), "99.996%"}, {Percent(0.00002), "0.002%"}, {Percent(0.3), "30.0%"},
		{MS(0.177), "177µs"}, {MS(999.6), "1.00s"}, {MS(4_500_000), "75.0m"},
		{Plain("a\x1b[2J\nb"), "a\uFFFD[2J b"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
