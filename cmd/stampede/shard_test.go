package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

// runShards runs every shard at once, and returns their results and their logs.
func runShards(t *testing.T, count int, args ...string) (results, logs []string) {
	t.Helper()
	dir := t.TempDir()
	var running sync.WaitGroup
	for i := range count {
		results = append(results, filepath.Join(dir, fmt.Sprint(i, ".json")))
		logs = append(logs, filepath.Join(dir, fmt.Sprint(i, ".log")))
		own := append(slices.Clone(args), "--shard", fmt.Sprintf("%d/%d", i, count), "-o", results[i], "--log", logs[i])
		running.Go(func() {
			var out output
			if code := execute(t.Context(), own, &out, &out); code != 0 {
				t.Errorf("shard %d exited with %d\n%s", i, code, &out)
			}
		})
	}
	running.Wait()
	return results, logs
}

func TestFourShardsSendWhatOneProcessSends(t *testing.T) {
	t.Parallel()
	data := testkit.File(t, "users.csv", "user\nann\nbob\ncy\ndee\ned\n")
	for _, load := range []string{"--rate 2000 --arrivals poisson --herd 21 -n 403", "-c 6 -n 403"} {
		var sent, waits [2][]string
		for i, count := range []int{1, 4} {
			server := newTarget(t, func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "7") {
					w.WriteHeader(http.StatusServiceUnavailable)
				}
			})
			args := append(strings.Fields(load), "run", server.URL+"/{{data.user}}/{{random 1 1000}}/{{seq}}",
				"--data", data, "--retry", "full:base=5ms,retries=2", "--seed", "9", "--threshold", "success>=100%")
			results, logs := runShards(t, count, args...)
			requests, _ := server.seen()
			for _, r := range requests {
				sent[i] = append(sent[i], r.URL.Path)
			}
			var latencies []float64
			for _, line := range readLogs(t, logs...) {
				waits[i] = append(waits[i], fmt.Sprint(line.Call, line.Attempt, *cmp.Or(line.Wait, new(0.0))))
				latencies = append(latencies, line.Latency)
			}
			slices.Sort(sent[i])
			slices.Sort(waits[i])
			slices.Sort(latencies)
			if count == 1 {
				continue
			}
			// No shard failed the threshold by itself; the whole does.
			merged := filepath.Join(t.TempDir(), "merged.json")
			code := execute(t.Context(), append([]string{"report", "-o", merged}, results...), io.Discard, io.Discard)
			run := readResult(t, merged).Runs[0]
			wantCode := exitGateFailed
			if run.HasShortfall() { // a busy machine ran late, which leaves any gate inconclusive
				wantCode = exitNoAnswer
			}
			testkit.Equal(t, "exit code", code, wantCode)
			testkit.Equal(t, "calls", run.Calls.Scheduled, 403)
			testkit.Equal(t, "attempts", run.Attempts.Total, int64(len(requests)))
			percentiles := run.LatencyMS[result.Attempt]
			for p, got := range map[float64]*float64{0.5: percentiles.P50, 0.99: percentiles.P99} {
				want := latencies[int(math.Ceil(p*float64(len(latencies))))-1]
				testkit.Between(t, fmt.Sprint("quantile ", p), *got, want*0.999-0.002, want*1.001+0.002)
			}
		}
		testkit.Equal(t, load+": requests", sent[1], sent[0])
		testkit.Equal(t, load+": waits", waits[1], waits[0])
	}
}

func TestReportRefusesShardsThatDoNotBelongTogether(t *testing.T) {
	t.Parallel()
	args := []string{"run", "--fault", "delay:time=1ms", "--herd", "8"}
	own, _ := runShards(t, 2, args...)
	other := func(more ...string) string {
		results, _ := runShards(t, 2, append(slices.Clone(args), more...)...)
		return results[1]
	}
	for cause, path := range map[string]string{
		"given twice":        own[0],
		"its seed is 5":      other("--seed", "5"),
		"its load is":        other("--herd", "9"),
		"its policy is full": other("--retry", "full"),
		"its target is":      other(newTarget(t, answering(200)).URL),
		"in its time limits": other("--timeout", "9s"),
		"without --shard":    format1,
	} {
		_, stderr := stampede(t, exitUsage, "report", own[0], path)
		testkit.Contains(t, stderr, cause)
	}
	file, summary := measured(t, exitNoAnswer, "report", own[1], "--threshold", "success>50%")
	testkit.Equal(t, "partial", file.Runs[0].Partial, true)
	testkit.Contains(t, summary, "shard 0 of 2 is missing")
	_, stderr := stampede(t, exitUsage, "diff", own[0], own[1])
	testkit.Contains(t, stderr, "merge the shards first")
}

func TestWhatCannotBeSplitIsRefused(t *testing.T) {
	for flags, advice := range map[string]string{
		"--shard 0/4 --fault capacity":                 "run one stampede serve --fault capacity",
		"--shard 0/4 --retry full:budget=10%":          "use --clients 4 or more",
		"--shard 0/4 -c 3":                             "-c is shared out",
		"--shard 4/4":                                  "0/4 to 3/4",
		"--start-at 2001-01-01T00:00:00Z":              "that time passed",
		"--start-at 12:00":                             "RFC 3339",
		"--kubernetes 2":                               "add --image",
		"--image x":                                    "this is for --kubernetes",
		"--kubernetes 2 --image x --fault limit":       "cannot be split",
		"--kubernetes 2 --image x --log attempts.json": "run with --shard",
	} {
		_, stderr := stampede(t, exitUsage, append([]string{"run", testkit.ClosedAddress()}, strings.Fields(flags)...)...)
		testkit.Contains(t, stderr, advice)
	}
}

func TestNothingIsSentBeforeTheStart(t *testing.T) {
	t.Parallel()
	start := time.Now().Add(time.Second)
	server := newTarget(t, func(http.ResponseWriter, *http.Request) {
		if early := time.Until(start); early > time.Millisecond {
			t.Errorf("a call came %s early", early)
		}
	})
	runShards(t, 2, "run", server.URL, "--herd", "10", "--start-at", start.Format(time.RFC3339Nano))
	testkit.Equal(t, "calls", server.count(), 10)
}

func TestADryRunPrintsManifestsWithNoSecret(t *testing.T) {
	t.Setenv("TOKEN", "hunter2")
	stdout, stderr := stampede(t, 0, "run", "api.test/?token=hunter2", "-H", "A: {{env.TOKEN}}",
		"--kubernetes", "3", "--image", "stampede:1", "--dry-run")
	testkit.Contains(t, stdout, "kind: Job", "completionMode: Indexed", "completions: 3", "restartPolicy: Never",
		"runAsNonRoot: true", "kind: Secret", "***")
	if strings.Contains(stdout+stderr, "hunter2") || strings.Contains(stdout, "H4sI") { // how gzip starts, in base64
		t.Errorf("a secret shows:\n%s%s", stdout, stderr)
	}
}

func TestAMissingShardIsNotTakenForAStopOrBlamedOnAnAbort(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "0.json")
	stampede(t, exitGateFailed, "run", "--fault", "status", "--herd", "8", "--abort-if", "success<90%", "--shard", "0/2", "-o", path)
	summary, stderr := stampede(t, exitGateFailed, "report", path)
	testkit.Contains(t, summary, "partial: shard 1 of 2 is missing", "failed as it ended: success was 0%")
	testkit.Contains(t, stderr, "failed: success was 0%")
	testkit.Equal(t, "says that it stopped early", strings.Contains(summary, "stopped early"), false)
}
