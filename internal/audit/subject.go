package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// subject picks out the call that is failed, among those that a program makes.
type subject struct {
	finest part   // the last part of a request that is needed to tell it from the others
	path   string // empty if that differs from run to run
	index  int    // among the calls to that path, or else among all

	label  string // its method and path, for the user
	calls  int    // how many a run makes up to this one, or in all if it exits
	others bool   // the program makes other calls too
	writes bool
	exits  bool // the program exits when its calls succeed
}

// If a program does not exit, the subject is chosen from its first calls, so that each run soon reaches it.
const (
	earlyCalls = 10
	earlyTime  = 2 * time.Second
)

// chooseSubject reads a run in which every request succeeded. It takes the last call, since earlier ones tend to
// fetch a token for it, or the last to preferredPath. other is a second such run. The subject is nil if there is no
// call, or if the call was repeated although it succeeded.
func chooseSubject(healthy, other observation, preferredPath string) *subject {
	made := healthy.arrivals
	if !healthy.exited {
		made = slices.DeleteFunc(slices.Clone(made[:min(len(made), earlyCalls)]), func(a arrival) bool {
			return a.came > healthy.arrivals[0].came+earlyTime
		})
	}
	if len(made) == 0 {
		return nil
	}
	chosen := made[len(made)-1]
	for _, a := range made {
		if a.path == preferredPath {
			chosen = a
		}
	}
	for finest := range partCount {
		if count(healthy.arrivals, func(a arrival) bool { return a.call(finest) == chosen.call(finest) }) > 1 {
			continue
		}
		s := &subject{
			finest: finest,
			label:  chosen.label(),
			others: len(healthy.arrivals) > 1,
			writes: chosen.isPOSTOrPATCH(),
			exits:  healthy.exited,
		}
		// Calls that are made in parallel come in any order, so a path identifies one better than its position.
		if slices.ContainsFunc(other.arrivals, func(a arrival) bool { return a.path == chosen.path }) {
			s.path = chosen.path
		}
		seen := callLog{subject: s}
		for _, a := range made {
			seen.add(a)
		}
		s.index = slices.Index(seen.candidates, chosen.call(finest))
		s.calls = len(seen.all)
		return s
	}
	return nil
}

func count[T any](items []T, holds func(T) bool) (n int) {
	for _, item := range items {
		if holds(item) {
			n++
		}
	}
	return n
}

// callLog lists the different calls of one run, in order.
type callLog struct {
	subject         *subject
	all, candidates []string
}

// add notes a request, and reports whether it is an attempt of the subject.
func (l *callLog) add(a arrival) bool {
	call := a.call(l.subject.finest)
	if !l.full() && !slices.Contains(l.all, call) {
		l.all = append(l.all, call)
		if l.subject.path == "" || l.subject.path == a.path {
			l.candidates = append(l.candidates, call)
		}
	}
	return slices.Index(l.candidates, call) == l.subject.index
}

// full reports whether the program is so far past the subject that the watch can end.
func (l *callLog) full() bool { return len(l.all) >= l.subject.calls+attemptLimit }

// UnreadableError says that there is no report: the program never called, or its calls cannot be read as attempts.
type UnreadableError string

func (e UnreadableError) Error() string { return string(e) }

// whyNoSubject explains a healthy run in which chooseSubject found none.
func whyNoSubject(o observation, limit time.Duration) error {
	const advice = "It must send a request to $STAMPEDE_URL, or have {url} among its arguments."
	switch {
	case o.err != nil:
		return fmt.Errorf("cannot run the command: %w; give the program and each argument separately, or use sh -c", o.err)
	case len(o.arrivals) > 0:
		return Repeats.asError(limit)
	case !o.exited:
		text := fmt.Sprintf("the program sent no request within %s. %s", limit, advice)
		return UnreadableError(text + " If it is slow to start, use " + longerLimit(limit) + ".")
	case o.exitCode == 0:
		return UnreadableError("the program exited without sending a request. " + advice)
	}
	text := fmt.Sprintf("the program failed with exit code %d without sending a request. %s\n%s", o.exitCode, advice, o.output)
	return UnreadableError(strings.TrimSpace(text))
}
