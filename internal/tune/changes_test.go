package tune

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func drawTrial(t *rapid.T) *Trial {
	var all []*Figures
	for _, name := range []CaseName{AsGiven, OrdinaryDay, HalfOutage, DoubleOutage, InStep} {
		all = append(all, &Figures{
			Case:          name,
			Success:       rapid.SampledFrom([]float64{0.3, 0.58, 0.5801, 0.99, 0.9997, 1}).Draw(t, "success"),
			Amplification: rapid.Float64Range(1, 6).Draw(t, "amplification"),
			P99MS:         new(rapid.Float64Range(1, 50_000).Draw(t, "p99")),
			P99AtLeast:    rapid.IntRange(0, 5).Draw(t, "hangs") == 5,
			Sync:          rapid.Ptr(rapid.Float64Range(0, 1), true).Draw(t, "sync"),
		})
	}
	return &Trial{Figures: *all[0], Cases: all[1:], Safe: new(Safe)}
}

// printed reads a figure back from its text, so that more is worse.
func printed(t *rapid.T, figure, text string) float64 {
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	switch {
	case text == "no herd":
		return 0
	case figure == "p99":
		var d time.Duration
		d, err = time.ParseDuration(strings.TrimPrefix(text, ">"))
		number = d.Seconds()
	case figure == "success":
		number = -number
	}
	if err != nil {
		t.Fatal(err)
	}
	return number
}

func TestGainsAndLossesAgreeWithThePrintedFigures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		current, chosen := drawTrial(t), drawTrial(t)
		all := changes(current, chosen)
		for _, c := range all {
			from, to := printed(t, c.Figure, c.From), printed(t, c.Figure, c.To)
			lower := c.From
			if c.Gain {
				lower = c.To
			}
			if from == to || c.Gain != (to < from) || strings.HasPrefix(lower, ">") {
				t.Fatalf("%+v disagrees with its own figures", c)
			}
		}
		for i, after := range chosen.AllCases() {
			before := current.AllCases()[i]
			named := func(figure string) bool { // in the cases that matter most, the loss must be that very case's
				return slices.ContainsFunc(all, func(c Change) bool {
					return c.Figure == figure && !c.Gain && (i > 1 || c.Case == after.Case)
				})
			}
			if after.Success < before.Success-0.02 && !named("success") {
				t.Fatalf("%v leaves out the loss of success in the case %s", all, after.Case)
			}
			if *after.P99MS > 2**before.P99MS+100 && !before.P99AtLeast && !named("p99") {
				t.Fatalf("%v leaves out the longer p99 in the case %s", all, after.Case)
			}
		}
	})
}
