package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"stampede/internal/config"
	"stampede/internal/diff"
	"stampede/internal/engine"
	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

// These were saved by earlier versions, and must open in every later one. Never regenerate them.
const (
	format1 = "testdata/format1.json"
	// oneSlowCall is 60 POSTs of {"limit":0} to /orders, of which one took 1.5 s, and which passed p99<200ms.
	oneSlowCall = "testdata/one-slow-call.json"
)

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
	testkit.NoError(t, json.Unmarshal([]byte(testkit.Read(t, format1)), &before))
	testkit.NoError(t, json.Unmarshal([]byte(texts[".json"]), &after))
	delete(before.(map[string]any), "format")
	delete(before.(map[string]any), "finding") // which is worded anew from the figures
	checkHolds(t, "", after, before)
	testkit.Contains(t, texts["terminal"], "seed 7", "fixed", "passed")
}

// checkHolds checks that got has all that want has. Encoded histograms may be
// compressed anew, and a percentile is one rank higher if its rank had been rounded down.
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
		if ms, isTime := want.(float64); isTime && strings.Contains(path, "latency_ms.") && strings.Contains(path, ".p9") {
			testkit.Between(t, path, got.(float64), ms, 1.25*ms)
		} else if text, _ := want.(string); !strings.HasPrefix(text, "HISTF") {
			testkit.Equal(t, path, got, want)
		}
	}
}

func TestReportRebuildsEveryFormatAndTextStaysText(t *testing.T) {
	const hostile = `=</script><img src=x onerror=alert(1)>|[a](b) ]]> &amp; ` + "\x1b[2J"
	quoted, _ := json.Marshal(hostile)
	const scenario = `{name: H, description: H, herd: 20, retry: [none, "fixed:delay=1ms"], fault: "status:share=50%",
		threshold: [success>0%, amplification>9], requests: [{name: H, url: /a}, {url: "/<b>"}]}`
	file := testkit.File(t, "s.yaml", strings.ReplaceAll(scenario, "H", string(quoted)))
	texts := saveAll(t, exitGateFailed, "compare", "-f", file)
	testkit.Equal(t, "rebuilt", saveAll(t, exitGateFailed, "report", testkit.File(t, "r.json", texts[".json"])), texts)

	for extension, text := range texts {
		isMarkup := extension != ".json" && extension != ".csv" && extension != "terminal"
		if strings.Contains(text, "\x1b") || isMarkup && strings.Contains(text, "<img") {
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
		"use a newer stampede": `{"format": 3, "runs": "of another shape"}`,
		"not a result file":    `{"name": "package"}`,
		"lacks its series":     `{"format": 1, "runs": [{}]}`,
		"do not add up":        strings.Replace(whole, `"scheduled": `, `"scheduled": 1`, 1),
		"the standing of the threshold success>90%": strings.Replace(whole, `"standing": "passed"`, `"standing": null`, 1),
		"damaged": strings.Replace(whole, `"hdr": "HISTF`, `"hdr": "HISTFxx`, 1),
	} {
		_, stderr := stampede(t, exitUsage, "report", testkit.File(t, "r.json", text))
		testkit.Contains(t, stderr, "r.json", want)
	}
}

// Each kind of field is in turn given each kind of wrong value. The file must then be refused, or shown.
func TestNoDamageToAFileCausesAPanic(t *testing.T) {
	onlyComputes(t)
	t.Parallel()
	texts := saveAll(t, 0, "run", "--simulate", "--seed", "1", "--rate", "5", "-d", "3s",
		"--retry", "fixed:delay=100ms", "--price", "1", "--threshold", "success>0%",
		"--fault", "status:at=1s,for=300ms", "-f", testkit.File(t, "s.yaml", "requests: [{url: /a}, {url: /b}]"))
	sound, err := result.Parse([]byte(texts[".json"]))
	testkit.NoError(t, err)
	var document any
	testkit.NoError(t, json.Unmarshal([]byte(texts[".json"]), &document))
	var refused, shown int
	damageEach(document, "", map[string]bool{}, func(path string) {
		data, _ := json.Marshal(document)
		defer func() {
			if failure := recover(); failure != nil {
				t.Errorf("%s: %v", path, failure)
			}
		}()
		if useResult(data, sound) == nil {
			shown++
		} else {
			refused++
		}
	})
	testkit.Between(t, "files refused, or shown", min(refused, shown), 100, 10_000)
}

// useResult does with a file all that report and diff do.
func useResult(data []byte, other *result.File) error {
	file, err := result.Parse(data)
	if err != nil {
		return err
	}
	var merger result.Merger
	_ = merger.Add(file) // fails only from the second file on
	if file, err = engine.Conclude(&merger); err != nil {
		return err
	}
	for _, write := range report.ResultFormats {
		err = errors.Join(err, write(io.Discard, file))
	}
	if d, err := diff.OfSaved([]*result.File{other, other}, []*result.File{file, file}, diff.Margins{}); err == nil {
		_ = report.Diff(io.Discard, d)
	}
	return errors.Join(err, report.Terminal(io.Discard, file))
}

// damageEach spoils one value under node at a time, calls try, and puts it back. Of like values, only the first is spoiled.
func damageEach(node any, path string, seen map[string]bool, try func(path string)) {
	visit := func(name string, value any, set func(any)) {
		name = path + "." + strings.TrimRight(name, "0123456789")
		otherHistogram := strings.Contains(name, "histograms.") && !strings.Contains(name, "histograms.call")
		if strings.Contains(name, "latency_ms.") || otherHistogram || seen[name] {
			return
		}
		seen[name] = true
		wrongs := []any{nil}
		switch value.(type) {
		case float64:
			wrongs = []any{0, -1, 200, 1e15, 1e300}
		case string:
			wrongs = append(wrongs, "x")
		case []any:
			wrongs = append(wrongs, []any{nil}, []any{})
		case map[string]any:
			wrongs = append(wrongs, map[string]any{}, map[string]any{"-99999999999999": nil})
		}
		for _, wrong := range wrongs {
			set(wrong)
			try(fmt.Sprint(name, "=", wrong))
		}
		set(value)
		damageEach(value, name, seen, try)
	}
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			visit(key, node[key], func(value any) { node[key] = value })
		}
	case []any:
		for i := range node {
			visit("", node[i], func(value any) { node[i] = value })
		}
	}
}

