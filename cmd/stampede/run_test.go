package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"stampede/internal/testkit"
)

func checkFitsAPipe(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if utf8.RuneCountInString(line) > 81 || strings.Contains(line, "\x1b") {
			t.Errorf("a line is too wide, or styled: %q", line)
		}
	}
}

func TestTheDemoShowsWhyFixedDelayHurts(t *testing.T) {
	t.Parallel() // it spends its time waiting
	demo := []string{
		"demo", "--herd", "120", "--retry", "fixed:delay=200ms", "--retry", "decorrelated:base=100ms,cap=600ms,retries=9",
		"--fault", "status:for=300ms", "--fault", "capacity:workers=3,service=50ms,queue=3", "--seed", "1",
	}
	// A busy machine spreads a real herd out by itself, so the lesson is judged in virtual time.
	file, summary := measured(t, 0, append(demo, "--simulate")...)
	fixed, jitter := file.Runs[0].Analysis, file.Runs[1].Analysis
	testkit.Between(t, "success of fixed", *fixed.Success, 0, *jitter.Success-0.1)
	testkit.Contains(t, summary, "Attempts per 100ms", "decorrelated did best")

	_, summary = measured(t, 0, demo...)
	testkit.Contains(t, summary, "Attempts per", "policy success attempts amplif. peak sync p50 p99 slept")
	checkFitsAPipe(t, summary)
}

func TestTheResultFileHasItsFixedFields(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.json")
	summary, plan := stampede(t, exitNoAnswer, "run", newTarget(t, answering(503)).URL,
		"--herd", "4", "--retry", "fixed:delay=1ms,retries=2", "--seed", "42", "-o", path)
	testkit.Contains(t, plan, "a herd of 4 calls, from 4 clients", "3 attempts", "at most 12", "seed 42")
	checkFitsAPipe(t, plan+summary)
	var file any
	testkit.NoError(t, json.Unmarshal([]byte(testkit.Read(t, path)), &file))
	for field, want := range map[string]any{
		"format": 2.0, "seed": 42.0, "runs.policy": "fixed:delay=1ms,retries=2", "runs.partial": false,
		"runs.calls.scheduled": 4.0, "runs.calls.failed": 4.0, "runs.calls.dropped": 0.0,
		"runs.calls.gave_up.out-of-retries": 4.0,
		"runs.calls.by_retries":             []any{0.0, 0.0, 4.0},
		"runs.attempts.total":               12.0, "runs.attempts.retries": 8.0, "runs.attempts.outcomes.503": 12.0,
		"runs.latency_ms.call.count": 4.0, "runs.latency_ms.lag.count": 12.0,
		"runs.latency_ms.first_byte.p999": nil, "runs.slept_ms": 8.0,
		"runs.seconds.first_tries": 4.0, "runs.connections.peak": 4.0,
		"runs.analysis.amplification": 3.0, "runs.analysis.sync": nil,
		"runs.analysis.verdict": nil, "runs.analysis.recovery_ms": nil,
	} {
		value := file
		for key := range strings.SplitSeq(field, ".") {
			if list, ok := value.([]any); ok {
				value = list[0]
			}
			member, present := value.(map[string]any)[key]
			if !present {
				t.Fatalf("%s is missing", field)
			}
			value = member
		}
		testkit.Equal(t, field, value, want)
	}
}

type logLine struct {
	Call, Attempt int
	Outcome, Then string
	Due           float64  `json:"due_ms"`
	Sent          float64  `json:"sent_ms"`
	Wait          *float64 `json:"wait_ms"`
	Latency       float64  `json:"latency_ms"`
}

func logged(t *testing.T, args ...string) []logLine {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.jsonl")
	stampede(t, 0, append(args, "--log", path)...)
	return readLogs(t, path)
}

