package tune

import (
	"fmt"
	"maps"
	"slices"

	"stampede/internal/message"
	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/tune/library"
)

// habitsOf returns what every policy in a search of l keeps from the current one.
func habitsOf(s *scenario.Scenario, l *library.Library) library.Habits {
	current := s.Policies[0]
	addsKey := s.AddsKey(current)
	writes, _ := s.Requests.Count(func(r *request.Request) bool { return !r.Idempotent() })
	bareWrites, _ := s.Requests.Count(func(r *request.Request) bool { return !r.Idempotent() && !r.Keyed() && !addsKey(r) })
	// If the current library adds keys by itself, any other must be told to.
	inheritsKeys := current.Keys == retry.KeyWrites && l != library.Of(current)
	return library.Habits{
		On:                current.OwnTriggers(),
		Deadline:          current.CallDeadline(s.Deadline),
		AddsKey:           current.Keys == retry.KeyAll || inheritsKeys,
		WriteMethods:      writeMethods(s.Requests),
		KeyedWrites:       writes > bareWrites,
		BareWrites:        bareWrites > 0,
		RepeatsBareWrites: current.Repeats.All,
	}
}

// writeMethods returns the methods of the requests that are not idempotent, in alphabetical order.
func writeMethods(requests *request.Set) []string {
	methods := slices.Sorted(maps.Keys(requests.Methods()))
	return slices.DeleteFunc(methods, func(method string) bool { return !message.IsWrite(method) })
}

// checkCanRetry refuses a scenario in which no policy could retry. A library that
// retries writes by itself can retry them whatever the current policy does.
func checkCanRetry(s *scenario.Scenario, l *library.Library) error {
	habits := habitsOf(s, l)
	habits.RepeatsBareWrites = habits.RepeatsBareWrites || l.RepeatsAllWrites()
	quickest := library.None.Configure(library.Settings{Strategy: retry.Full, Base: bases[0], Retries: 1}, habits).Policy
	quickest.Name = "a policy" // the error begins with this name
	if err := s.CheckCanRetry(quickest); err != nil {
		return fmt.Errorf("there is nothing to tune: %w", err)
	}
	return nil
}
