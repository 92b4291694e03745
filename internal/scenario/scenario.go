// Package scenario describes a test, in typed values. Package config builds a Scenario from flags and YAML, and keeps
// the settings that are not part of the test: where the output goes, and which cluster runs it.
package scenario

import (
	"cmp"
	"time"

	"stampede/internal/fault"
	"stampede/internal/message"
	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/spec"
	"stampede/internal/threshold"
	"stampede/internal/transport"
)

// BundledURL stands for the bundled server, whose port is not known until it starts.
const BundledURL = "http://localhost"

// Scenario is the whole of a test.
type Scenario struct {
	// What is sent.

	Requests        *request.Set
	FromTargets     bool // the requests came from a targets file
	IdempotencyKey  bool // every call gets an Idempotency-Key, whatever its policy
	FollowRedirects bool

	// Where it goes.

	Bundled   bool // the target is the bundled server, and not a URL
	Transport transport.Options
	Faults    []fault.Spec  // what the bundled server does, or a proxy in front of the URL
	RoundTrip time.Duration // of the simulated network; zero for a real run

	// How much is sent, and when.

	Load          schedule.Load
	DefaultLength bool          // the user gave the load no length, so it has the default one
	Once          bool          // the load is a single call, whose attempts are shown
	MaxInFlight   int           // the user's limit on attempts in flight; zero if none was given
	Cold          bool          // a herd's connections are not opened in advance
	StartAt       time.Time     // zero to start at once
	Drain         time.Duration // how long unfinished calls may go on after the load has ended
	Settle        time.Duration // the pause between policies that take turns on one target
	Seed          uint64        // decides the random waits, arrivals and faults

	// How the clients behave.

	Policies     []retry.Policy // the load is run once under each
	Timeout      time.Duration  // for one attempt; zero if the user gave none
	Deadline     time.Duration  // for one call; zero if the user gave none
	Clients      int            // how many the calls come from, each with its own budget and breaker
	ClientsGiven bool           // the user set Clients, which otherwise follows from the load

	// What fails or stops the test.

	Thresholds  []threshold.Condition // must all be true of the result
	AbortIf     []threshold.Condition // any one that comes true stops the run
	MaxAttempts int64                 // for all the policies together; zero for no limit

	// What reports say about it.

	Name        string
	Description string
	Price       *float64 // of one attempt; nil if none was given
	Command     []string // repeats the test, with variables in place of values that may be secret
}

// Rules returns what governs the calls made under one of the policies.
func (s *Scenario) Rules(policy retry.Policy) retry.Rules {
	return retry.NewRules(policy, s.Timeout, s.Deadline, s.Seed)
}

// FaultZero is the time in the run at which the faults' clock starts, which is when the first call is due.
func (s *Scenario) FaultZero() time.Duration { return s.Load.LeadIn(s.Seed) - s.Load.Warmup }

// LongestTurn is the most time that can pass from the start of one policy's run until the next policy's may start.
func (s *Scenario) LongestTurn() time.Duration {
	const margin = time.Second
	length, known := s.Load.Length()
	if !known {
		length = spec.MaxDuration
	}
	drain := min(s.Drain, cmp.Or(s.Deadline, s.Drain)) // no call outlives its deadline
	return s.Load.Warmup + length + s.Load.Think + drain + s.Settle + margin
}

// ProxyAuthorization is the value of that header on the first request, or empty if it has none.
func (s *Scenario) ProxyAuthorization() string {
	proxy, err := s.Transport.ProxyFor(s.Requests.Origins[0])
	if err != nil || proxy == nil || proxy.User == nil {
		return ""
	}
	return message.BasicAuth(proxy.User)
}
