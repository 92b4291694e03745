package transport

import (
	"bytes"
	"math"
	"slices"
	"time"

	"stampede/internal/message"

	"github.com/tidwall/gjson"
)

const (
	maxEventText = message.MaxKept // the rest of a longer line is ignored
	gapBatch     = 256             // how many gaps between events are reported at once
)

// failureEvents are the event names with which APIs say that the stream itself has failed.
// A suffix would not do: "payment.failed" is an ordinary event in a healthy stream.
var failureEvents = []string{"error", "response.error", "response.failed", "thread.run.failed"}

// eventScanner follows a stream of server-sent events, as the HTML standard
// defines them. It times the events and looks out for errors.
type eventScanner struct {
	report func([]time.Duration)
	gaps   []time.Duration
	line   []byte
	data   []byte // the part of the current event that has not yet been checked for an error

	afterCR   bool
	pending   bool // data has come, and not yet the blank line that ends its event
	failed    bool
	lastEvent time.Duration // zero before the first
}

func (s *eventScanner) reset() {
	*s = eventScanner{
		report: s.report,
		gaps:   s.gaps[:0],
		line:   message.Emptied(s.line),
		data:   message.Emptied(s.data),
	}
}

func (s *eventScanner) scan(part []byte, now time.Duration) {
	for len(part) > 0 {
		if s.afterCR && part[0] == '\n' {
			s.afterCR = false
			part = part[1:]
			continue
		}
		end := bytes.IndexAny(part, "\r\n")
		text := part
		if end >= 0 {
			text = part[:end]
		}
		s.line = append(s.line, text[:min(len(text), maxEventText-len(s.line))]...)
		s.afterCR = end >= 0 && part[end] == '\r'
		if end < 0 {
			return
		}
		s.endLine(now)
		part = part[end+1:]
	}
}

func (s *eventScanner) endLine(now time.Duration) {
	name, value, _ := bytes.Cut(bytes.TrimPrefix(s.line, []byte("\ufeff")), []byte(":"))
	switch {
	case len(s.line) == 0 && s.pending:
		s.endEvent(now)
	case string(name) == "event":
		s.failed = s.failed || slices.Contains(failureEvents, string(trimSpace(value)))
	case string(name) == "data":
		if len(s.data) >= maxEventText {
			s.checkData()
		}
		s.pending = true
		s.data = append(append(s.data, value...), '\n')
	}
	s.line = s.line[:0]
}

func (s *eventScanner) endEvent(now time.Duration) {
	s.checkData()
	if s.lastEvent != 0 {
		s.gaps = append(s.gaps, now-s.lastEvent)
	}
	s.lastEvent = now
	s.pending = false
	if len(s.gaps) == gapBatch {
		s.flush()
	}
}

func (s *eventScanner) checkData() {
	s.failed = s.failed || reportsError(s.data)
	s.data = s.data[:0]
}

// reportsError reports whether an event's data is an error in one of the forms that
// LLM gateways use. The word "error" in a completion's text does not count.
func reportsError(data []byte) (found bool) {
	worthParsing := bytes.Contains(data, []byte(`error"`)) || bytes.Contains(data, []byte(`failed"`))
	if !worthParsing || !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return false
	}
	// There is more than one value if the server left out the blank lines between its events.
	gjson.ForEachLine(string(data), func(event gjson.Result) bool {
		hasErrorType := slices.Contains(failureEvents, event.Get("type").Str) || event.Get("object").Str == "error"
		found = hasErrorType || !meansNoError(event.Get("error"), 0)
		return !found
	})
	return found
}

// meansNoError reports whether the value of an error field says that all is well, as 0, "" and {"code": 0} do.
func meansNoError(value gjson.Result, depth int) bool {
	const maxDepth = 3
	switch {
	case value.Type == gjson.String:
		return value.Str == "" || value.Str == "0"
	case value.Type == gjson.Number: // a fraction is a measurement, not an error code
		return value.Num == 0 || value.Num != math.Trunc(value.Num)
	case value.Type != gjson.JSON:
		return !value.Bool()
	case value.Get("code").Raw == "0":
		return true
	case depth == maxDepth:
		return false
	}
	allWell := true
	value.ForEach(func(_, member gjson.Result) bool {
		allWell = meansNoError(member, depth+1)
		return allWell
	})
	return allWell
}

func (s *eventScanner) flush() {
	if s.report != nil && len(s.gaps) > 0 {
		s.report(s.gaps)
	}
	s.gaps = s.gaps[:0]
}

// finish returns what was wrong with the stream, or nil. Many servers leave out the
// last blank line, which is fine when the HTTP framing shows that they meant to stop.
func (s *eventScanner) finish(err error, unframed bool) error {
	s.flush()
	s.checkData()
	saidDone := bytes.HasSuffix(s.line, []byte("[DONE]"))
	midLine := len(s.line) > 0 && s.line[0] != ':' // a comment may be cut off harmlessly
	switch {
	case s.failed:
		return errErrorEvent
	case err != nil || saidDone:
		return err
	case midLine, s.pending && unframed:
		return errEventCut
	case s.lastEvent != 0 || s.pending:
		return nil
	case unframed:
		return errTruncated
	}
	return errNoEvents
}
