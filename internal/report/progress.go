package report

import (
	"fmt"
	"io"
	"time"

	"stampede/internal/human"
	"stampede/internal/result"
)

// progressLines writes a plain line now and then, for pipes and CI logs.
type progressLines struct {
	out  io.Writer
	next time.Duration
}

// Update writes a line if it is time for one. Lines come less often as the test goes on.
func (l *progressLines) Update(elapsed time.Duration, runs []result.Progress) {
	if elapsed < max(time.Second, l.next) || len(runs) == 0 {
		return
	}
	elapsed = elapsed.Truncate(time.Second)
	l.next = elapsed + min(max(time.Second, elapsed/2), time.Minute).Truncate(time.Second)
	var calls result.Calls
	var attempts int64
	for _, run := range runs {
		calls.Scheduled += run.Calls.Scheduled
		calls.Succeeded += run.Calls.Succeeded
		calls.Failed += run.Calls.Failed
		calls.Dropped += run.Calls.Dropped
		attempts += run.Attempts.Total
	}
	_, _ = fmt.Fprintf(l.out, "%6s  %s: %s; %s\n", elapsed, human.Plural(calls.Scheduled, "call"), fates(calls), human.Plural(attempts, "attempt"))
}

func (l *progressLines) Close() {}
