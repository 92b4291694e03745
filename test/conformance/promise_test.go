package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/retry"
)

// A trouble is what every attempt of a call meets.
type trouble struct {
	name       string
	outcome    outcome.Outcome
	retryAfter string
	method     string // GET if empty
	key        string
	calls      int // made at once, if more than one
	// watched is how many attempts of a call are waited for, if not all.
	watched int
}

var (
	outage           = trouble{name: "503", outcome: 503, calls: 16}
	conflict         = trouble{name: "409", outcome: 409}
	refusal          = trouble{name: "400", outcome: 400}
	silence          = trouble{name: "no response", outcome: outcome.Timeout, calls: 3, watched: 3}
	brokenConnection = trouble{name: "a closed connection", outcome: outcome.Closed}
	cutBody          = trouble{name: "a cut body", outcome: outcome.Truncated}
	hint             = trouble{name: "Retry-After: 1", outcome: 503, retryAfter: "1", calls: 3, watched: 2}
	longHint         = trouble{name: "Retry-After: 90", outcome: 503, retryAfter: "90"}
	keyedWrite       = trouble{name: "a POST with a key", outcome: 503, method: "POST", key: "k"}
	bareWrite        = trouble{name: "a POST", outcome: 503, method: "POST"}
)

// longestWatched is the longest wait that a test sits through.
const longestWatched = 10 * time.Second

// promise returns the time from each response, or each attempt that gets none, to the next attempt,
// under a policy, for so many calls.
func (tr trouble) promise(policy retry.Policy, calls int) (gaps [][]time.Duration) {
	rules := retry.NewRules(policy, 0, 0, 1)
	for number := range int64(calls) {
		var own []time.Duration
		for call, client := (retry.Call{Number: number}), new(retry.Client); tr.watched == 0 || len(own) < tr.watched-1; {
			attempt := retry.Attempt{Outcome: tr.outcome, Idempotent: tr.method == "", Keyed: tr.key != ""}
			if tr.outcome == outcome.Truncated {
				attempt.Partial.Status = http.StatusOK
			}
			if tr.retryAfter != "" {
				rules.ReadHeader(&attempt, []byte("retry-after: "+tr.retryAfter+"\r\n"), time.Now)
			}
			fate, wait := rules.Decide(&call, client, &attempt, 0)
			if fate != retry.Retrying {
				break
			}
			if tr.outcome == outcome.Timeout {
				wait += rules.Timeout
			}
			own = append(own, wait)
		}
		gaps = append(gaps, own)
	}
	return gaps
}

// holdToPromise fails the test unless a real client makes the attempts that policy would, as far apart.
func holdToPromise(t *testing.T, policy retry.Policy, command []string, troubles ...trouble) {
	t.Helper()
	var running sync.WaitGroup
	for _, tr := range troubles {
		promised := tr.promise(policy, 2000)
		if len(promised[0]) > 0 && promised[0][0] > longestWatched {
			continue
		}
		running.Go(func() {
			// Timers on a shared machine are sometimes late. A real difference shows on every try.
			var difference string
			for range 5 {
				difference = tr.difference(promised, tr.watch(t, command))
				if difference == "" {
					return
				}
				t.Logf("trying %s again after: %s", tr.name, difference)
			}
			t.Errorf("on %s, %s", tr.name, difference)
		})
	}
	running.Wait()
}

const (
	// late is how much longer than promised a real wait may be.
	late = 100 * ms
	// stagger is the time between the first responses to different calls, so that a program has one to deal with at a time.
	stagger = 12 * ms
)

