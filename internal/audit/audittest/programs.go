package audittest

import (
	"crypto/rand"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/outcome"
)

// Program is a small program, and the truth about it.
type Program struct {
	Name string
	// Client is how it retries. Most of the truth is read from that.
	Client
	// Main is the program, if that is more than one call.
	Main func(Client, World)
	// InBackground has a child process do the work, while the one that was started exits at once.
	InBackground bool

	Most       int      // attempts, if that is not Client.Attempts; Unbounded for no fixed number
	RetryAfter []string // all that may truly be said of it, if it reads the header
	Policy     string   // how the nearest policy must start, if it is said to match
	Resends    string   // the use of its key, if it sends an earlier POST again unsafely
	SharesKey  bool     // every run sends its earlier POST with the same key
	Unfit      bool     // no policy has its waits, or follows its rules
	// Open lists the questions that no watch of it can settle. The rest must be answered on a quiet machine.
	Open string
}

// Unbounded is more attempts than any audit sees.
const Unbounded = math.MaxInt

// Run is the whole life of the program.
func (p Program) Run(w World) {
	if p.Main == nil {
		p.Client.Run(w)
		return
	}
	p.Main(p.Client, w)
}

const ms = time.Millisecond

var (
	usual      = []outcome.Outcome{408, 429, 500, 502, 503, 504, outcome.Reset, outcome.Timeout}
	everything = append([]outcome.Outcome{400, 404, 409, 501}, usual...)
)

func only(outcomes ...outcome.Outcome) []outcome.Outcome { return outcomes }

func from(base time.Duration, factor float64) backoff.Growth {
	return backoff.Growth{Base: base, Cap: time.Hour, Factor: factor}
}

// with returns an ordinary client, which makes three attempts and never retries a POST, after a change.
func with(change func(*Client)) Client {
	c := Client{Attempts: 3, Waits: backoff.Exponential{Growth: from(200*ms, 2)}, On: usual, Timeout: 1500 * ms}
	change(&c)
	return c
}

var ordinary = with(func(*Client) {})

func waiting(attempts int, waits backoff.Strategy) Client {
	return with(func(c *Client) {
		c.Attempts = attempts
		c.Waits = waits
	})
}

func posting(key Key, on ...outcome.Outcome) Client {
	return with(func(c *Client) {
		c.Key = key
		c.PostOn = on
	})
}

func hinted(waits backoff.Strategy, hint func(outcome.Outcome, time.Duration, time.Duration) time.Duration) Client {
	return with(func(c *Client) {
		c.Waits = waits
		c.Hint = hint
	})
}

func exactly(_ outcome.Outcome, hint, _ time.Duration) time.Duration { return hint }

func added(_ outcome.Outcome, hint, own time.Duration) time.Duration { return hint + own }

func always(wait time.Duration) func(outcome.Outcome, time.Duration, time.Duration) time.Duration {
	return func(outcome.Outcome, time.Duration, time.Duration) time.Duration { return wait }
}

// listed waits as a table says.
type listed []time.Duration

func (l listed) Wait(n int, _ time.Duration, _ float64) time.Duration { return l[n-1] }

// worker returns a program that does one job after another, for ever.
func worker(pause time.Duration, next func(n string) job) func(Client, World) {
	return func(c Client, w World) {
		for n := 1; ; n++ {
			c.call(w, next(strconv.Itoa(n)))
			w.sleep(pause)
		}
	}
}

// twoSteps returns a program that charges and then confirms, and does both again if the second fails.
func twoSteps(charge func(id string) job) func(Client, World) {
	return func(c Client, w World) {
		id := rand.Text()
		c.Before = func() {
			step := charge(id)
			step.method = http.MethodPost
			step.path = "/charge"
			w.send(step, 0)
		}
		c.call(w, job{method: http.MethodPost, path: "/confirm"})
	}
}

func sameJob(string) job { return job{} }

const (
	allOpen    = "attempts retrying timeout jitter sync retry-after unsafe"
	neverExits = "attempts retrying unsafe"
)

var (
	exact  = []string{"exact", "obey"}
	partly = []string{"partly"}
	// Programs are of every kind, the odd ones included.
	Programs = slices.Concat(backoffs, hintReaders, writers, limiters, lifestyles)
)

