package call

import (
	"errors"
	"time"
)

// Ending is how a run ended.
type Ending struct {
	Scheduled int64
	LoadTime  time.Duration // from time zero until new calls stopped
	Paused    time.Duration // how long the process stood still
	Cause     error         // why it stopped early, if it did
	NoAnswer  error         // why it learned nothing about the target, if so
}

// ErrDrained is the cause when calls were still under way after Plan.Drain.
var ErrDrained = errors.New("calls were still under way when --drain ran out")

// ErrMaxRequests is the cause when Plan.MaxRequests was reached.
var ErrMaxRequests = errors.New("it reached --max-attempts")

// Grace is how long calls may go on once new ones have stopped. A closed loop
// numbers its last calls a think time before they are due.
func (p *Plan) Grace() time.Duration { return p.Drain + p.Load.Think }

// Whole reports whether the whole load was sent.
func (e Ending) Whole() bool { return e.Cause == nil || errors.Is(e.Cause, ErrDrained) }

// Ending sums up a run that is over, whose new calls stopped at loadEnded.
func (a *Agenda) Ending(loadEnded time.Duration, cause error) Ending {
	ending := Ending{Scheduled: a.Scheduled(), LoadTime: max(0, loadEnded-a.zero), Cause: cause}
	countedOut := a.open != nil && a.open.CountedOut() || a.closed != nil && a.closed.CountedOut()
	// A load's last call is due some time before its end.
	if load := a.plan.Load; load.Timed() && !countedOut && ending.Whole() {
		ending.LoadTime = max(ending.LoadTime, load.Duration)
	}
	return ending
}
