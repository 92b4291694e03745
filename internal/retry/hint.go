package retry

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"stampede/internal/message"
	"stampede/internal/outcome"
	"stampede/internal/spec"
)

// HintMode is what a policy does with a hint. A hint is the wait that a
// server asks for, in Retry-After or in a header of the library's own.
type HintMode string

// The values of the retry-after key.
const (
	AddHint    HintMode = "add"    // wait for the hint, and then for the strategy's delay
	ExactHint  HintMode = "exact"  // wait for the hint in place of the delay
	IgnoreHint HintMode = "ignore" // wait only for the delay
)

// The modes that only presets have.
const (
	floorHint   HintMode = "floor"   // wait for the longer of the hint and the delay, with jitter
	clampedHint HintMode = "clamped" // wait for the hint, but no less than the delay, and at most clampedHintRange more
)

const clampedHintRange = 5 * time.Second

// DefaultMaxHint is the longest Retry-After that a call waits for, unless its
// policy says otherwise. A longer one ends the call.
const DefaultMaxHint = time.Minute

// Hints is how a policy reads and obeys hints.
type Hints struct {
	Mode HintMode
	Max  time.Duration // by default, a longer hint ends the call
	// Unlock holds the statuses that are retried only if they come with a hint.
	Unlock Triggers

	headers  []hintHeader // the first that can be read is used; nil for Retry-After alone
	statuses Triggers     // if not empty, hints are read only from these

	clampsLong      bool // a hint above Max counts as Max
	ignoresLong     bool // a hint above Max is ignored
	maxIsTimeout    bool // Max is the timeout, unless it is set
	ignoresFraction bool // a hint that is not a whole number is ignored
	ignoresZero     bool // a hint of zero is ignored
	stopsIfInvalid  bool // a hint that cannot be read means "do not retry"
	restartsBackoff bool // after a hinted wait, the delays start again from the first
	pausesBackoff   bool // a hinted wait does not make the next delay grow
}

// hintHeader is a header that holds a wait, and the unit of its number.
type hintHeader struct {
	name string
	unit time.Duration
}

var retryAfter = hintHeader{"retry-after", time.Second}

func (h *Hints) headersRead() []hintHeader {
	if h.headers == nil {
		return []hintHeader{retryAfter}
	}
	return h.headers
}

// ReadsRetryAfter reports whether Retry-After on a response with this status can change a wait.
func (h *Hints) ReadsRetryAfter(status outcome.Outcome) bool {
	return h.reads(status) && slices.Contains(h.headersRead(), retryAfter)
}

func (h *Hints) reads(status outcome.Outcome) bool {
	return h.Mode != IgnoreHint && (h.statuses.IsEmpty() || h.statuses.Has(status))
}

// endsCall reports whether the hint is so long that the call gives up.
func (h *Hints) endsCall(hint time.Duration) bool {
	toleratesLong := h.clampsLong || h.ignoresLong || h.Mode == IgnoreHint
	return hint > h.Max && !toleratesLong
}

// ignores reports whether the wait is the same as if there were no hint.
func (h *Hints) ignores(hint time.Duration) bool {
	if hint == 0 {
		return h.ignoresZero
	}
	return hint > h.Max && h.ignoresLong
}

// ReadHeader fills in what a response's "name: value" lines tell this policy.
func (p *Policy) ReadHeader(a *Attempt, header []byte, now func() time.Time) {
	status, _ := p.outcomeSeen(a)
	if !status.IsStatus() {
		return
	}
	if p.shouldRetryHeader != "" {
		value, _ := message.HeaderValue(header, p.shouldRetryHeader)
		a.Invited = string(value) == "true"
		a.Forbidden = string(value) == "false"
	}
	if !p.Hints.reads(status) {
		return
	}
	for _, h := range p.Hints.headersRead() {
		value, present := message.HeaderValue(header, h.name)
		if !present {
			continue
		}
		a.Hint, a.HasHint = parseHint(value, h, now)
		if p.Hints.ignoresFraction && bytes.ContainsRune(value, '.') {
			a.HasHint = false
		}
		if a.HasHint {
			return
		}
		if p.Hints.stopsIfInvalid {
			a.Forbidden = true
		}
	}
}

// Seconds are whole in RFC 9110, but some API gateways send fractions.
var hintNumber = regexp.MustCompile(`^\d+(\.\d+)?$`)

// parseHint reads a number, or for Retry-After also an HTTP date, as a wait from now.
func parseHint(value []byte, h hintHeader, now func() time.Time) (time.Duration, bool) {
	if hintNumber.Match(value) {
		// The only possible error is too many digits. That gives +Inf, which is limited below.
		count, _ := strconv.ParseFloat(string(value), 64)
		return time.Duration(min(count*float64(h.unit), 2*float64(spec.MaxDuration))), true
	}
	date, err := http.ParseTime(string(value))
	if err != nil || h != retryAfter {
		return 0, false
	}
	return max(0, date.Sub(now())), true
}
