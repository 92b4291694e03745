package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestAPastedCurlCommandWithTemplatesRepeatsItselfOnRetries(t *testing.T) {
	t.Setenv("STAMPEDE_TEST_TOKEN", "t0k")
	server := newTarget(t, answering(503))
	command := testkit.File(t, "c.txt", `curl 'https://prod.test/u/{{data.name}}?r={{random 1 999999999}}' \
  -H 'authorization: Bearer {{env.STAMPEDE_TEST_TOKEN}}' -H 'x-a: recorded' \
  -X PUT --data-raw '{"id":"{{uuid}}","name":"{{data.name}}","at":{{time.ms}},"t":"{{other}}"}'`)
	data := testkit.File(t, "d.csv", "Name\n\"a/\"\"b\"\nc\n")
	stampede(t, exitNoAnswer, "run", server.URL, "--targets", command, "--data", data,
		"-H", "X-A: new", "-c", "1", "-n", "2", "--retry", "fixed:delay=5ms,retries=1") // long enough for the clock to change

	requests, bodies := server.seen()
	var body struct{ Name, T string }
	testkit.NoError(t, json.Unmarshal([]byte(bodies[0]), &body))
	testkit.Equal(t, "path", requests[0].URL.EscapedPath(), "/u/a%2F%22b")
	testkit.Equal(t, "Authorization", requests[0].Header["Authorization"], []string{"Bearer t0k"})
	testkit.Equal(t, "X-A", requests[0].Header["X-A"], []string{"new"})
	testkit.Equal(t, "data in the body", body.Name, `a/"b`)
	testkit.Equal(t, "other braces in the body", body.T, "{{other}}")
	testkit.Equal(t, "the second call's path", requests[2].URL.Path, "/u/c")
	whole := func(i int) string { return requests[i].RequestURI + bodies[i] }
	testkit.Equal(t, "retries", []string{whole(1), whole(3)}, []string{whole(0), whole(2)})
}

func TestNamedRequestsHaveWeightsChecksAndResults(t *testing.T) {
	server := newTarget(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/gone" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = fmt.Fprintf(w, `{"method": %q}`, r.Method)
	})
	file, summary := measured(t, exitGateFailed, "run", "-f", testkit.File(t, "s.yaml", `
url: `+server.URL+`/api
concurrency: 2
calls: 100
check: json:method=GET
threshold: ["browse:success>=100%", "order:success>0%"]
requests:
  - {name: browse, url: /items, weight: 7}
  - {name: order, url: /orders, weight: 2, body: x}
  - {url: /gone, check: status=404}
`))
	var got []string
	for _, r := range file.Runs[0].Requests {
		figures := fmt.Sprint(r.Calls.Scheduled, r.Calls.Succeeded, r.LatencyMS.Count, r.Attempts.FailedChecks)
		got = append(got, r.Name+" "+figures)
	}
	testkit.Equal(t, "requests", got, []string{
		"browse 70 70 70 map[]",
		"order 20 0 20 map[json:method=***:20]",
		"GET /api/gone 10 10 10 map[]",
	})
	testkit.Contains(t, summary, "passed browse:success>=100%", "failed order:success>0%: measured 0%")
	checkFitsAPipe(t, summary)
}

func TestTheNamesOfResultsAreBounded(t *testing.T) {
	var list strings.Builder
	for i := range 200 {
		fmt.Fprintf(&list, "/item/%d\n", i)
	}
	targets := testkit.File(t, "t", list.String())
	file, _ := measured(t, 0, "run", "--targets", targets, "--fault", "delay:time=0s", "-c", "2", "-n", "200")
	requests := file.Runs[0].Requests
	testkit.Equal(t, "names", len(requests), 51)
	testkit.Equal(t, "calls under the last name", requests[50].Calls.Succeeded, 150)
}

