package workers

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/retry"
	"stampede/internal/transport"
)

// A run stops when this many calls end without connecting, or are all refused
// entry; or when nothing has answered a few attempts for this long.
const (
	FutileCalls    = 100
	futileAttempts = 3
	FutileTime     = 10 * time.Second
)

// guard watches the start of a run for a target that is not there, or that
// lets nobody in.
type guard struct {
	cleared atomic.Bool // the target has answered in earnest; watch no more

	mu               sync.Mutex
	attempts, ended  int
	denied           int // calls that ended in 401 or 403
	connected, heard bool
	verdict          error // why the guard stopped the run
	failure          outcome.Outcome
	example          error
}

func (p *Pool) watch(reply *transport.Reply, fate retry.Fate) {
	if reply.Outcome == outcome.Cancelled {
		return
	}
	g := &p.guard
	g.mu.Lock()
	defer g.mu.Unlock()
	denied := reply.Outcome == http.StatusUnauthorized || reply.Outcome == http.StatusForbidden
	heard := reply.Heard && reply.Outcome != outcome.Malformed
	g.attempts++
	g.connected, g.heard = g.connected || reply.Written, g.heard || heard
	g.failure, g.example = reply.Outcome, reply.Err
	if fate != retry.Retrying {
		if g.ended++; denied {
			g.denied++
		}
	}
	var cause error
	switch {
	case fate == retry.Succeeded || heard && !denied:
		g.cleared.Store(true)
	case g.denied >= FutileCalls && !g.cleared.Load():
		cause = fmt.Errorf("the first %d calls got nothing but 401 or 403; check the credentials, such as -H 'Authorization: ...'", FutileCalls)
	case p.ExpectSilence:
	case !g.connected && g.ended >= FutileCalls, g.attempts >= futileAttempts && reply.Done-p.zero+p.Load.Warmup >= FutileTime:
		cause = g.silence()
	}
	if cause != nil && g.verdict == nil {
		g.verdict = cause
		p.halted.Store(true) // at once: a closed loop would send thousands more before the supervisor woke
		p.stop(cause)
	}
}

// silence returns an error if attempts were made and none was answered.
func (g *guard) silence() error {
	switch {
	case g.heard || g.attempts == 0:
		return nil
	case g.failure.IsLocal():
		return fmt.Errorf("this machine could not open a connection (%s: %w)", g.failure, g.example)
	}
	return fmt.Errorf("the target never answered (%s: %w)", g.failure, g.example)
}