func (tr trouble) difference(promised, seen [][]time.Duration) string {
	for _, gaps := range seen {
		if len(gaps) != len(promised[0]) {
			return fmt.Sprintf("the library made %d attempts, and the policy makes %d", len(gaps)+1, len(promised[0])+1)
		}
	}
	for n := range promised[0] {
		want, got := column(promised, n), column(seen, n)
		least, most := want[0], want[len(want)-1]
		// Of 16 even draws, all fall in one half of their range about once in 4,000 times.
		spreads := len(got) < outage.calls || got[len(got)-1]-got[0] >= (most-least)/2
		early := 3 * ms
		if tr.outcome == outcome.Timeout { // which starts before its request arrives
			early = late
		}
		if got[0] < least-early || got[(len(got)-1)*3/4] > most+late || !spreads {
			return fmt.Sprintf("retry %d came after %v, and the policy says %v to %v", n+1, got, least, most)
		}
	}
	return ""
}

// column is the nth gap of every call, sorted.
func column(gaps [][]time.Duration, n int) (all []time.Duration) {
	for _, call := range gaps {
		all = append(all, call[n].Round(ms))
	}
	slices.Sort(all)
	return all
}

// callLog is when a server met each attempt of its one call.
type callLog struct {
	came, answered []time.Time
}

func (c *callLog) gaps() (all []time.Duration) {
	for i := 1; i < len(c.came); i++ {
		all = append(all, c.came[i].Sub(c.answered[i-1]))
	}
	return all
}

// watch runs a pasted program, with a server for each call, and returns the gaps between each call's attempts.
func (tr trouble) watch(t *testing.T, command []string) (gaps [][]time.Duration) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	starting <- struct{}{}
	started := sync.OnceFunc(func() { <-starting })
	defer started()

	var mu sync.Mutex
	logs := make([]callLog, max(1, tr.calls))
	watchedEnough := func(log callLog) bool { return tr.watched > 0 && len(log.came) >= tr.watched }
	// note logs an attempt, and returns how long to hold it before it meets the trouble.
	note := func(call int) (hold time.Duration) {
		mu.Lock()
		defer mu.Unlock()
		log := &logs[call]
		if watchedEnough(*log) {
			return 0
		}
		if len(log.came) == 0 && tr.outcome != outcome.Timeout {
			hold = time.Duration(call) * stagger
		}
		log.came, log.answered = append(log.came, time.Now()), append(log.answered, time.Now().Add(hold))
		if !slices.ContainsFunc(logs, func(other callLog) bool { return !watchedEnough(other) }) {
			stop()
		}
		return hold
	}
	args := slices.Concat(command[1:], []string{cmp.Or(tr.method, "GET"), tr.key})
	for call := range logs {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			started()
			time.Sleep(note(call))
			tr.respond(ctx, w, r)
		}))
		defer server.Close()
		args = append(args, server.URL)
	}

	cmd := exec.CommandContext(ctx, command[0], args...)
	cmd.Env = append(os.Environ(), "OPENAI_API_KEY=none", "ANTHROPIC_API_KEY=none", "STRIPE_SECRET_KEY=sk_test_none")
	cmd.WaitDelay = 100 * ms
	output, err := cmd.CombinedOutput()
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		t.Errorf("on %s, the program ended with %v, or hung:\n%s", tr.name, err, output)
	}
	mu.Lock()
	defer mu.Unlock()
	for _, log := range logs {
		if len(log.came) == 0 {
			t.Errorf("on %s, the program left out a call:\n%s", tr.name, output)
		}
		gaps = append(gaps, log.gaps())
	}
	return gaps
}

func (tr trouble) respond(watch context.Context, w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "application/json")
	switch tr.outcome {
	case outcome.Timeout:
		select {
		case <-r.Context().Done():
		case <-watch.Done():
		}
	case outcome.Closed:
		panic(http.ErrAbortHandler)
	case outcome.Truncated:
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "{") // the server closes a connection whose body falls short
	default:
		if tr.retryAfter != "" {
			w.Header().Set("Retry-After", tr.retryAfter)
		}
		w.WriteHeader(int(tr.outcome))
		_, _ = io.WriteString(w, `{"error":{"type":"api_error"}}`)
	}
}
