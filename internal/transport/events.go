package transport

import (
	"bytes"
	"encoding/json"
	"time"
)

const (
	maxEventLine = 64 << 10 // the rest of a longer line is not looked at
	gapBatch     = 256
)

// eventScanner follows a stream of server-sent events, as the HTML standard
// defines them. It times the events and looks out for errors.
type eventScanner struct {
	report func([]time.Duration)
	gaps   []time.Duration
	line   []byte

	afterCR   bool
	pending   bool // data has come, and not yet the blank line that ends its event
	failed    bool
	lastEvent time.Duration
}

func (s *eventScanner) reset() {
	*s = eventScanner{report: s.report, gaps: s.gaps[:0], line: s.line[:0]}
}

func (s *eventScanner) scan(part []byte, now time.Duration) {
	for len(part) > 0 {
		if s.afterCR && part[0] == '\n' {
			s.afterCR, part = false, part[1:]
			continue
		}
		end := bytes.IndexAny(part, "\r\n")
		text := part
		if end >= 0 {
			text = part[:end]
		}
		s.line = append(s.line, text[:min(len(text), maxEventLine-len(s.line))]...)
		if s.afterCR = end >= 0 && part[end] == '\r'; end < 0 {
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
		if s.lastEvent != 0 {
			s.gaps = append(s.gaps, now-s.lastEvent)
		}
		if s.lastEvent, s.pending = now, false; len(s.gaps) == gapBatch {
			s.flush()
		}
	case string(name) == "event":
		s.failed = s.failed || string(trimSpace(value)) == "error"
	case string(name) == "data":
		s.pending, s.failed = true, s.failed || isErrorData(value)
	}
	s.line = s.line[:0]
}

// isErrorData knows the two ways in which LLM gateways report an error in the
// data itself. The word "error" in a completion's text is neither.
func isErrorData(data []byte) bool {
	if !bytes.Contains(data, []byte(`"error"`)) {
		return false
	}
	var event struct{ Error, Type any }
	if json.Unmarshal(data, &event) != nil {
		return false
	}
	return event.Type == "error" || event.Error != nil && event.Error != false && event.Error != ""
}

func (s *eventScanner) flush() {
	if s.report != nil && len(s.gaps) > 0 {
		s.report(s.gaps)
	}
	s.gaps = s.gaps[:0]
}

// finish says how the stream ended. Many servers leave out the last blank
// line, which is fine when the framing shows that they meant to stop.
func (s *eventScanner) finish(err error, unframed bool) error {
	s.flush()
	cut := len(s.line) > 0 && !bytes.HasSuffix(s.line, []byte("[DONE]")) || s.pending && unframed
	switch {
	case s.failed:
		return errErrorEvent
	case err == nil && cut:
		return errEventCut
	}
	return err
}
