// Package audittest has small programs whose behaviour is known, and checks a report against the truth about each.
// They run as processes in test/audit, and in virtual time in the tests of package audit.
package audittest

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/outcome"
)

// World is all that one run of a program can reach.
type World struct {
	context.Context // ends when the run is killed
	URL, Method     string
	Transport       http.RoundTripper
	Uniform         func() float64
	Late            func() time.Duration // by which a timer overruns
	Spend           func() int           // counts up from 1, over all runs of the program
}

func (w World) sleep(d time.Duration) {
	select {
	case <-time.After(d + w.Late()):
	case <-w.Done():
		runtime.Goexit()
	}
}

// job is what a call sends.
type job struct{ method, path, body, key string }

// attemptResult is what an attempt gets.
type attemptResult struct {
	outcome    outcome.Outcome
	retryAfter string
}

func (w World) send(j job, timeout time.Duration) attemptResult {
	ctx, cancel := context.WithTimeout(w, cmp.Or(timeout, time.Hour))
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, cmp.Or(j.method, w.Method), w.URL+j.path, strings.NewReader(j.body))
	if j.key != "" {
		request.Header.Set("Idempotency-Key", j.key)
	}
	response, err := w.Transport.RoundTrip(request)
	switch {
	case w.Err() != nil:
		runtime.Goexit()
	case err != nil && ctx.Err() != nil:
		return attemptResult{outcome: outcome.Timeout}
	case err != nil:
		return attemptResult{outcome: outcome.Reset}
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return attemptResult{outcome: outcome.Truncated}
	}
	return attemptResult{outcome.Outcome(response.StatusCode), response.Header.Get("Retry-After")}
}

// Key is what a client does with its idempotency key.
type Key int

const (
	noKey Key = iota
	keptKey
	changedKey
	lateChangedKey // kept for the first retry only
	constantKey
)

// ConstantKey is sent by every run of the programs that have no key of their own.
const ConstantKey = "abc"

// next returns the key of an attempt, given that of the one before.
func (k Key) next(previous string, attempt int) string {
	switch {
	case k == noKey:
		return previous
	case k == constantKey:
		return ConstantKey
	case attempt == 1, k == changedKey, k == lateChangedKey && attempt > 2:
		return rand.Text()
	}
	return previous
}

// reported is the word that a report has for it.
func (k Key) reported() string {
	switch k {
	case noKey:
		return "none"
	case changedKey, lateChangedKey:
		return "changed"
	}
	return "kept"
}

// Client is a retry loop. It shares none of stampede's own rules, so that the two cannot be wrong together.
type Client struct {
	Attempts int
	Waits    backoff.Strategy
	On       []outcome.Outcome
	PostOn   []outcome.Outcome
	Timeout  time.Duration
	Key      Key // for a POST
	// Hint returns the wait after a Retry-After, or a negative one to give up. Nil ignores the header.
	Hint        func(status outcome.Outcome, hint, own time.Duration) time.Duration
	SecondsOnly bool
	DateIsFatal bool
	// SkipsHint says on which attempts the header is not read.
	SkipsHint  func(attempt int, post bool) bool
	HedgeAfter time.Duration
	// Before is run before each attempt.
	Before func()
	// Free says which retries do not count towards Attempts.
	Free func(a attemptResult) bool
	// Stop has the last word before each retry.
	Stop func(w World, attempts int, a attemptResult, elapsed time.Duration) bool
}

// Run makes one call.
func (c Client) Run(w World) { c.call(w, job{}) }

// call reports whether it succeeded.
func (c Client) call(w World, j job) bool {
	on := c.On
	post := cmp.Or(j.method, w.Method) == http.MethodPost
	if post {
		on = c.PostOn
	}
	began := time.Now()
	var own time.Duration
	counted := 0
	for attempts := 1; ; attempts++ {
		if post {
			j.key = c.Key.next(j.key, attempts)
		}
		if c.Before != nil {
			c.Before()
		}
		a := c.attempt(w, j)
		if c.Free == nil || !c.Free(a) {
			counted++
		}
		if !slices.Contains(on, a.outcome) {
			return a.outcome == http.StatusOK
		}
		if counted == c.Attempts || c.Stop != nil && c.Stop(w, attempts, a, time.Since(began)) {
			return false
		}
		own = c.Waits.Wait(attempts, own, w.Uniform())
		wait := own
		if hint, ok := c.readHint(a.retryAfter); ok && (c.SkipsHint == nil || !c.SkipsHint(attempts, post)) {
			wait = c.Hint(a.outcome, hint, own)
		}
		_, dateErr := http.ParseTime(a.retryAfter)
		if wait < 0 || c.DateIsFatal && dateErr == nil {
			return false
		}
		w.sleep(wait)
	}
}

func (c Client) readHint(text string) (time.Duration, bool) {
	if seconds, err := strconv.Atoi(text); err == nil {
		return time.Duration(seconds) * time.Second, c.Hint != nil
	}
	date, err := http.ParseTime(text)
	return time.Until(date), err == nil && c.Hint != nil && !c.SecondsOnly
}

func (c Client) attempt(w World, j job) attemptResult {
	if c.HedgeAfter == 0 {
		return w.send(j, c.Timeout)
	}
	both, cancel := context.WithCancel(w.Context)
	defer cancel()
	hedging := w
	results := make(chan attemptResult, 2)
	hedging.Context = both
	send := func() { results <- hedging.send(j, c.Timeout) }
	go send()
	for hedge := time.After(c.HedgeAfter); ; {
		select {
		case a := <-results:
			return a
		case <-hedge:
			go send()
		case <-w.Done():
			runtime.Goexit()
		}
	}
}