func readLogs(t *testing.T, paths ...string) (lines []logLine) {
	t.Helper()
	for _, path := range paths {
		for text := range strings.Lines(testkit.Read(t, path)) {
			var line logLine
			testkit.NoError(t, json.Unmarshal([]byte(text), &line))
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(a, b logLine) int { return cmp.Or(a.Call-b.Call, a.Attempt-b.Attempt) })
	return lines
}

func TestTheSameSeedGivesTheSameWaitsAndNoRetryIsEarly(t *testing.T) {
	waits := func(seed string) (all []float64) {
		lines := logged(t, "run", "--fault", "status", "--herd", "30",
			"--retry", "decorrelated:base=2ms,retries=3", "--seed", seed)
		testkit.Equal(t, "lines", len(lines), 120)
		for i, line := range lines {
			testkit.Equal(t, "whether a wait follows", line.Wait != nil, line.Attempt < 4)
			if line.Wait != nil {
				all = append(all, *line.Wait)
				testkit.Between(t, "the next attempt", lines[i+1].Sent, line.Sent+*line.Wait-0.01, 1e9)
			}
		}
		return all
	}
	if first := waits("7"); !slices.Equal(first, waits("7")) || slices.Equal(first, waits("8")) {
		t.Error("the seed alone does not decide the waits")
	}
}

func TestRetryAfterAsSecondsOrADate(t *testing.T) {
	for hint, want := range map[string]string{
		"0": "out-of-retries", "3600": "retry-after-too-long", "soon": "deadline",
		time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat): "out-of-retries",
		time.Now().Add(time.Hour).UTC().Format(http.TimeFormat):  "retry-after-too-long",
	} {
		server := newTarget(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", hint)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		file, _ := measured(t, exitNoAnswer, "run", server.URL, "-n", "1",
			"--retry", "fixed:delay=1h,retry-after=exact", "--deadline", "1m")
		testkit.Equal(t, hint, file.Runs[0].Calls.GaveUp, map[string]int64{want: 1})
	}
}

func TestTheRequestIsSentAsCurlWould(t *testing.T) {
	server := newTarget(t, answering(200))
	address := "user:pass@" + strings.TrimPrefix(server.URL, "http://") + "/a/b?q=1"
	stampede(t, 0, "run", address, "-n", "1", "--body", "@"+testkit.File(t, "b", "a=1\r\n"),
		"-H", "Host: api.test", "-H", "X-A: 1", "-H", "X-A: 2", "-H", "Accept:")
	stampede(t, 0, "run", address, "-n", "3", "-m", "head")
	requests, bodies := server.seen()
	r := requests[0]
	user, password, _ := r.BasicAuth()
	testkit.Equal(t, "request", []string{r.Method, r.Host, r.RequestURI}, []string{"POST", "api.test", "/a/b?q=1"})
	testkit.Equal(t, "headers",
		[][]string{r.Header["X-A"], r.Header["Accept"], r.Header["Accept-Encoding"]},
		[][]string{{"1", "2"}, nil, nil})
	testkit.Equal(t, "credentials", []string{user, password}, []string{"user", "pass"})
	testkit.Equal(t, "body", bodies[0], "a=1\r\n")
	testkit.Equal(t, "a method given in lower case", requests[3].Method, "HEAD")
}

func TestWritesAreRetriedOnlyWhenThatIsSafe(t *testing.T) {
	const policy = "fixed:delay=1ms,retries=2"
	server := newTarget(t, answering(500))
	attempts := func(args ...string) (int64, string) {
		file, summary := measured(t, exitNoAnswer, append([]string{"run", "--herd", "2", "--body", "x"}, args...)...)
		return file.Runs[0].Attempts.Total, summary
	}
	held, summary := attempts(server.URL, "--retry", policy)
	testkit.Contains(t, summary, "Retries were held back for 2 calls", "--idempotency-key")
	unsafe, _ := attempts(server.URL, "--retry", policy+",unsafe=true")
	unsent, _ := attempts(testkit.ClosedAddress(), "--retry", policy)
	for range 2 {
		attempts(server.URL, "--retry", policy, "--idempotency-key", "--seed", "1")
	}
	testkit.Equal(t, "attempts", []int64{held, unsafe, unsent}, []int64{2, 6, 6})

	uses := map[string]int{}
	requests, _ := server.seen()
	for _, r := range requests[8:] {
		uses[r.Header.Get("Idempotency-Key")]++
	}
	testkit.Equal(t, "uses of each key", slices.Collect(maps.Values(uses)), []int{3, 3, 3, 3})
}

