package report

import (
	"strings"
	"testing"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func readHistogramLog(t *testing.T, file *result.File) []*hdr.Histogram {
	t.Helper()
	reader := hdr.NewHistogramLogReader(strings.NewReader(render(t, writeHistogramLog, file)))
	var intervals []*hdr.Histogram
	for {
		interval, err := reader.NextIntervalHistogram()
		testkit.NoError(t, err)
		if interval == nil {
			return intervals
		}
		intervals = append(intervals, interval)
	}
}

func TestTheHistogramLogHoldsEachCallWhenItEnded(t *testing.T) {
	callsBySecond := map[int64]int64{}
	var slowest time.Duration
	for _, interval := range readHistogramLog(t, fileOf(sampleRun("full"))) {
		testkit.Equal(t, "the tag of the only run", interval.Tag(), "")
		callsBySecond[(interval.StartTimeMs()-started.UnixMilli())/1000] = interval.TotalCount()
		slowest = max(slowest, time.Duration(interval.Max()))
	}
	testkit.Equal(t, "calls", callsBySecond, map[int64]int64{0: 10, 1: 5, 2: 5})
	testkit.Between(t, "the slowest call", slowest, 500*time.Millisecond, 505*time.Millisecond)
}

func TestTheHistogramLogTagsEachPolicy(t *testing.T) {
	calls := map[string]int64{}
	for _, interval := range readHistogramLog(t, fileOf(sampleRun("cap 1s, keyed"), sampleRun("full"), emptyRun("idle"))) {
		calls[interval.Tag()] += interval.TotalCount()
	}
	testkit.Equal(t, "calls", calls, map[string]int64{"cap_1s_keyed": 20, "full": 20})
}