var backoffs = []Program{
	{Name: "no-retries", Client: with(func(c *Client) {
		c.On = nil
		c.Attempts = 1
	}), Policy: "none"},
	{Name: "at-once", Client: with(func(c *Client) {
		c.Waits = backoff.Fixed{}
		c.On = everything
	}), Policy: "fixed:"},
	{Name: "fixed", Client: waiting(4, backoff.Fixed{Delay: 300 * ms}), Policy: "fixed:"},
	{Name: "doubling", Client: waiting(5, ordinary.Waits), Policy: "exponential:"},
	{Name: "tripling", Client: waiting(5, backoff.Exponential{Growth: from(100*ms, 3)}), Policy: "exponential:"},
	{Name: "capped", Client: waiting(7, backoff.Exponential{Growth: backoff.Growth{Base: 200 * ms, Cap: 900 * ms}}),
		Policy: "exponential:"},
	{Name: "full", Client: waiting(5, backoff.Full{Growth: from(400*ms, 2)}), Policy: "full:"},
	{Name: "equal", Client: waiting(4, backoff.Equal{Growth: from(800*ms, 2)})},
	{Name: "decorrelated", Client: waiting(5, backoff.Decorrelated{Growth: backoff.Growth{Base: 200 * ms, Cap: 1500 * ms}})},
	{Name: "jittered-on-everything", Client: with(func(c *Client) {
		c.Attempts = 4
		c.Waits = backoff.Jittered{Growth: from(500*ms, 2)}
		c.On = everything
		c.PostOn = everything
	})},
	{Name: "late-starter", Policy: "urllib3:",
		Client: waiting(5, backoff.Curve{Base: 200 * ms, Factor: 2, Slack: 300 * ms, FirstAtOnce: true})},
	{Name: "table-of-waits", Client: waiting(5, listed{1200 * ms, 100 * ms, 2000 * ms, 500 * ms}), Unfit: true},
	{Name: "linear", Client: waiting(5, listed{200 * ms, 400 * ms, 600 * ms, 800 * ms}), Unfit: true},
	{Name: "faint-jitter-on-the-first-wait", Unfit: true, Open: "jitter sync",
		Client: waiting(3, backoff.Additive{Growth: from(100*ms, 10), Slack: 45 * ms}),
		Main: func(c Client, w World) {
			// Taking turns keeps chance from making the copies alike.
			c.Waits = listed{100*ms + time.Duration(w.Spend()%10)*5*ms, time.Second}
			c.Run(w)
		}},
	{Name: "only-500", Client: with(func(c *Client) { c.On = only(500) }), Policy: "exponential:"},
	{Name: "only-timeouts", Client: with(func(c *Client) { c.On = only(outcome.Timeout) }), Policy: "exponential:"},
	{Name: "no-timeout", Client: with(func(c *Client) { c.Timeout = 0 }), Open: "timeout unsafe"},
}

var hintReaders = []Program{
	{Name: "hint-exact", Client: hinted(backoff.Full{Growth: from(time.Second, 2)}, exactly), RetryAfter: exact},
	{Name: "hint-added", RetryAfter: []string{"add", "obey"},
		Client: hinted(backoff.Equal{Growth: from(time.Second, 2)}, added)},
	{Name: "hint-in-seconds-only", RetryAfter: partly, Unfit: true,
		Client: with(func(c *Client) {
			c.Hint = exactly
			c.SecondsOnly = true
		})},
	{Name: "hint-as-a-date-is-fatal", RetryAfter: exact, Client: with(func(c *Client) {
		c.Hint = exactly
		c.DateIsFatal = true
	})},
	{Name: "hint-ignored-on-a-post", RetryAfter: partly, Unfit: true, Client: with(func(c *Client) {
		c.Waits = backoff.Fixed{Delay: 1200 * ms}
		c.Hint = exactly
		c.Key = keptKey
		c.PostOn = usual
		c.SkipsHint = func(_ int, post bool) bool { return post }
	})},
	{Name: "hint-obeyed-once", RetryAfter: partly, Unfit: true, Client: with(func(c *Client) {
		c.Waits = backoff.Fixed{Delay: 1200 * ms}
		c.Hint = exactly
		c.SkipsHint = func(attempt int, _ bool) bool { return attempt > 1 }
	})},
	{Name: "any-hint-means-5s", RetryAfter: partly, Unfit: true, Client: hinted(ordinary.Waits, always(5*time.Second))},
	{Name: "any-hint-means-3s", RetryAfter: partly, Unfit: true, Client: hinted(ordinary.Waits, always(3*time.Second))},
	{Name: "hint-on-429-only", RetryAfter: partly, Unfit: true,
		Client: hinted(ordinary.Waits, func(status outcome.Outcome, hint, own time.Duration) time.Duration {
			if status == http.StatusTooManyRequests {
				return hint
			}
			return own
		})},
	{Name: "hint-capped", RetryAfter: partly, Unfit: true,
		Client: hinted(ordinary.Waits, func(_ outcome.Outcome, hint, _ time.Duration) time.Duration {
			return min(hint, 2*time.Second)
		})},
	{Name: "hint-ignored-above-a-minute", RetryAfter: exact, Unfit: true,
		Client: hinted(ordinary.Waits, func(_ outcome.Outcome, hint, own time.Duration) time.Duration {
			if hint > time.Minute {
				return own
			}
			return hint
		})},
	{Name: "hint-ends-the-call", RetryAfter: []string{"obey"}, Unfit: true,
		Client: hinted(ordinary.Waits, always(-1))},
	{Name: "own-wait-equals-the-hint", Client: waiting(2, backoff.Fixed{Delay: 3 * time.Second}), Policy: "fixed:"},
	{Name: "own-wait-above-the-hint", Client: waiting(2, backoff.Jittered{Growth: from(8*time.Second, 2)})},
	{Name: "longer-of-hint-and-own", RetryAfter: exact, Client: with(func(c *Client) {
		c.Attempts = 2
		c.Waits = backoff.Fixed{Delay: 4 * time.Second}
		c.Hint = func(_ outcome.Outcome, hint, own time.Duration) time.Duration { return max(hint, own) }
	})},
}

