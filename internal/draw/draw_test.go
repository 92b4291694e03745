package draw

import (
	"testing"

	"stampede/internal/testkit"
)

// These are the first outputs of SplitMix64 from a state of zero. A change would alter what every seed gives.
func TestTheMixerIsSplitMix64(t *testing.T) {
	const increment = 0x9e3779b97f4a7c15
	testkit.Equal(t, "outputs", []uint64{mix(0), mix(increment)}, []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4})
}

func TestDrawsForOneCallAreUnrelated(t *testing.T) {
	const calls = 10_000
	for name, other := range map[string]func(call int64) float64{
		"another seed":    func(call int64) float64 { return Uniform(2, Wait, call, 0) },
		"another purpose": func(call int64) float64 { return Uniform(1, Arrival, call, 0) },
		"the next draw":   func(call int64) float64 { return Uniform(1, Wait, call, 1) },
		"the next call":   func(call int64) float64 { return Uniform(1, Wait, call+1, 0) },
	} {
		bothLow := 0
		for call := range int64(calls) {
			if Uniform(1, Wait, call, 0) < 0.5 && other(call) < 0.5 {
				bothLow++
			}
		}
		testkit.Between(t, name+": calls with both draws in the lower half", bothLow, calls/4-200, calls/4+200)
	}
}
