package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

var briefDiff = []string{"-c", "2", "-n", "100", "--pairs", "8", "--margin", "5s"}

func diffURLs(t *testing.T, wantCode int, args ...string) string {
	t.Helper()
	stdout, stderr := stampede(t, wantCode, slices.Concat([]string{"diff"}, briefDiff, args)...)
	return stdout + stderr
}

// saveRuns makes a folder of so many results of a command, on different seeds.
func saveRuns(t *testing.T, n int, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := range n {
		path := filepath.Join(dir, fmt.Sprint(i, ".json"))
		stampede(t, 0, slices.Concat([]string{"run", "--seed", fmt.Sprint(i), "-o", path}, args)...)
	}
	return dir
}

func TestDiffOfTwoURLs(t *testing.T) {
	quick := newTarget(t, answering(200))
	broken := newTarget(t, func(w http.ResponseWriter, _ *http.Request) {
		if rand.N(3) == 0 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	summary := diffURLs(t, 0, quick.URL+"?token=a", quick.URL+"/v2?token=b")
	testkit.Contains(t, summary, "interleaved pairs", "p99 and above can fail only", "different paths", "pass:")
	testkit.Equal(t, "requests", quick.count(), 1600)
	page := filepath.Join(t.TempDir(), "d.md")
	diffURLs(t, exitGateFailed, quick.URL, broken.URL, "-o", page)
	testkit.Contains(t, testkit.Read(t, page), "regressed: the candidate is worse by more than the margin in success")
	summary = diffURLs(t, exitNoAnswer, quick.URL, testkit.ClosedAddress(), "--inconclusive", "pass")
	testkit.Contains(t, summary, "the candidate: the target never answered")
	testkit.Contains(t, diffURLs(t, exitUsage, quick.URL+"?sortKey=a", quick.URL+"?sortKey=b"), "the same query")
}

func TestAnOutageInAFewRunsIsARegression(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for name, fail := range map[string]http.HandlerFunc{"500s": answering(500), "no responses": hangUp} {
		t.Run(name, func(t *testing.T) {
			var sides []string
			var mu sync.Mutex
			side := func(name string, outage bool) string {
				var calls int
				return newTarget(t, func(w http.ResponseWriter, r *http.Request) {
					mu.Lock()
					calls++
					if calls%100 == 1 {
						sides = append(sides, name)
					}
					down := outage && calls > 300 && calls <= 500
					mu.Unlock()
					if down {
						fail(w, r)
					}
				}).URL
			}
			testkit.Contains(t, diffURLs(t, exitGateFailed, side("b", false), side("c", true)), "success 100% 75.00% -25.00pt")
			mu.Lock()
			defer mu.Unlock()
			testkit.Equal(t, "turns, none of them twice in a row", len(slices.Compact(sides)), 16)
		})
	}
}

func TestPairsCarryOnThroughALongList(t *testing.T) {
	var list strings.Builder
	for i := range 200 {
		fmt.Fprintf(&list, "/%d\n", i)
	}
	failsLate := newTarget(t, func(w http.ResponseWriter, r *http.Request) {
		if n, _ := strconv.Atoi(r.URL.Path[1:]); n >= 150 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	healthy := newTarget(t, answering(200))
	targets := testkit.File(t, "t", list.String())
	summary := diffURLs(t, exitGateFailed, healthy.URL, failsLate.URL, "--targets", targets, "--pairs", "4")
	testkit.Contains(t, summary, "success 100% 75.00%")
}

func TestSavedRunsThatWereRefusedCountAsFailures(t *testing.T) {
	url := newTarget(t, answering(200)).URL
	load := []string{"-n", "1000", "-c", "2"}
	base, candidate := saveRuns(t, 5, append(load, url)...), saveRuns(t, 3, append(load, url)...)
	for _, name := range []string{"a.json", "b.json"} {
		stampede(t, exitNoAnswer, append(load, "run", testkit.ClosedAddress(), "-o", filepath.Join(candidate, name))...)
	}
	summary, _ := stampede(t, exitGateFailed, "diff", base, candidate, "--margin", "5s")
	testkit.Contains(t, summary, "success 100% 60.00%", "The candidate was down in 2 of its 5 runs")
}

func TestAnInconclusiveDiffPassesOnlyIfAskedAndWithData(t *testing.T) {
	url := newTarget(t, answering(200)).URL
	base, candidate := saveRuns(t, 1, url, "-n", "5", "-c", "1"), saveRuns(t, 1, url, "-n", "5", "-c", "1")
	for flag, code := range map[string]int{"": exitNoAnswer, "pass": 0, "fail": exitGateFailed} {
		stampede(t, code, "diff", base, candidate, "--margin", "50pt", "--inconclusive="+flag)
	}
	broken := newTarget(t, answering(500))
	_, stderr := stampede(t, exitNoAnswer, "diff", broken.URL, broken.URL,
		"--herd", "30", "--pairs", "2", "--inconclusive", "pass")
	testkit.Contains(t, stderr, "inconclusive")
}

func saveWorkload(t *testing.T, runs int, scenario string) string {
	t.Helper()
	return saveRuns(t, runs, "--simulate", "--fault", "delay:time=20ms", "-d", "4s", "-f", testkit.File(t, "s.yaml", scenario))
}

func TestDifferentWorkloadsAreNeitherComparedNorMerged(t *testing.T) {
	onlyComputes(t)
	t.Setenv("FEW", "1")
	t.Setenv("MANY", "636")
	for _, pair := range [][2]string{
		{`body: '{"limit":0}'`, `body: '{"limit":636}'`},
		{`body: '{"limit":{{env.FEW}}}'`, `body: '{"limit":{{env.MANY}}}'`},
		{`body: '{"max_tokens":1}'`, `body: '{"max_tokens":9}'`},
		{"url: /x?sortKey=a", "url: /x?sortKey=b"},
		{"url: /x?pageToken=a", "url: /x?pageToken=b"},
		{"url: /x?key=product1234", "url: /x?key=product9999"},
		{"url: /a;jsessionid=1/x", "url: /a;jsessionid=1/y"},
		{"url: /x?new", "url: /x?old"},
		{"url: /x", "url: /y"},
		{"header: 'X-Tenant: a'", "header: 'X-Tenant: b'"},
		{"check: body~a", "check: body~b"},
		{"check: json:token", "check: json:secret"},
		{"rate: 50", "rate: 51"},
		{"requests: [{url: /a}, {url: /b}]", "requests: [{url: /a}, {url: /b, weight: 2}]"},
		{"requests: [{name: a, url: /a}, {name: b, url: /b}]", "requests: [{name: a, url: /a}, {name: b, url: /c}]"},
		{"targets: " + testkit.File(t, "t", "/a\n/b?x=1"), "targets: " + testkit.File(t, "t", "/a\n/b?x=2")},
	} {
		_, stderr := stampede(t, exitUsage, "diff", saveWorkload(t, 1, pair[0]), saveWorkload(t, 1, pair[1]))
		testkit.Contains(t, stderr, "cannot be compared")
	}
	first, _ := runShards(t, 2, "run", "--fault", "delay:time=0s", "--herd", "2", "--body", `{"limit":0}`)
	second, _ := runShards(t, 2, "run", "--fault", "delay:time=0s", "--herd", "2", "--body", `{"limit":636}`)
	_, stderr := stampede(t, exitUsage, "report", first[0], second[1])
	testkit.Contains(t, stderr, "differs from the others in its requests")
}

func TestCredentialsStayOutOfFingerprints(t *testing.T) {
	onlyComputes(t)
	const settings = `{url: "http://u:WORD@host-WORD.test/a;jsessionid=WORD/{{env.API_TOKEN}}?api_key=WORD&page={{data.page}}",
		header: ["Authorization: Bearer WORD", "Cookie: a=WORD", "X-Api-Key: WORD", "X-Other: {{env.API_TOKEN}}"],
		check: "json:token=WORD",
		body: '{"user": {"password": "WORD", "pin": "{{data.password}}"}}', `
	var prints [2]result.Fingerprints
	for i, word := range []string{"hunter22", "letmein99"} {
		t.Setenv("API_TOKEN", word)
		data := testkit.File(t, "d.csv", "page,password\n1,"+word)
		scenario := strings.ReplaceAll(settings, "WORD", word) + "data: " + data + "}"
		prints[i] = readResult(t, filepath.Join(saveWorkload(t, 1, scenario), "0.json")).Scenario.Fingerprints
	}
	testkit.Equal(t, "fingerprints", prints[1], prints[0])
	// If this changes, so does the fingerprint of every saved baseline.
	testkit.Equal(t, "the request's", prints[0].Requests[0].Hash, "1ef3f15df44cb25e6db808ea7d1ed92f")
	testkit.Equal(t, "bits that are quick to guess at", prints[0].Parts[result.PartValues], "")
}

func TestRequestsThatCameOrWentAreNamedAndTheRestCompared(t *testing.T) {
	base := saveWorkload(t, 2, `requests: [
		{name: list, url: /a, weight: 70},
		{name: read, url: /b, weight: 20},
		{name: old, url: /c, weight: 10}]`)
	candidate := saveWorkload(t, 2, `requests: [
		{name: new, url: /d, weight: 30},
		{name: renamed, url: /b, weight: 30},
		{name: list, url: /a, weight: 40}]`)
	summary, _ := stampede(t, 0, "diff", base, candidate)
	testkit.Contains(t, summary, "new in the candidate: new.", "gone from the candidate: old.", "list p50", "renamed p50")
	checkFitsAPipe(t, summary)
}

func TestABaselineOfAnEarlierVersionStillCompares(t *testing.T) {
	onlyComputes(t)
	t.Parallel() // it mostly waits, since the baseline fixes its rate
	url := newTarget(t, answering(200)).URL
	same := []string{"--body", `{"limit":0}`, "--rate", "100", "-n", "60"}
	lenient := []string{"--margin", "5s", "--inconclusive", "pass", "--pairs", "2"}
	// diff does not judge a run in which stampede ran late, so each is repeated until it is on time.
	var summary output
	passes := func(args ...string) bool {
		code := execute(t.Context(), slices.Concat([]string{"diff", oneSlowCall}, args, lenient), &summary, io.Discard)
		testkit.Equal(t, "whether it passed or could not judge", code == 0 || code == exitNoAnswer, true)
		return code == 0
	}
	testkit.Eventually(t, "a saved run that passes", func() bool { return passes(saveRuns(t, 1, append(same, url+"/orders")...)) })
	testkit.Contains(t, summary.String(), "p50", "saved by an earlier stampede")
	testkit.Eventually(t, "a URL that passes", func() bool { return passes(append(same, url+"/orders")...) })
	stampede(t, exitUsage, slices.Concat([]string{"diff", oneSlowCall, url + "/other"}, same)...)
	otherBody := []string{"--body", `{"limit":1}`}
	stampede(t, exitUsage, slices.Concat([]string{"diff", oneSlowCall, url + "/orders"}, same, otherBody)...)
}