var writers = []Program{
	{Name: "post-with-no-key", Client: posting(noKey, usual...)},
	{Name: "post-keeps-its-key", Client: posting(keptKey, usual...), Policy: "exponential:"},
	{Name: "post-changes-its-key", Client: posting(changedKey, usual...)},
	{Name: "post-changes-its-key-on-the-second-timeout", Client: posting(lateChangedKey, outcome.Timeout), Unfit: true},
	{Name: "post-after-timeout-only", Client: posting(noKey, outcome.Timeout), Unfit: true},
	{Name: "post-after-reset-only", Client: posting(noKey, outcome.Reset), Unfit: true},
	{Name: "post-after-a-cut-body-only", Client: posting(noKey, outcome.Truncated), Unfit: true},
	{Name: "only-cut-bodies", Client: with(func(c *Client) {
		c.On = only(outcome.Truncated)
		c.PostOn = only(outcome.Truncated)
	})},
	{Name: "post-with-a-constant-key", Client: posting(constantKey, usual...), Open: "unsafe"},
	{Name: "post-from-the-background", Client: posting(noKey, usual...), InBackground: true},
	{Name: "job-repeats-a-bare-post", Client: posting(keptKey, usual...), Resends: "none", Unfit: true,
		Main: twoSteps(func(string) job { return job{} })},
	{Name: "job-repeats-a-post-with-a-new-key", Client: posting(keptKey, usual...), Resends: "changed", Unfit: true,
		Main: twoSteps(func(string) job { return job{key: rand.Text()} })},
	{Name: "job-repeats-a-post-in-another-form", Client: posting(keptKey, usual...), Open: "unsafe",
		Main: twoSteps(func(string) job { return job{body: rand.Text()} })},
	{Name: "job-repeats-a-keyed-post", Client: posting(keptKey, usual...),
		Main: twoSteps(func(id string) job { return job{key: id} })},
	{Name: "job-repeats-a-post-with-a-constant-key", Client: posting(keptKey, usual...), SharesKey: true, Open: "unsafe",
		Main: twoSteps(func(string) job { return job{key: ConstantKey} })},
	{Name: "post-after-502-only", Client: posting(noKey, 502), Unfit: true},
	{Name: "always-posts", Client: posting(keptKey, usual...),
		Main: func(c Client, w World) { c.call(w, job{method: http.MethodPost}) }},
	{Name: "hedges", Most: 2, Unfit: true,
		Client: Client{Attempts: 1, HedgeAfter: 700 * ms, Timeout: 3 * time.Second}},
	{Name: "hedges-with-a-key", Most: 2, Unfit: true,
		Client: Client{Attempts: 1, HedgeAfter: 700 * ms, Timeout: 3 * time.Second, Key: keptKey}},
	{Name: "hedges-with-no-timeout", Unfit: true, Most: Unbounded, Open: "attempts",
		Client: with(func(c *Client) {
			c.HedgeAfter = 700 * ms
			c.Timeout = 0
		})},
}

func stopping(attempts int, waits backoff.Strategy, stop func(World, int, attemptResult, time.Duration) bool) Client {
	return with(func(c *Client) {
		c.Attempts = attempts
		c.Waits = waits
		c.Stop = stop
	})
}

