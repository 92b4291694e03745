package call

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/outcome"
)

// A run is futile when this many calls end without connecting, or are all
// refused entry; or when nothing has answered a few attempts for this long.
const (
	FutileCalls = 100
	fewAttempts = 3
	patience    = 10 * time.Second
)

// Sighting is one attempt on the target.
type Sighting struct {
	Outcome outcome.Outcome
	Err     error
	// Written and Heard say that a request went out, and that HTTP came back.
	Written, Heard   bool
	Succeeded, Ended bool // the call did
}

// Watch gathers sightings. It is safe for concurrent use, and its zero value is ready.
type Watch struct {
	cleared atomic.Bool

	mu                      sync.Mutex
	attempts, ended, denied int
	connected, heard        bool
	last                    Sighting
}

// Cleared reports whether the target has answered in earnest. After that, there is no need to watch.
func (w *Watch) Cleared() bool { return w.cleared.Load() }

// Saw takes in one attempt.
func (w *Watch) Saw(s Sighting) {
	w.mu.Lock()
	defer w.mu.Unlock()
	denied := s.Outcome == http.StatusUnauthorized || s.Outcome == http.StatusForbidden
	heard := s.Heard && s.Outcome != outcome.Malformed
	w.attempts++
	w.connected, w.heard, w.last = w.connected || s.Written, w.heard || heard, s
	if s.Ended {
		if w.ended++; denied {
			w.denied++
		}
	}
	if s.Succeeded || heard && !denied {
		w.cleared.Store(true)
	}
}

// ErrDenied is the cause when the target lets nobody in.
var ErrDenied = errors.New("the first 100 calls got nothing but 401 or 403; check the credentials, such as -H 'Authorization: ...'")

// Futile returns why a run that has been sending for elapsed should stop, or nil.
func (w *Watch) Futile(elapsed time.Duration) error {
	w.mu.Lock()
	denied := w.denied >= FutileCalls
	waited := !w.connected && w.ended >= FutileCalls || w.attempts >= fewAttempts && elapsed >= patience
	w.mu.Unlock()
	switch {
	case w.Cleared():
		return nil
	case denied:
		return ErrDenied
	case waited:
		return w.Silence()
	}
	return nil
}

// Silence returns an error if attempts were made and none was answered.
func (w *Watch) Silence() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.heard || w.attempts == 0:
		return nil
	case w.last.Outcome.IsLocal():
		return fmt.Errorf("this machine could not open a connection (%s: %w)", w.last.Outcome, w.last.Err)
	}
	return fmt.Errorf("the target never answered (%s: %w)", w.last.Outcome, w.last.Err)
}
