// Package audit learns how a program retries, from nothing but its arrivals at
// an endpoint that fails.
package audit

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"stampede/internal/result"
)

const (
	// copies of the program show how its waits are spread.
	copies = 10
	// endless is the number of attempts at which a client is taken never to give up.
	endless = 100
	// hangPatience is how long a client gets to show that it has a timeout.
	hangPatience = 12 * time.Second
)

// statuses are tried in this order, which is also the order of preference for timing.
var statuses = []int{503, 500, 502, 504, 429, 408, 409, 501, 400, 404}

// Report is what a client was seen to do. Nil means that it was not seen either way.
type Report struct {
	Policy   string `json:"policy"` // the nearest that --retry accepts
	Attempts int    `json:"attempts"`
	// GaveUp is false if the client was still going when the watch ended, so that Attempts is the least it makes.
	GaveUp bool     `json:"gave_up"`
	Waits  []Wait   `json:"waits"`
	Jitter *bool    `json:"jitter"`
	Sync   *float64 `json:"sync"` // of a thousand copies under Policy

	Retried    []string `json:"retried"`
	NotRetried []string `json:"not_retried"`
	// RetryAfter is add, exact or ignore.
	RetryAfter     *string  `json:"retry_after"`
	RetryAfterDate *bool    `json:"retry_after_date"`
	TimeoutMS      *float64 `json:"timeout_ms"` // from a hung attempt to the next

	RetriesPOST *bool `json:"retries_post"`
	// IdempotencyKey is kept, changed or none.
	IdempotencyKey *string `json:"idempotency_key"`

	Findings   []string           `json:"findings"`
	Thresholds []result.Judgement `json:"thresholds,omitempty"`

	samples      [][]time.Duration // of each wait, in order
	earlierCalls int
	needsHint    bool // it retries a 503 only if that has Retry-After
}

// Wait is the spread of the wait before one retry.
type Wait struct {
	MinMS    float64 `json:"min_ms"`
	MedianMS float64 `json:"median_ms"`
	MaxMS    float64 `json:"max_ms"`
}

// NoCallError says that the program gave nothing to judge.
type NoCallError string

func (e NoCallError) Error() string { return string(e) }

// Run audits a command. No run of it lasts longer than limit after its first
// call, and none outlives Run. step is told what is being done.
func Run(ctx context.Context, command []string, limit time.Duration, step func(string)) (*Report, error) {
	defer adoptStrays()()
	p := &program{command: command, limit: limit, starting: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1))}
	step("checking that it calls")
	healthy := p.watchAll(ctx, probe{status: http.StatusOK, enough: 2, patience: 2 * time.Second})[0]
	if err := checkHealthy(healthy, limit); err != nil {
		return nil, err
	}
	p.after = healthy.calls - 1 // earlier calls tend to fetch a token for the last

	// Most clients retry a 503, so the copies that time it start with the rest.
	step("failing it in each way")
	timing := probe{status: http.StatusServiceUnavailable, enough: endless}
	probes := slices.Repeat([]probe{timing}, copies)
	probes = append(probes,
		probe{hang: true, enough: 2, patience: hangPatience}, probe{enough: 2},
		probe{status: 503, hinted: true, enough: 2}, probe{status: 429, hinted: true, enough: 2}, probe{status: 503, hintAsDate: true, enough: 2},
		probe{status: 503, method: http.MethodPost, enough: 2}, probe{method: http.MethodPost, enough: 2})
	for _, status := range statuses[1:] {
		probes = append(probes, probe{status: status, enough: 2})
	}
	all := p.watchAll(ctx, probes...)
	timed, hung, reset, hinted, dated, posts := all[:copies], all[copies], all[copies+1], all[copies+2:copies+4], all[copies+4], all[copies+5:copies+7]

	r := &Report{earlierCalls: p.after, Waits: []Wait{}, Retried: []string{}, NotRetried: []string{}}
	var fallback *probe
	for i, s := range slices.Concat(timed[:1], all[copies+7:], []sighting{reset}) {
		name, probe := "reset", probe{enough: endless}
		if i < len(statuses) {
			name, probe.status = strconv.Itoa(statuses[i]), statuses[i]
		}
		if r.sort(name, s); s.retried() && fallback == nil {
			fallback = &probe
		}
	}
	if fallback != nil && *fallback != timing {
		step("timing its retries")
		again := p.watchAll(ctx, append(slices.Repeat([]probe{*fallback}, copies), probe{status: fallback.status, method: http.MethodPost, enough: 2})...)
		timed, posts = again[:copies], slices.Concat(again[copies:], posts)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := r.time(timed); err != nil {
		return nil, err
	}
	r.judgeHang(hung)
	r.judgeHints(hinted, dated)
	r.judgeWrites(posts)
	r.fit()
	r.conclude()
	return r, nil
}

func checkHealthy(s sighting, limit time.Duration) error {
	const advice = "It must call $STAMPEDE_URL, or have {url} among its arguments."
	switch {
	case s.err != nil:
		return fmt.Errorf("cannot run the command: %w; give it as separate words, or with sh -c", s.err)
	case s.retried():
		return NoCallError("the program repeats its request even when that succeeds, so its retries cannot be told apart; have it make one call")
	case len(s.arrivals) > 0:
		return nil
	case !s.exited:
		return NoCallError(fmt.Sprintf("the program never called in %s. %s", limit, advice))
	case s.exitCode == 0:
		return NoCallError("the program exited and never called. " + advice)
	}
	return NoCallError(strings.TrimSpace(fmt.Sprintf("the program failed with exit code %d and never called. %s\n%s", s.exitCode, advice, s.output)))
}

func (r *Report) sort(name string, s sighting) {
	if s.retried() {
		r.Retried = append(r.Retried, name)
	} else if len(s.arrivals) > 0 {
		r.NotRetried = append(r.NotRetried, name)
	}
}