var limiters = []Program{
	{Name: "for-ever", Client: waiting(Unbounded, backoff.Fixed{Delay: 50 * ms}), Open: "attempts"},
	{Name: "outlasts-the-watch", Client: waiting(4, backoff.Exponential{Growth: from(4*time.Second, 2)}), Open: "attempts"},
	{Name: "waits-8-to-24s", Client: waiting(2, backoff.Jittered{Growth: from(16*time.Second, 2)}), Open: allOpen},
	{Name: "more-attempts-on-429", Unfit: true, Client: stopping(7, backoff.Fixed{Delay: 200 * ms},
		func(_ World, attempts int, a attemptResult, _ time.Duration) bool {
			return attempts >= 2 && a.outcome != http.StatusTooManyRequests
		})},
	{Name: "more-attempts-on-timeouts", Unfit: true, Client: stopping(6, backoff.Fixed{Delay: 100 * ms},
		func(_ World, attempts int, a attemptResult, _ time.Duration) bool {
			return attempts >= 2 && a.outcome != outcome.Timeout
		})},
	{Name: "more-attempts-on-hints", Unfit: true, RetryAfter: exact, Client: with(func(c *Client) {
		c.Attempts = 8
		c.Hint = exactly
		c.Stop = func(_ World, attempts int, a attemptResult, _ time.Duration) bool {
			return attempts >= 2 && a.retryAfter == ""
		}
	})},
	{Name: "for-ever-on-timeouts", Most: Unbounded, Unfit: true, Open: "attempts", Client: with(func(c *Client) {
		c.Waits = backoff.Fixed{Delay: 100 * ms}
		c.Free = func(a attemptResult) bool { return a.outcome == outcome.Timeout }
	})},
	{Name: "for-ever-on-hints", Most: Unbounded, Unfit: true, Open: "attempts", RetryAfter: exact, Client: with(func(c *Client) {
		c.Hint = exactly
		c.Free = func(a attemptResult) bool { return a.retryAfter != "" }
	})},
	{Name: "only-timeouts-that-outlast-the-watch", Most: Unbounded, Unfit: true, Open: "timeout unsafe",
		Client: with(func(c *Client) {
			c.Attempts = 10
			c.On = only(outcome.Timeout)
			c.Timeout = 15 * time.Second
		})},
	{Name: "deadline", Most: Unbounded, Open: "attempts", Client: stopping(Unbounded, backoff.Full{Growth: from(300*ms, 1)},
		func(_ World, _ int, _ attemptResult, elapsed time.Duration) bool { return elapsed > 2*time.Second })},
	{Name: "random-attempts", Most: Unbounded, Open: allOpen, Client: stopping(Unbounded, backoff.Fixed{Delay: 100 * ms},
		func(w World, _ int, _ attemptResult, _ time.Duration) bool { return w.Uniform() < 0.25 })},
	{Name: "shared-budget", Most: Unbounded, Open: allOpen, Client: stopping(3, backoff.Fixed{},
		func(w World, _ int, _ attemptResult, _ time.Duration) bool { return w.Spend() > 12 })},
}

var lifestyles = []Program{
	{Name: "slow-starter", Client: ordinary, Main: func(c Client, w World) {
		w.sleep(600 * ms)
		c.Run(w)
	}},
	{Name: "slow-to-exit", Client: ordinary, Main: func(c Client, w World) {
		c.Run(w)
		w.sleep(3 * time.Second)
	}},
	{Name: "never-exits", Client: ordinary, Open: neverExits, Main: func(c Client, w World) {
		c.Run(w)
		w.sleep(time.Hour)
	}},
	{Name: "token-first", Client: ordinary, Main: func(c Client, w World) {
		w.send(job{method: http.MethodPost, path: "/token"}, 0)
		c.call(w, job{path: "/orders/" + rand.Text()})
	}},
	{Name: "parallel-calls", Client: ordinary, Main: func(c Client, w World) {
		var calls sync.WaitGroup
		for _, path := range []string{"/a", "/b", "/c"} {
			calls.Go(func() { c.call(w, job{path: path}) })
		}
		calls.Wait()
	}},
	{Name: "batch-of-bodies", Client: ordinary, Main: func(c Client, w World) {
		for n := range 5 {
			c.call(w, job{body: strconv.Itoa(n)})
		}
	}},
	{Name: "fails-over", Client: ordinary, Most: Unbounded, Open: neverExits, Main: func(c Client, w World) {
		if !c.call(w, job{}) {
			c.call(w, job{path: "/backup"})
		}
	}},
	{Name: "worker-on-one-url", Client: ordinary, Main: worker(3*time.Second, sameJob), Open: allOpen},
	{Name: "worker-with-no-pause", Client: ordinary, Main: worker(0, sameJob), Open: allOpen},
	{Name: "worker-on-new-urls", Client: ordinary, Open: neverExits,
		Main: worker(time.Second, func(n string) job { return job{path: "/jobs/" + n} })},
	{Name: "worker-with-keys", Client: posting(keptKey, usual...), Open: neverExits,
		Main: worker(500*ms, func(string) job { return job{method: http.MethodPost} })},
	{Name: "worker-that-rests-after-success", Client: ordinary, Open: allOpen, Main: func(c Client, w World) {
		for {
			if c.call(w, job{}) {
				w.sleep(time.Hour)
			}
		}
	}},
}

// Named finds a program.
func Named(name string) (Program, bool) {
	at := slices.IndexFunc(Programs, func(p Program) bool { return p.Name == name })
	if at < 0 {
		return Program{}, false
	}
	return Programs[at], true
}
