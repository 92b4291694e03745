// Package calltest makes plans for the tests of the state machine and of its drivers.
package calltest

import (
	"cmp"
	"testing"
	"time"

	"stampede/internal/call"
	"stampede/internal/request"
	"stampede/internal/request/template"
	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/testkit"
)

// Herd is so many calls at one instant.
func Herd(n int) schedule.Load { return schedule.Load{Herd: n, Duration: schedule.Forever} }

// Loop is a closed loop. Zero calls is no limit.
func Loop(clients int, calls int64) schedule.Load {
	return schedule.Load{Loops: clients, Calls: calls, Duration: schedule.Forever}
}

// Rate is an even open loop.
func Rate(perSecond float64, d time.Duration) schedule.Load {
	return schedule.Load{Stages: []schedule.Stage{{From: perSecond, To: perSecond, Length: d}}, Duration: d}
}

// Plan sends one request under a policy, with limits too wide to get in the way.
func Plan(t testing.TB, r request.Request, policyText string, load schedule.Load) call.Plan {
	t.Helper()
	requests, err := request.Compile([]request.Request{r}, "", "", new(template.Compiler))
	testkit.NoError(t, err)
	policy, err := retry.ParsePolicy(policyText)
	testkit.NoError(t, err)
	return call.Plan{
		Load:        load,
		Source:      request.NewSource(requests, 1, nil),
		Rules:       retry.NewRules(policy, time.Minute, 0, 0),
		Clients:     1,
		MaxInFlight: cmp.Or(load.Loops, 200),
		Drain:       time.Minute,
	}
}
