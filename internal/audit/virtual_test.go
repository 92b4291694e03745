package audit

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"stampede/internal/audit/audittest"
	"stampede/internal/outcome"
	"stampede/internal/testkit"
	"stampede/internal/threshold"
)

// machine is where a program is audited in virtual time, with no process and no socket.
type machine struct {
	command []string // as the user would have typed it
	seed    uint64
	limit   time.Duration
	noise   time.Duration // the most that a timer is late, which one in five is
}

func (m machine) audit(t *testing.T, main func(audittest.World), thresholds ...string) (r *Report, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var runs uint64
		var spent atomic.Int64
		spend := func() int { return int(spent.Add(1)) }
		start := func(probes ...probe) func() observations {
			all := make(observations, len(probes))
			var running sync.WaitGroup
			for i, p := range probes {
				runs++
				world := m.world(runs, spend)
				running.Go(func() { all[i] = m.run(t.Context(), main, world, p) })
				time.Sleep(7 * time.Millisecond)
			}
			return func() observations {
				running.Wait()
				return all
			}
		}
		s := survey{
			command:   m.command,
			limit:     m.limit,
			start:     start,
			readNoise: func() time.Duration { return m.noise },
			progress:  func(string) {},
		}
		var seen *evidence
		seen, err = s.gather()
		if err == nil {
			r, err = seen.judge()
		}
	})
	if err != nil {
		return nil, err
	}
	for _, text := range thresholds {
		limit, err := ParseThreshold(text)
		testkit.NoError(t, err)
		r.Judge([]threshold.Limit{limit})
	}
	return r, nil
}

func (m machine) world(run uint64, spend func() int) audittest.World {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(m.seed, run))
	uniform := func() float64 {
		mu.Lock()
		defer mu.Unlock()
		return random.Float64()
	}
	late := func() time.Duration { return time.Millisecond + max(0, scale(m.noise, 5*uniform()-4)) }
	return audittest.World{URL: "http://127.0.0.1", Uniform: uniform, Late: late, Spend: spend}
}

func (m machine) run(ctx context.Context, main func(audittest.World), w audittest.World, p probe) observation {
	e := newEndpoint(p)
	ctx, kill := context.WithCancel(ctx)
	w.Context = ctx
	w.Method = p.method
	w.Transport = direct{e}
	exit := make(chan struct{})
	go func() {
		defer close(exit)
		main(w)
	}()
	exited := (&program{Options: Options{Limit: m.limit}}).watch(ctx, e, exit, func() {})
	s, _ := e.snapshot()
	kill()
	<-exit
	s.exited = exited
	return s
}

// direct hands requests to an endpoint.
type direct struct{ *endpoint }

var errBroken = errors.New("the connection broke")

func (d direct) RoundTrip(r *http.Request) (response *http.Response, err error) {
	defer func() {
		if recover() != nil || r.Context().Err() != nil {
			response, err = nil, errBroken
		}
	}()
	w := httptest.NewRecorder()
	d.ServeHTTP(w, r)
	if d.response == outcome.Reset && w.Body.Len() == 0 {
		return nil, errBroken
	}
	response = w.Result()
	if response.ContentLength > int64(w.Body.Len()) {
		response.Body = io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))
	}
	return response, nil
}
