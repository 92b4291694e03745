package result

import "cmp"

// A later stampede may save reasons that are not listed here. The methods in this file therefore ask whether there is a
// reason, and name a value only to excuse it, so that an unknown one never lets a gate pass.

// StopReason is why a run was stopped. Logic reads this, and never the sentence in Run.Stopped.
type StopReason string

// The reasons to stop. The zero value means that the run was not stopped.
const (
	StopInterrupted      StopReason = "interrupted"       // by a signal, or by the leader of its shards
	StopAbortIf          StopReason = "abort-if"          // an --abort-if condition was met
	StopMaxAttempts      StopReason = "max-attempts"      // the limit on requests was reached
	StopDrained          StopReason = "drained"           // the whole load was sent, and some calls outlasted --drain
	StopNoAnswer         StopReason = "no-answer"         // see Run.NoAnswerReason
	StopComparisonEnded  StopReason = "comparison-ended"  // later policies did not get to run, in some shard or in all
	StopShardsIncomplete StopReason = "shards-incomplete" // see Shards.Incomplete
)

// NoAnswerReason is why a run's figures say nothing about its target.
type NoAnswerReason string

// The reasons for that. The zero value means that the figures do describe the target.
const (
	TargetSilent   NoAnswerReason = "target-silent"   // it never sent a response
	TargetDenied   NoAnswerReason = "target-denied"   // it sent nothing but 401 and 403
	CannotDial     NoAnswerReason = "cannot-dial"     // this machine had no port or descriptor left
	SidecarStopped NoAnswerReason = "sidecar-stopped" // a container beside stampede's stopped, and may have caused the failures
)

// ShortfallReason is how stampede itself failed to deliver the load.
type ShortfallReason string

// The reasons for a shortfall. The zero value means that the load was delivered.
const (
	ShortfallPaused           ShortfallReason = "paused"             // its process was suspended
	ShortfallPorts            ShortfallReason = "out-of-ports"       // this machine had no local port left
	ShortfallDescriptors      ShortfallReason = "out-of-descriptors" // its process had no file descriptor left
	ShortfallOwnLimit         ShortfallReason = "own-limit"          // the load needed more than Basis.OwnLimit in flight
	ShortfallLag              ShortfallReason = "lag"                // it sent its attempts late
	ShortfallShardsIncomplete ShortfallReason = "shards-incomplete"  // see Shards.Incomplete
)

// CutShort reports whether the run ended before all its calls had begun.
func (r *Run) CutShort() bool { return r.Partial && r.StopReason != StopDrained }

// StoppedEarly is CutShort, but for a run whose only lack is that of some shards' results.
func (r *Run) StoppedEarly() bool { return r.CutShort() && r.StopReason != StopShardsIncomplete }

// HasNoAnswer reports whether the run's figures say nothing about its target.
func (r *Run) HasNoAnswer() bool { return r.NoAnswerReason != "" }

// HasShortfall reports whether stampede itself failed to deliver the load.
func (r *Run) HasShortfall() bool { return r.ShortfallReason != "" }

// Flawed reports whether the figures are not those of the target under the load that was asked for.
func (r *Run) Flawed() bool { return r.HasNoAnswer() || r.HasShortfall() }

// Flaw is a sentence that says why the run is Flawed. It is empty only if the run is not.
func (r *Run) Flaw() string {
	return cmp.Or(r.NoAnswer, string(r.NoAnswerReason), r.Shortfall, string(r.ShortfallReason))
}

// EndsTheTest reports whether sending more would harm the target, or teach nothing about it.
func (r *Run) EndsTheTest() bool { return r.HasNoAnswer() || r.Aborted }
