package fleet

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"stampede/internal/config"
	"stampede/internal/engine"
	"stampede/internal/scenario"
	"stampede/internal/testkit"
)

type pipe struct{ net.Conn }

func (pipe) LossReason() string { return "its pipe broke" }

// members serves a shard at the end of each link, and returns those ends too.
func members(t *testing.T, mode config.Mode, settings ...string) (links []Link, ends []io.Closer) {
	t.Helper()
	in := config.Input{"kubernetes": {{Text: "3"}}, "image": {{Text: "x"}}}
	for i := 0; i < len(settings); i += 2 {
		in[settings[i]] = append(in[settings[i]], config.Value{Text: settings[i+1]})
	}
	s, err := config.Build(in, mode, nil)
	testkit.NoError(t, err)
	bundle, err := s.Pack()
	testkit.NoError(t, err)
	for _, path := range s.Files {
		_ = os.Remove(path) // a member has only the bundle
	}
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	for range 3 {
		near, far := net.Pipe()
		links = append(links, pipe{near})
		ends = append(ends, far)
		serving.Go(func() {
			_ = Serve(context.Background(), far, far, engine.Host{}, func(index, count int) (*scenario.Scenario, error) {
				return config.Unpack(bytes.NewReader(bundle), index, count, nil)
			})
		})
	}
	return links, ends
}

func counting(t *testing.T, status int) (url string, calls *atomic.Int64) {
	t.Helper()
	calls = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if r.URL.Path == "/ann" || r.URL.Path == "/" {
			w.WriteHeader(status)
			return
		}
		w.WriteHeader(http.StatusNotFound)
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func TestMembersRunEachPolicyAndTheLeaderGatesOnce(t *testing.T) {
	t.Parallel()
	url, calls := counting(t, http.StatusOK)
	users := testkit.File(t, "users.csv", "user\nann\n")
	links, _ := members(t, config.Compare, "url", url+"/{{data.user}}", "data", users,
		"herd", "50", "retry", "none", "retry", "full", "settle", "0s", "threshold", "success>=100%")
	file, err := new(Leader).Run(t.Context(), links)
	testkit.NoError(t, err)
	testkit.Equal(t, "calls", calls.Load(), 100)
	testkit.Equal(t, "runs", len(file.Runs), 2)
	testkit.Equal(t, "shards", len(file.Shards.Parts), 3)
	for _, run := range file.Runs {
		testkit.Equal(t, "succeeded", run.Calls.Succeeded, 50)
		testkit.Equal(t, "the threshold", string(run.Thresholds[0].Standing), "passed")
		testkit.Equal(t, "starts", len(run.ShardStarts), 3)
	}
}

func TestALostMemberLeavesAPartialResult(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	loadBegan := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if calls.Add(1) == 1 {
			close(loadBegan)
		}
	}))
	t.Cleanup(server.Close)
	links, ends := members(t, config.Run, "url", server.URL, "rate", "30", "calls", "90")
	go func() {
		<-loadBegan
		_ = ends[1].Close()
	}()
	file, err := new(Leader).Run(t.Context(), links)
	testkit.ErrorContains(t, err, "shard 1 was lost: its pipe broke")
	testkit.Equal(t, "what is missing", file.Shards.Gap(), "shard 1 of 3 is missing")
	testkit.Equal(t, "succeeded", file.Runs[0].Calls.Succeeded, 60)
	testkit.Between(t, "calls, since the lost one stops", calls.Load(), 60, 89)
}

func TestASilentMemberIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, _ := net.Pipe()
		began := time.Now()
		_, err := new(Leader).Run(t.Context(), []Link{pipe{near}})
		testkit.ErrorContains(t, err, "shard 0 was lost")
		testkit.Between(t, "the wait", time.Since(began), silenceLimit, silenceLimit+heartbeatEvery)
	})
}

func TestAMemberGivesUpOnALeaderThatNeverSpeaks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer near.Close()
		began := time.Now()
		testkit.Equal(t, "the error", Serve(t.Context(), far, far, engine.Host{}, nil), errLeaderGone)
		testkit.Equal(t, "the wait", time.Since(began), StartTimeout)
	})
}

func TestAMemberOfAnotherVersionSaysSoAndRunsNothing(t *testing.T) {
	near, far := net.Pipe()
	served := make(chan error)
	go func() { served <- Serve(t.Context(), far, far, engine.Host{}, nil) }()
	(&messageWriter{out: near}).send(message{Kind: hello, Protocol: protocol + 1})
	var last message
	receive(near, func(m message) {
		last = m
		_ = near.Close()
	})
	testkit.Equal(t, "the message", last.Kind, finished)
	testkit.Contains(t, last.Error, "use an image of the same version")
	testkit.ErrorContains(t, <-served, last.Error)
}

func TestNoLoadIsSentUnlessAllAreThere(t *testing.T) {
	t.Parallel()
	url, calls := counting(t, http.StatusOK)
	links, ends := members(t, config.Run, "url", url)
	_ = ends[2].Close()
	file, err := new(Leader).Run(t.Context(), links)
	testkit.ErrorContains(t, err, "shard 2 was lost")
	testkit.Equal(t, "result and calls", []any{file == nil, calls.Load()}, []any{true, int64(0)})
}

func TestAnAbortStopsTheWholeFleet(t *testing.T) {
	t.Parallel()
	url, _ := counting(t, http.StatusInternalServerError)
	links, _ := members(t, config.Run, "url", url, "duration", "5m", "abort-if", "success<90%")
	file, err := new(Leader).Run(t.Context(), links)
	testkit.NoError(t, err)
	testkit.Equal(t, "aborted", file.Runs[0].Aborted, true)
}

func TestAClockIsReadFromItsQuickestRoundTrip(t *testing.T) {
	const ms = time.Millisecond
	for ahead, want := range map[time.Duration]time.Duration{-3 * time.Second: -3*time.Second + ms, 0: 0} {
		var p peer
		for _, legs := range [][2]time.Duration{{90 * ms, 2 * ms}, {3 * ms, ms}, {2 * ms, 50 * ms}} {
			p.pinged = time.Unix(100, 0)
			p.sampleClock(message{Time: p.pinged.Add(legs[0] + ahead)}, p.pinged.Add(legs[0]+legs[1]))
		}
		testkit.Equal(t, "correction", p.clock.correction(), want)
		testkit.Equal(t, "uncertainty", p.clock.uncertainty, 2*ms)
	}
}
