package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"stampede/internal/report"
	"stampede/internal/scenario"
	"stampede/internal/testkit"
)

// format1 must open in every later version. Never regenerate it.
const format1 = "testdata/format1.json"

// saveAll runs a command with an output of each kind, and returns their text by extension.
func saveAll(t *testing.T, wantCode int, args ...string) map[string]string {
	t.Helper()
	base := filepath.Join(t.TempDir(), "r")
	for extension := range report.ResultFormats {
		args = append(args, "-o", base+extension)
	}
	stdout, _ := stampede(t, wantCode, args...)
	texts := map[string]string{"terminal": stdout}
	for extension := range report.ResultFormats {
		texts[extension] = testkit.Read(t, base+extension)
	}
	return texts
}

func TestAFormat1FileOpensWhole(t *testing.T) {
	texts := saveAll(t, 0, "report", format1)
	var before, after any
	testkit.NoError(t, errors.Join(json.Unmarshal([]byte(testkit.Read(t, format1)), &before), json.Unmarshal([]byte(texts[".json"]), &after)))
	checkHolds(t, "", after, before)
	testkit.Contains(t, texts["terminal"], "seed 7", "fixed", "passed")
}

// checkHolds checks that got has all that want has. Encoded histograms may be compressed anew.
func checkHolds(t *testing.T, path string, got, want any) {
	switch want := want.(type) {
	case map[string]any:
		for key, value := range want {
			checkHolds(t, path+"."+key, got.(map[string]any)[key], value)
		}
	case []any:
		for i, value := range want {
			checkHolds(t, path, got.([]any)[i], value)
		}
	default:
		if text, _ := want.(string); !strings.HasPrefix(text, "HISTF") {
			testkit.Equal(t, path, got, want)
		}
	}
}

func TestReportRebuildsEveryFormatAndTextStaysText(t *testing.T) {
	const hostile = `=</script><img src=x onerror=alert(1)>|[a](b) ]]> &amp; ` + "\x1b[2J"
	quoted, _ := json.Marshal(hostile)
	file := testkit.File(t, "s.yaml", strings.ReplaceAll(`{name: H, description: H, herd: 20, retry: [none, "fixed:delay=1ms"], fault: "status:share=50%",
		threshold: [success>0%, amplification>9], requests: [{name: H, url: /a}, {url: "/<b>"}]}`, "H", string(quoted)))
	texts := saveAll(t, exitGateFailed, "compare", "-f", file)
	testkit.Equal(t, "rebuilt", saveAll(t, exitGateFailed, "report", testkit.File(t, "r.json", texts[".json"])), texts)

	for extension, text := range texts {
		if strings.Contains(text, "\x1b") || strings.Contains(text, "<img") && extension != ".json" && extension != ".csv" && extension != "terminal" {
			t.Errorf("%s holds the name unescaped", extension)
		}
	}
	testkit.Contains(t, texts[".md"], `\|\[a\](b)`)
	testkit.NoError(t, xml.Unmarshal([]byte(texts[".svg"]), new(struct{})))
	var junit struct {
		Suites []struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
		} `xml:"testsuite"`
	}
	testkit.NoError(t, xml.Unmarshal([]byte(texts[".xml"]), &junit))
	testkit.Equal(t, "JUnit", fmt.Sprint(junit), "{[{3 1} {3 1}]}")
	rows, err := csv.NewReader(strings.NewReader(texts[".csv"])).ReadAll()
	testkit.NoError(t, err)
	testkit.Equal(t, "CSV", []any{len(rows), rows[1][5], rows[2][2][:2]}, []any{7, "20", "'="})

	calls := map[string]int64{}
	for reader := hdr.NewHistogramLogReader(strings.NewReader(texts[".hlog"])); ; {
		interval, err := reader.NextIntervalHistogram()
		if interval == nil || err != nil {
			break
		}
		calls[interval.Tag()] += interval.TotalCount()
	}
	testkit.Equal(t, "calls in the histogram log", calls, map[string]int64{"none": 20, "fixed": 20})
}

func TestADamagedOrNewerFileGetsAClearMessage(t *testing.T) {
	whole := testkit.Read(t, format1)
	for want, text := range map[string]string{
		"cut short":            whole[:len(whole)/2],
		"use a newer stampede": `{"format": 2, "runs": "of another shape"}`,
		"not a result file":    `{"name": "package"}`,
		"lacks its series":     `{"format": 1, "runs": [{}]}`,
		"do not add up":        strings.Replace(whole, `"scheduled": `, `"scheduled": 1`, 1),
		"damaged":              strings.Replace(whole, `"hdr": "HISTF`, `"hdr": "HISTFxx`, 1),
	} {
		_, stderr := stampede(t, exitUsage, "report", testkit.File(t, "r.json", text))
		testkit.Contains(t, stderr, "r.json", want)
	}
}

