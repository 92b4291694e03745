package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"stampede/internal/config"
	"stampede/internal/testkit"
)

// figureFields are the members of a run that hold measurements, and no wording.
var figureFields = []string{
	"label", "partial", "duration_ms", "load_ms", "slept_ms", "calls", "attempts", "latency_ms", "analysis", "requests",
	"fault_windows", "server", "seconds", "traffic", "retry_bins", "samples", "histograms", "intervals",
}

// A change to these files changes what a seed gives, which users may have saved as a baseline.
func TestGoldenFigures(t *testing.T) {
	t.Parallel()
	for _, demo := range config.DemoNames() {
		t.Run(demo, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "result.json")
			stampede(t, 0, "demo", demo, "--simulate", "--seed", "1", "-o", path)
			var file struct{ Runs []map[string]any }
			testkit.NoError(t, json.Unmarshal([]byte(readRounded(t, path)), &file))

			var figures strings.Builder
			for _, run := range file.Runs {
				for _, field := range figureFields {
					fmt.Fprintf(&figures, "%s: %s\n", field, valueOrDigest(t, run[field]))
				}
				figures.WriteString("\n")
			}
			testkit.Golden(t, filepath.Join("testdata/golden/figures", demo+".txt"), figures.String())
		})
	}
}

// valueOrDigest writes a value as JSON, or as a digest of that if it is too long to read.
func valueOrDigest(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	testkit.NoError(t, err)
	if len(text) > 1200 {
		return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
	}
	return string(text)
}

var longDecimal = regexp.MustCompile(`\b\d+\.\d{9,}\b`)

// readRounded drops the last digits of floats, on which processors differ.
func readRounded(t *testing.T, path string) string {
	t.Helper()
	return longDecimal.ReplaceAllStringFunc(testkit.Read(t, path), func(text string) string {
		number, _ := strconv.ParseFloat(text, 64) // the pattern matches only numbers
		return strconv.FormatFloat(number, 'g', 9, 64)
	})
}

func TestGoldenReports(t *testing.T) {
	t.Parallel()
	outage := []string{
		"--simulate", "--seed", "1", "--rate", "10", "-d", "6s", "--price", "0.01",
		"--fault", "status:code=503,at=1s,for=1s", "--fault", "delay:time=20ms,sd=5ms",
	}
	saved := func(policy string) string {
		path := filepath.Join(t.TempDir(), "result.json")
		stampede(t, 0, append([]string{"run", "--retry", policy, "-o", path}, outage...)...)
		return path
	}
	for _, c := range []struct {
		name    string
		args    []string
		code    int
		formats []string
	}{
		{"run", append([]string{"run", "--retry", "full:base=200ms", "--threshold", "p99<5s"}, outage...), 0, []string{".md"}},
		{
			"compare", append(strings.Fields("compare --retry none --retry fixed:delay=400ms --threshold success>=99%"), outage...),
			exitGateFailed, []string{".json", ".html", ".svg", ".md", ".csv", ".xml", ".hlog"},
		},
		{"diff", []string{"diff", saved("fixed:delay=400ms"), saved("none")}, exitGateFailed, []string{".json", ".md"}},
		{
			"tune", []string{"tune", "--no-confirm", "--seeds", "2", "--seed", "1", "--rate", "5", "-d", "8s",
				"--fault", "status:code=503,at=1s,for=1s", "--threshold", "success>=99%"},
			0, []string{".html"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, args := t.TempDir(), c.args
			for _, format := range c.formats {
				args = append(args, "-o", filepath.Join(dir, c.name+format))
			}
			stdout, _ := stampede(t, c.code, args...)
			golden := filepath.Join("testdata/golden/reports", c.name)
			testkit.Golden(t, golden+".txt", stdout)
			for _, format := range c.formats {
				testkit.Golden(t, golden+format, readRounded(t, filepath.Join(dir, c.name+format)))
			}
		})
	}
}
