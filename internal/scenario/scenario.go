// Package scenario describes a test, in typed values. It says nothing of where the output goes, or of a cluster.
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

// Scenario is the whole of a test.
type Scenario struct {
	Name, Description string

	Requests *request.Set
	Follow   bool // redirects
	// Bundled says that the target is the bundled server. If not, any Faults
	// stand in front of the real one.
	Bundled        bool
	Transport      transport.Options
	IdempotencyKey bool

	Load          schedule.Load
	InFlight      int  // the user's limit on attempts in flight; zero if none was given
	OpenEnded     bool // the user gave the load no length
	Cold          bool
	Drain, Settle time.Duration

	Policies          []retry.Policy
	Timeout, Deadline time.Duration // zero if the user gave none
	Clients           int
	OwnClients        bool // the user said how many
	Faults            []fault.Spec
	Seed              uint64

	Thresholds, AbortIf []threshold.Condition
	MaxAttempts         int64 // zero for no limit
	Once                bool

	StartAt time.Time // zero for at once
	// RoundTrip is the network's, in a simulation. It is zero for a real run.
	RoundTrip time.Duration

	Price *float64

	// Command repeats the test, with variables in place of the values that it withholds.
	Command []string

	FromTargets bool // the requests are those of a targets file
}

// Rules returns what governs the calls made under one of the policies.
func (s *Scenario) Rules(policy retry.Policy) retry.Rules {
	return retry.NewRules(policy, s.Timeout, s.Deadline, s.Seed)
}

// FaultZero is the instant of the run at which the faults' clock starts: that of the first call.
func (s *Scenario) FaultZero() time.Duration { return s.Load.LeadIn(s.Seed) - s.Load.Warmup }

// BundledURL stands for the bundled server, whose port is not known until it starts.
const BundledURL = "http://localhost"

// LongestTurn is the most time from one policy's start until the next may start.
func (s *Scenario) LongestTurn() time.Duration {
	length, known := s.Load.Length()
	if !known {
		length = spec.MaxDuration
	}
	return s.Load.Warmup + length + s.Load.Think + min(s.Drain, cmp.Or(s.Deadline, s.Drain)) + s.Settle + time.Second
}

// ProxyAuthorization is the value of that header on the first request, or empty if it has none.
func (s *Scenario) ProxyAuthorization() string {
	if proxy, _ := s.Transport.ProxyFor(s.Requests.Origins[0]); proxy != nil && proxy.User != nil {
		return message.BasicAuth(proxy.User)
	}
	return ""
}
