package record

import (
	"encoding/json"
	"testing"
	"time"

	"stampede/internal/retry"
	"stampede/internal/testkit"
)

func TestAMonthOfRetriesTakesBoundedRoom(t *testing.T) {
	recorder := NewRecorder(nil, nil)
	var calls int64
	for at := time.Duration(0); at < 30*24*time.Hour; at += 10 * time.Second {
		recorder.Record([]Event{{
			Call: calls, Attempt: int32(2 + calls), Outcome: 200, Fate: retry.Succeeded,
			CallDue: at, Sent: at, Done: at + time.Second,
		}})
		calls++
	}
	run := recorder.Run(calls)
	saved, err := json.Marshal(run)
	testkit.NoError(t, err)
	testkit.Between(t, "bytes", len(saved), 1, 2<<20)
	var retries int64
	for _, second := range run.Seconds {
		retries += second.Retries
	}
	counted := []int64{retries, run.Traffic.Sum(0, 1<<60).Succeeded, run.Intervals.Sum(0, 1<<60).Count()}
	testkit.Equal(t, "counts in each series", counted, []int64{calls, calls, calls})
}
