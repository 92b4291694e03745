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
	"time"

	"stampede/internal/config"
	"stampede/internal/scenario"
	"stampede/internal/testkit"
)

type pipe struct{ net.Conn }

func (pipe) Why() string { return "its pipe broke" }

// members serves a shard at the end of each link, and returns those ends too.
func members(t *testing.T, mode config.Mode, settings ...string) (links []Link, ends []io.Closer) {
	t.Helper()
	in := config.Input{"kubernetes": {{Text: "3"}}, "image": {{Text: "x"}}}
	for i := 0; i < len(settings); i += 2 {
		in[settings[i]] = append(in[settings[i]], config.Value{Text: settings[i+1]})
	}
	s, err := config.Build(in, mode)
	testkit.NoError(t, err)
	parcel, err := s.Pack()
	testkit.NoError(t, err)
	for _, path := range s.Files {
		_ = os.Remove(path) // a member has only the parcel
	}
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	for range 3 {
		near, far := net.Pipe()
		links, ends = append(links, pipe{near}), append(ends, far)
		serving.Go(func() {
			_ = Serve(context.Background(), far, far, func(index, count int) (*scenario.Scenario, error) {
				return config.Unpack(bytes.NewReader(parcel), index, count)
			})
		})
	}
	return links, ends
}

func counting(t *testing.T, status int) (url string, calls *atomic.Int64) {
	t.Helper()
	calls = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1); r.URL.Path == "/ann" || r.URL.Path == "/" {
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
	links, _ := members(t, config.Compare, "url", url+"/{{data.user}}", "data", testkit.File(t, "users.csv", "user\nann\n"),
		"herd", "50", "retry", "none", "retry", "full", "settle", "0s", "threshold", "success>=100%")
	file, err := new(Leader).Run(t.Context(), links)
	testkit.NoError(t, err)
	testkit.Equal(t, "calls, runs and shards", []int{int(calls.Load()), len(file.Runs), len(file.Shards.Parts)}, []int{100, 2, 3})
	for _, run := range file.Runs {
		testkit.Equal(t, "succeeded", []any{run.Calls.Succeeded, string(run.Thresholds[0].Standing), len(run.ShardStarts)}, []any{int64(50), "passed", 3})
	}
}

func TestALostMemberLeavesAPartialResult(t *testing.T) {
	t.Parallel()
	url, calls := counting(t, http.StatusOK)
	links, ends := members(t, config.Run, "url", url, "rate", "30", "calls", "90")
	go func() {
		for calls.Load() == 0 {
			time.Sleep(time.Millisecond)
		}
		_ = ends[1].Close()
	}()
	file, err := new(Leader).Run(t.Context(), links)
	testkit.ErrorContains(t, err, "shard 1 was lost: its pipe broke")
	testkit.Equal(t, "what is left", []any{file.Shards.Gap(), file.Runs[0].Calls.Succeeded}, []any{"shard 1 of 3 is missing", int64(60)})
	testkit.Between(t, "calls, since the lost one stops", calls.Load(), 60, 89)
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
			p.readClock(message{Time: p.pinged.Add(legs[0] + ahead)}, p.pinged.Add(legs[0]+legs[1]))
		}
		testkit.Equal(t, "correction and doubt", []time.Duration{p.clock.correction(), p.clock.doubt}, []time.Duration{want, 2 * ms})
	}
}