func TestReportAppliesThresholds(t *testing.T) {
	for threshold, code := range map[string]int{"success>1%": 0, "p50<1us": exitGateFailed, "event_gap.p99<1s": exitNoAnswer, "nobody:p99<1s": exitUsage} {
		stampede(t, code, "report", format1, "--threshold", threshold)
	}
}

func TestDiff(t *testing.T) {
	quick, broken := newTarget(t, answering(200)), newTarget(t, func(w http.ResponseWriter, _ *http.Request) {
		if rand.N(3) == 0 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	brief := []string{"--rate", "1000", "-n", "100", "--pairs", "8", "--margin", "5s"}
	summary, _ := stampede(t, 0, append([]string{"diff", quick.URL, quick.URL + "/v2"}, brief...)...)
	testkit.Contains(t, summary, "interleaved pairs", "p99 and above are not gated", "pass:")
	testkit.Equal(t, "requests", quick.count(), 1600)
	page := filepath.Join(t.TempDir(), "d.md")
	stampede(t, exitGateFailed, append([]string{"diff", quick.URL, broken.URL, "-o", page}, brief...)...)
	testkit.Contains(t, testkit.Read(t, page), "regressed: the candidate is worse by more than the margin in success")
	_, stderr := stampede(t, exitNoAnswer, append([]string{"diff", quick.URL, testkit.ClosedAddress(), "--inconclusive", "pass"}, brief...)...)
	testkit.Contains(t, stderr, "the candidate: the target never answered")

	saved := func(args ...string) string {
		dir := t.TempDir()
		stampede(t, 0, append([]string{"run", "-n", "5", "-c", "1", "-o", filepath.Join(dir, "r.json")}, args...)...)
		return dir
	}
	base := saved(quick.URL, "-H", "Authorization: a")
	for flag, code := range map[string]int{"": exitNoAnswer, "pass": 0, "fail": exitGateFailed} {
		stampede(t, code, "diff", base, saved(quick.URL, "-H", "Authorization: b"), "--margin", "50pt", "--inconclusive="+flag)
	}
	for want, args := range map[string][]string{"the load differs": {quick.URL, "-c", "2"}, "the requests differ": {quick.URL + "/other"}} {
		_, stderr := stampede(t, exitUsage, "diff", base, saved(args...))
		testkit.Contains(t, stderr, want)
	}
}

func TestMetricsAreServedDuringARun(t *testing.T) {
	listener := testkit.Listen(t)
	_ = listener.Close()
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan int)
	go func() {
		done <- execute(ctx, []string{"run", "--fault", "status", "-d", "1h", "--metrics", listener.Addr().String()}, io.Discard, io.Discard)
	}()
	testkit.Eventually(t, "metrics", func() bool {
		response, err := http.Get("http://" + listener.Addr().String() + "/metrics")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return strings.Contains(string(text), `stampede_attempts_total{outcome="500",policy="none"}`)
	})
	stop()
	testkit.Equal(t, "exit code", <-done, exitInterrupted)
}

func TestTheSchemaIsCurrentAndFitsEveryDemo(t *testing.T) {
	text, _ := stampede(t, 0, "schema")
	if text != testkit.Read(t, "../../docs/scenario.schema.json") {
		t.Error("out of date; run: go run ./cmd/stampede schema > docs/scenario.schema.json")
	}
	var schema jsonschema.Schema
	testkit.NoError(t, json.Unmarshal([]byte(text), &schema))
	resolved, err := schema.Resolve(nil)
	testkit.NoError(t, err)
	validate := func(text string) error {
		var value any
		data, _ := yaml.YAMLToJSON([]byte(text))
		return errors.Join(json.Unmarshal(data, &value), resolved.Validate(value))
	}
	for _, name := range scenario.DemoNames() {
		demo, _ := scenario.DemoText(name)
		testkit.NoError(t, validate(demo))
	}
	testkit.ErrorContains(t, validate("requests: [{wieght: 1}]"), "wieght")
}

func TestAnInconclusivePassStillNeedsData(t *testing.T) {
	broken := newTarget(t, answering(500))
	_, stderr := stampede(t, exitNoAnswer, "diff", broken.URL, broken.URL, "--herd", "30", "--pairs", "2", "--inconclusive", "pass")
	testkit.Contains(t, stderr, "inconclusive")
	_, stderr = stampede(t, exitUsage, "diff", saveRun(t, broken.URL+"?keyword=a"), saveRun(t, broken.URL+"?author=a"))
	testkit.Contains(t, stderr, "the requests differ")
}

func saveRun(t *testing.T, url string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r.json")
	stampede(t, 0, "run", url, "-n", "1", "-o", path)
	return path
}
