package audit

import (
	"strings"
	"testing"

	"stampede/internal/testkit"
)

func TestNoRetryWasSeenIsSaidOnlyOfOneAttempt(t *testing.T) {
	// No plain failure was retried. A client may still have hedged, or retried after a Retry-After.
	for attempts, want := range map[int]bool{1: true, 3: false} {
		r := &Report{
			Policy:   "none",
			Attempts: attempts,
			Doubts:   []Doubt{{About: AboutRetrying, Failure: "timeout"}},
		}
		var page strings.Builder
		testkit.NoError(t, WriteTerminal(&page, r))
		testkit.Equal(t, page.String(), strings.Contains(page.String(), "no retry was seen"), want)
	}
}

func TestRetriesThatNeedAHintAreNotCalledNone(t *testing.T) {
	var page strings.Builder
	testkit.NoError(t, WriteTerminal(&page, &Report{Policy: "none", Attempts: 3, RetryAfter: new(Exact)}))
	testkit.Contains(t, page.String(), "retries none seen without a Retry-After")
}
