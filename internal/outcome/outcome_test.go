package outcome

import (
	"testing"

	"stampede/internal/testkit"
)

func TestParseUndoesString(t *testing.T) {
	for o := Outcome(100); o < Count; o++ {
		testkit.Equal(t, o.String(), Parse(o.String()), o)
	}
	for _, text := range []string{"", "99", "1000", "client-left"} {
		testkit.Equal(t, text, Parse(text), None)
	}
}