func TestBadInputIsRefusedBeforeAnythingIsSent(t *testing.T) {
	server := newTarget(t, answering(200))
	body := testkit.File(t, "body.json", "{}")
	for want, args := range map[string][]string{
		"--retry: unknown strategy":      {"run", server.URL, "--retry", "jitterd"},
		"--timeout: -1s is negative":     {"run", server.URL, "--timeout", "-1s"},
		"--duration: 5 has no unit":      {"run", server.URL, "-z", "5"},
		"use --body":                     {"run", server.URL, "-d", `{"a":1}`},
		"did you mean --rate?":           {"run", server.URL, "--rat", "5"},
		"does not exist; create it":      {"run", server.URL, "-o", filepath.Join(t.TempDir(), "no", "r.json")},
		"--log: cannot write":            {"run", server.URL, "--log", t.TempDir()},
		"the extension picks the format": {"run", server.URL, "-o", filepath.Join(t.TempDir(), "r.doc")},
		"already reads or writes":        {"run", server.URL, "--body", "@" + body, "-o", body},
		"that is not a URL":              {"run", "no such thing"},
		"the URL is empty":               {"run", "", "--fault", "status"},
		"there is no target":             {"run"},
		"use stampede compare":           {"run", server.URL, "--retry", "full", "--retry", "equal"},
		"could never retry this POST":    {"compare", server.URL, "-X", "POST"},
		"did you mean herd?":             {"demo", "hred"},
		"--fault slow":                   {"serve", "--fault", "slow"},
	} {
		_, stderr := stampede(t, exitUsage, args...)
		testkit.Contains(t, stderr, want)
	}
	testkit.Equal(t, "requests sent", server.count(), 0)
}

func TestATargetThatGivesNoValidResultExits3(t *testing.T) {
	for want, url := range map[string]string{
		"connection refused": testkit.ClosedAddress(),
		"401 or 403":         newTarget(t, answering(403)).URL,
	} {
		for _, through := range [][]string{nil, {"--fault", "status:share=10%"}} {
			args := []string{"compare", url, "--rate", "1000", "-d", "1h", "--retry", "none", "--retry", "full"}
			file, _ := measured(t, exitNoAnswer, append(args, through...)...)
			testkit.Contains(t, file.Finding, "no valid result", want)
			testkit.Equal(t, "policies tried", len(file.Runs), 1)
		}
	}
}

func TestATargetThatHangsBehindFaultsExits3(t *testing.T) {
	measured(t, exitNoAnswer, "run", newTarget(t, hanging).URL,
		"--herd", "3", "--timeout", "500ms", "--fault", "delay:time=1ms")
}

func TestGoodputIsOverTheWholeOfTheLoadsTime(t *testing.T) {
	file, _ := measured(t, 0, "run", "--fault", "delay:time=0s", "--herd", "20", "--herd-every", "1m", "-d", "40s")
	testkit.Equal(t, "goodput", *file.Runs[0].Analysis.Goodput, 0.5)
}

func TestEachPolicyMeetsFreshFaults(t *testing.T) {
	const command = "compare --herd 10 --fault limit:rate=1/h,burst=4 --settle 1ms --retry none --retry none"
	for _, url := range [][]string{nil, {newTarget(t, answering(200)).URL}} {
		file, _ := measured(t, 0, append(strings.Fields(command), url...)...)
		for _, run := range file.Runs {
			testkit.Equal(t, run.Label+": outcomes", run.Attempts.Outcomes, map[string]int64{"200": 4, "429": 6})
			testkit.Equal(t, run.Label+": arrivals", run.Server.Arrivals, 10)
		}
		testkit.Contains(t, file.Finding, ": 40.0% of calls succeeded, at 1.00 attempts a call.")
	}
}

func TestPoliciesShowsRangesAndTheWorstCase(t *testing.T) {
	list, _ := stampede(t, 0, "policies")
	one, _ := stampede(t, 0, "policies", "equal:base=1s,cap=3s,retries=3")
	testkit.Contains(t, list, "decorrelated", "retry-after")
	testkit.Contains(t, one, "1 500ms 1s 2 1s 2s 3 1.5s 3s", "4 attempts and 6s")
	checkFitsAPipe(t, list+one)
}
