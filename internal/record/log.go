package record

import (
	"encoding/json"
	"io"
	"strconv"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/retry"
)

// Log writes one JSON line per attempt, for any number of runs at once.
type Log struct{ out io.Writer }

// NewLog returns a log that writes whole lines to out, which must be safe for
// concurrent use, and keep any error for its owner to report.
func NewLog(out io.Writer) *Log { return &Log{out} }

// RunLog is one run's way into a Log.
type RunLog struct {
	log    *Log
	prefix []byte
	names  []string // quoted
	lines  []byte
}

// ForRun returns a writer of lines that name policy. It is nil if l is.
func (l *Log) ForRun(policy string, simulated bool) *RunLog {
	if l == nil {
		return nil
	}
	prefix := `{"policy":` + quote(policy)
	if simulated {
		prefix += `,"simulated":true`
	}
	return &RunLog{log: l, prefix: []byte(prefix + `,"call":`)}
}

// write builds the lines by hand: encoding/json would cost more than the attempts do.
func (r *RunLog) write(events []Event, names []string) {
	for _, name := range names[len(r.names):] {
		r.names = append(r.names, quote(name))
	}
	b := r.lines[:0]
	for i := range events {
		e := &events[i]
		if e.Call < 0 || e.Outcome == outcome.None {
			continue
		}
		b = strconv.AppendInt(append(b, r.prefix...), e.Call, 10)
		b = strconv.AppendInt(append(b, `,"attempt":`...), int64(e.Attempt), 10)
		if len(names) > 1 {
			b = append(append(b, `,"request":`...), r.names[e.Request]...)
		}
		b = appendMS(append(b, `,"due_ms":`...), e.Due)
		b = appendMS(append(b, `,"sent_ms":`...), e.Sent)
		b = append(append(b, `,"outcome":"`...), e.Outcome.String()...)
		b = appendMS(append(b, `","latency_ms":`...), e.Done-e.Began)
		b = append(b, `,"wait_ms":`...)
		if e.Fate == retry.Retrying {
			b = appendMS(b, e.Wait)
		} else {
			b = append(b, "null"...)
		}
		b = append(append(append(b, `,"then":"`...), e.Fate.String()...), "\"}\n"...)
	}
	r.lines = b
	if len(b) > 0 {
		_, _ = r.log.out.Write(b)
	}
}

func appendMS(b []byte, d time.Duration) []byte {
	us := max(0, d.Microseconds())
	b = strconv.AppendInt(b, us/1000, 10)
	return append(b, '.', '0'+byte(us/100%10), '0'+byte(us/10%10), '0'+byte(us%10))
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}