func TestRedirectsAreFollowedOnRequestAndWithoutCredentials(t *testing.T) {
	other := newTarget(t, answering(200))
	server := newTarget(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		next := map[string]string{"/a": "b?" + r.URL.RawQuery, "/b": other.URL, "/loop": r.RequestURI}
		http.Redirect(w, r, next[r.URL.Path], status)
	})
	run := func(path string, args ...string) result.Attempts {
		common := []string{"run", server.URL + path, "-n", "1", "--threshold", "success>=0%"}
		credentials := []string{"-H", "X-Api-Key: k", "-H", "Cookie: c=1", "--body", "password"}
		file, _ := measured(t, 0, slices.Concat(common, credentials, args)...)
		return file.Runs[0].Attempts
	}
	testkit.Equal(t, "without -L", run("/a?status=302").Outcomes, map[string]int64{"302": 1})
	testkit.Equal(t, "a body that would leave", run("/a?status=307", "-L").Outcomes, map[string]int64{"307": 1})
	testkit.Equal(t, "a loop", run("/loop?status=302", "-L").Redirects, 10)
	testkit.Equal(t, "requests elsewhere so far", other.count(), 0)
	testkit.Equal(t, "with -L", run("/a?status=302", "-L").Outcomes, map[string]int64{"200": 1})

	own, _ := server.seen()
	foreign, bodies := other.seen()
	testkit.Equal(t, "the key on the same origin", own[len(own)-1].Header.Get("X-Api-Key"), "k")
	testkit.Equal(t, "the method on another", foreign[0].Method, "GET")
	testkit.Equal(t, "the header on another", foreign[0].Header, http.Header{"Accept": {"*/*"}, "User-Agent": {"stampede"}})
	testkit.Equal(t, "the body on another", bodies[0], "")
}

func TestTheBundledServerStreams(t *testing.T) {
	for _, protocol := range []string{"1.1", "2"} {
		for end, want := range map[string]string{"done": "200", "error": "stream-error", "break": "truncated"} {
			file, _ := measured(t, 0, "run", "--herd", "3", "--http", protocol, "--fault", "stream:events=5,gap=2ms,end="+end)
			run := file.Runs[0]
			testkit.Equal(t, end+" at the client", run.Attempts.Outcomes, map[string]int64{want: 3})
			testkit.Equal(t, end+" at the server", run.Server.Outcomes, map[string]int64{want: 3})
			testkit.Between(t, "gaps", run.LatencyMS[result.EventGap].Count, 12, 15)
		}
	}
	file, _ := measured(t, 0, "run", "-n", "1", "--fault", "stream:events=99999,gap=1ms", "--deadline", "100ms")
	testkit.Equal(t, "an endless stream", file.Runs[0].Calls.GaveUp, map[string]int64{"deadline": 1})
}

// Both runs mostly wait for the condition to be checked, so they wait at the same time.
func TestAbortIfStopsOnlyARunThatMeetsItsCondition(t *testing.T) {
	t.Run("every call fails", func(t *testing.T) {
		t.Parallel()
		file, summary := measured(t, exitGateFailed, "run", "--fault", "status", "--rate", "100", "-d", "1h",
			"--abort-if", "success<95%")
		testkit.Equal(t, "partial", file.Runs[0].Partial, true)
		testkit.Contains(t, summary, "(--abort-if 'success<95%')")
	})
	t.Run("a few calls fail", func(t *testing.T) {
		t.Parallel()
		measured(t, 0, "run", "--fault", "status:for=100ms", "--rate", "100", "-d", "1s", "--abort-if", "success<80%")
	})
}

func TestMaxAttemptsIsNeverPassed(t *testing.T) {
	server := newTarget(t, answering(500))
	file, _ := measured(t, exitNoAnswer, "compare", server.URL, "-c", "16", "-d", "1h",
		"--retry", "fixed:delay=0s", "--retry", "none", "--settle", "0s", "--max-attempts", "101")
	testkit.Equal(t, "requests", server.count(), 100)
	testkit.Equal(t, "attempts of each run", []int64{file.Runs[0].Attempts.Total, file.Runs[1].Attempts.Total}, []int64{50, 50})
}

