package retry

// Fate is where a call stands after an attempt.
type Fate uint8

// Every fate from NotRetryable on is a failure, named for why the call gave up.
const (
	Retrying Fate = iota
	Succeeded
	Dropped   // stampede could not send it
	Cancelled // the run ended first

	NotRetryable
	FailedCheck
	OutOfRetries
	UnsafeWrite
	HintTooLong
	PastDeadline
	BreakerOpen
	BudgetSpent
	AfterHeaders // the response failed after its headers, and the preset's library does not retry that

	// FateCount is the size of a table that is indexed by fate.
	FateCount
)

var fateNames = [FateCount]string{
	Retrying:     "retrying",
	Succeeded:    "succeeded",
	Dropped:      "dropped",
	Cancelled:    "cancelled",
	NotRetryable: "not-retryable",
	FailedCheck:  "failed-check",
	OutOfRetries: "out-of-retries",
	UnsafeWrite:  "unsafe-write",
	HintTooLong:  "retry-after-too-long",
	PastDeadline: "deadline",
	BreakerOpen:  "breaker-open",
	BudgetSpent:  "budget-spent",
	AfterHeaders: "after-headers",
}

// String returns the fate's name in result files.
func (f Fate) String() string { return fateNames[f] }

// Failed reports whether the call gave up.
func (f Fate) Failed() bool { return f >= NotRetryable }