func FuzzResult(f *testing.F) {
	data := []byte(testkit.Read(f, oneSlowCall))
	sound, err := result.Parse(data)
	testkit.NoError(f, err)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := useResult(data, sound); err != nil && err.Error() == "" {
			t.Fatal("a file was refused with no cause")
		}
	})
}

func TestReportAppliesThresholds(t *testing.T) {
	for threshold, code := range map[string]int{
		"success>1%":       0,
		"p50<1us":          exitGateFailed,
		"event_gap.p99<1s": exitNoAnswer,
		"nobody:p99<1s":    exitUsage,
	} {
		stampede(t, code, "report", format1, "--threshold", threshold)
	}
}

func TestMetricsAreServedDuringARun(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var stderr output
	done := make(chan int)
	go func() {
		done <- execute(ctx, []string{"run", "--fault", "status", "-d", "1h", "--metrics", "0"}, io.Discard, &stderr)
	}()
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+/metrics`)
	testkit.Eventually(t, "the address", func() bool { return address.MatchString(stderr.String()) })
	testkit.Eventually(t, "metrics", func() bool {
		response, err := http.Get(address.FindString(stderr.String()))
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
	for _, name := range config.DemoNames() {
		demo, _ := config.DemoText(name)
		testkit.NoError(t, validate(demo))
	}
	testkit.ErrorContains(t, validate("requests: [{wieght: 1}]"), "wieght")
}
