package report

import (
	"fmt"
	"io"
	"time"

	"stampede/internal/human"
	"stampede/internal/report/term"
	"stampede/internal/result"
)

// Progress shows how a test is going. It is not safe for concurrent use.
type Progress interface {
	// Update shows the runs that have started. elapsed is the time since the first of them did.
	Update(elapsed time.Duration, runs []result.Progress)
	// Close leaves the output ready for the summary.
	Close()
}

// ExpectedLoad is what a Progress needs to know about the load of each run.
type ExpectedLoad struct {
	Calls      float64       // zero if the number is not known beforehand
	Duration   time.Duration // zero if there is no set time
	ClosedLoop bool
}

// NewProgress returns a live view if out is a term.Output that may be redrawn, and plain lines otherwise.
func NewProgress(out io.Writer, load ExpectedLoad) Progress {
	if output := term.OutputOf(out); output.Size != nil {
		return newLiveView(output, load)
	}
	return &progressLines{out: out, next: time.Second}
}

// progressLines writes a plain line from time to time, for pipes and CI logs.
type progressLines struct {
	out  io.Writer
	next time.Duration // when the next line is due
}

// Update writes a line if one is due. The gap between lines grows from a second to a minute, to keep long logs short.
func (l *progressLines) Update(elapsed time.Duration, runs []result.Progress) {
	if elapsed < l.next || len(runs) == 0 {
		return
	}
	elapsed = elapsed.Truncate(time.Second)
	gap := min(max(time.Second, elapsed/2), time.Minute)
	l.next = elapsed + gap.Truncate(time.Second)

	var calls result.Calls
	var attempts int64
	for _, run := range runs {
		calls.Add(run.Calls)
		attempts += run.Attempts.Total
	}
	// A closed stderr is no reason to stop the test.
	_, _ = fmt.Fprintf(l.out, "%6s  %s: %s; %s\n",
		elapsed, human.Plural(calls.Scheduled, "call"), callEndings(calls), human.Plural(attempts, "attempt"))
}

func (l *progressLines) Close() {}
