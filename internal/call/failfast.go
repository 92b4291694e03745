package call

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/message"
	"stampede/internal/outcome"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/retry"
)

const (
	// FailFastCalls is how many calls must end without connecting, or with only 401 and 403, to stop a run.
	FailFastCalls = 100
	// A run also stops when at least silentAttempts have had no response, and it has been sending for silentTime.
	silentAttempts = 3
	silentTime     = 10 * time.Second
)

// failFast stops a run that can learn nothing, because its target is not there or lets nobody in.
func (m *Machine) failFast(response *message.Response, fate retry.Fate) {
	target := m.watched
	if target == nil || target.Reached() {
		return
	}
	if !m.plan.Injected {
		target.Observe(Contact{
			Outcome:  response.Outcome,
			Err:      response.Err,
			Written:  response.Written,
			Heard:    response.Heard,
			EndsCall: fate != retry.Retrying,
		})
	}
	switch fate {
	case retry.Succeeded: // a check may have asked for the 401, or a fault may have sent the 200
		m.hopefulUntil.Store(int64(response.Done + silentTime))
		if !m.plan.Injected {
			target.reached.Store(true)
		}
	case retry.Cancelled: // the run is ending for another reason
	default:
		m.stopIfHopeless(response.Done)
	}
}

func (m *Machine) stopIfHopeless(now time.Duration) {
	if now < time.Duration(m.hopefulUntil.Load()) {
		return
	}
	sending := now - m.zero + m.plan.Load.Warmup
	err := m.watched.hopeless(sending)
	if err == nil || err.Reason == result.TargetDenied && m.plan.ExpectsDenial {
		return
	}
	m.Stop(result.StopNoAnswer, err, now)
}

// denials are the statuses of a target that does not let a request in.
var denials = []outcome.Outcome{http.StatusUnauthorized, http.StatusForbidden}

// AcceptsDenial reports whether a request's checks make a success of 401 or 403.
func AcceptsDenial(r *request.Request) bool {
	return slices.ContainsFunc(denials, r.Checks.AcceptsStatus)
}

// NoAnswerError says why a run's figures say nothing about its target.
type NoAnswerError struct {
	Reason result.NoAnswerReason
	error
}

// Contact is one request to the target, and what came of it.
type Contact struct {
	Outcome  outcome.Outcome
	Err      error
	Written  bool // the request went out
	Heard    bool // a status line came back
	EndsCall bool // no retry follows
}

// Reachability tracks whether a target has ever let a request in.
// It is safe for concurrent use, and its zero value is ready.
type Reachability struct {
	reached atomic.Bool

	mu          sync.Mutex
	attempts    int
	endedCalls  int
	deniedCalls int
	connected   bool
	heard       bool
	last        Contact
}

// Reached reports whether the target has sent any status but 401 or 403. After that, there is no need to Observe.
func (r *Reachability) Reached() bool { return r.reached.Load() }

// Observe takes in one request.
func (r *Reachability) Observe(c Contact) {
	denied := slices.Contains(denials, c.Outcome)
	heard := c.Heard && c.Outcome != outcome.Malformed

	r.mu.Lock()
	defer r.mu.Unlock()
	r.attempts++
	r.last = c
	r.connected = r.connected || c.Written
	r.heard = r.heard || heard
	if c.EndsCall {
		r.endedCalls++
		if denied {
			r.deniedCalls++
		}
	}
	if heard && !denied {
		r.reached.Store(true)
	}
}

// hopeless returns why a run that has been sending for so long should stop, or nil.
func (r *Reachability) hopeless(sending time.Duration) *NoAnswerError {
	r.mu.Lock()
	denied := r.deniedCalls >= FailFastCalls
	neverConnected := !r.connected && r.endedCalls >= FailFastCalls
	waitedLong := r.attempts >= silentAttempts && sending >= silentTime
	r.mu.Unlock()

	switch {
	case r.Reached():
		return nil
	case denied:
		const text = "the first %d calls got nothing but 401 or 403; check the credentials, such as -H 'Authorization: ...'"
		return &NoAnswerError{result.TargetDenied, fmt.Errorf(text, FailFastCalls)}
	case neverConnected || waitedLong:
		return r.Silence()
	}
	return nil
}

// Silence returns an error if requests were made, and none had a response.
func (r *Reachability) Silence() *NoAnswerError {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.last
	switch {
	case r.heard || r.attempts == 0:
		return nil
	case last.Outcome.IsLocal():
		err := fmt.Errorf("this machine could not open a connection (%s: %w)", last.Outcome, last.Err)
		return &NoAnswerError{result.CannotDial, err}
	}
	return &NoAnswerError{result.TargetSilent, fmt.Errorf("the target never answered (%s: %w)", last.Outcome, last.Err)}
}