func TestDryRunSendsNothingAndOnceSendsOneCall(t *testing.T) {
	server := newTarget(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "try later", http.StatusServiceUnavailable)
	})
	args := []string{"run", server.URL + "/x?k=v", "--rate", "100", "-H", "X-A: 1", "--retry", "fixed:delay=1ms,retries=1"}
	plan, _ := stampede(t, 0, append(args, "--dry-run")...)
	testkit.Contains(t, plan, "at most 2,000", "/x?k=v", "X-A: 1")
	testkit.Equal(t, "requests", server.count(), 0)
	shown, _ := stampede(t, exitNoAnswer, append(args, "--once")...)
	testkit.Contains(t, shown, "attempt 1 503 Service Unavailable", "< try later")
	testkit.Contains(t, shown, "retrying in 1.00ms", "attempt 2", "giving up: out-of-retries")
	testkit.Equal(t, "requests", server.count(), 2)
}

func TestEveryRequestMeetsEveryRow(t *testing.T) {
	server := newTarget(t, answering(200))
	stampede(t, 0, "run", server.URL, "-c", "1", "-n", "8", "--data", testkit.File(t, "d.csv", "n\n1\n2\n3\n4\n"),
		"--targets", testkit.File(t, "t.txt", "/a{{data.n}}\n/b{{data.n}}\n"))
	var paths string
	requests, _ := server.seen()
	for _, r := range requests {
		paths += r.URL.Path
	}
	testkit.Equal(t, "paths", paths, "/a1/b2/a3/b4/a2/b3/a4/b1")
}

func TestAnErrorEventFailsAStreamHoweverItIsEncoded(t *testing.T) {
	for _, encoding := range []string{"gzip", "identity"} {
		server := newTarget(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.Header().Set("Content-Encoding", encoding)
			out := io.Writer(w)
			if encoding == "gzip" {
				zipper := gzip.NewWriter(w)
				defer zipper.Close()
				out = zipper
			}
			_, _ = io.WriteString(out, "data: 1\n\ndata: 2\n\nevent: error\ndata: {}\n\n")
		})
		file, _ := measured(t, exitNoAnswer, "run", server.URL, "-n", "1")
		testkit.Equal(t, encoding, file.Runs[0].Attempts.Outcomes, map[string]int64{"stream-error": 1})
	}
}

func TestLikelyMistakesAreNamed(t *testing.T) {
	url := testkit.ClosedAddress()
	scenario := testkit.File(t, "s.yaml", "threshold: success>99%")
	list := testkit.File(t, "t.txt", "GET localhost:1/a\nlocalhost:1/b")
	recording := testkit.File(t, "r.har", `{"log": {"pages": [{"title": "https://own.test/"}], "entries": [
		{"request": {"method": "GET", "url": "https://ads.test/"}},
		{"request": {"method": "GET", "url": "https://own.test/a"}}]}}`)
	for says, c := range map[string]struct {
		code int
		args []string
	}{
		"cannot compare with < or >":       {exitUsage, []string{url, "--check", "json:count>=3"}},
		"t.txt:2: this could be a header":  {exitUsage, []string{"--targets", list}},
		"is a file; give a scenario with":  {exitUsage, []string{scenario}},
		"success>99% is replaced":          {0, []string{url, "-f", scenario, "--threshold", "success>9%"}},
		"write {{env.NAME}}":               {0, []string{url, "-H", "Authorization: Bearer $TOKEN"}},
		"recording's requests to own.test": {0, []string{"--targets", recording}},
	} {
		stdout, stderr := stampede(t, c.code, append([]string{"run", "--dry-run"}, c.args...)...)
		testkit.Contains(t, stdout+stderr, says)
	}
}
