package process

import (
	"strings"
	"testing"

	"stampede/internal/testkit"
)

func TestATailKeepsOnlyTheEnd(t *testing.T) {
	var tail Tail
	for _, text := range []string{"first", strings.Repeat("x", 2*tailSize), "last"} {
		n, err := tail.Write([]byte(text))
		testkit.NoError(t, err)
		testkit.Equal(t, "bytes written", n, len(text))
	}
	testkit.Equal(t, "the tail", tail.String(), strings.Repeat("x", tailSize-len("last"))+"last")
}
