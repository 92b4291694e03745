package result

// StopReason is why a run was stopped. Logic reads this, and never the sentence in Run.Stopped.
type StopReason string

// The reasons to stop. The zero value means that the run was not stopped.
const (
	StopInterrupted     StopReason = "interrupted"      // by a signal, or by the leader of its shards
	StopAbortIf         StopReason = "abort-if"         // an --abort-if condition held
	StopMaxAttempts     StopReason = "max-attempts"     // the limit on requests was reached
	StopDrained         StopReason = "drained"          // the whole load was sent, and some calls outlasted --drain
	StopNoAnswer        StopReason = "no-answer"        // see Run.NoAnswerReason
	StopComparisonEnded StopReason = "comparison-ended" // later policies did not get to run
)

// NoAnswerReason is why a run's figures say nothing about its target.
type NoAnswerReason string

// The reasons for that. The zero value means that the figures do describe the target.
const (
	TargetSilent NoAnswerReason = "target-silent" // it never sent a response
	TargetDenied NoAnswerReason = "target-denied" // it sent nothing but 401 and 403
	CannotDial   NoAnswerReason = "cannot-dial"   // this machine had no port or descriptor left
)
