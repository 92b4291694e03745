package main

import (
	"encoding/xml"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

// gitLabCase is what GitLab reads of a test case. It shows the text of a problem, and ignores its attributes.
type gitLabCase struct {
	Class   string  `xml:"classname,attr"`
	Name    string  `xml:"name,attr"`
	Seconds float64 `xml:"time,attr"`
	Failure string  `xml:"failure"`
	Error   string  `xml:"error"`
	Skipped string  `xml:"skipped"`
}

func gitLabCases(t *testing.T, wantCode int, command string) []gitLabCase {
	t.Helper()
	path := filepath.Join(t.TempDir(), "junit.xml")
	stampede(t, wantCode, append(strings.Fields(command), "--rate", "100", "-d", "1s", "-o", path)...)
	var file struct {
		Cases []gitLabCase `xml:"testsuite>testcase"`
	}
	testkit.NoError(t, xml.Unmarshal([]byte(testkit.Read(t, path)), &file))
	return file.Cases
}

func TestEachJUnitProblemSaysWhatWasMeasured(t *testing.T) {
	cases := gitLabCases(t, exitGateFailed, "run --simulate --fault delay:time=50ms --threshold p50<10ms")
	testkit.Between(t, "seconds", cases[0].Seconds, 1, 1.1)
	testkit.Contains(t, cases[1].Failure, "p50<10ms: measured 5", "calls: 100 in")

	cases = gitLabCases(t, exitNoAnswer, "run --simulate --fault delay:time=1ms --max-attempts 10 --threshold success>50%")
	testkit.Contains(t, cases[0].Skipped, "it reached --max-attempts")
	testkit.Contains(t, cases[1].Error, "success>50%: measured 100", "cut short")

	broken := newTarget(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	cases = gitLabCases(t, exitGateFailed, "compare --retry none --retry fixed --abort-if success<50% "+broken.URL)
	testkit.Contains(t, cases[0].Failure, "success<50%")
	last := cases[len(cases)-1]
	testkit.Contains(t, last.Class+": "+last.Skipped, "stampede.fixed: the comparison ended before")
}

func TestNoTwoJUnitCasesOfAJobShareAName(t *testing.T) {
	seen := map[string]bool{}
	for _, scenario := range []string{"orders", "search"} {
		path := testkit.File(t, "load.yaml", "name: "+scenario+"\nthresholds: [p50<1s, p50<1s]")
		command := "compare --simulate --fault delay:time=1ms --retry full --retry full:base=1s -f " + path
		for _, c := range gitLabCases(t, 0, command) {
			name := c.Class + " " + c.Name
			testkit.Equal(t, "a second "+name, seen[name], false)
			seen[name] = true
		}
	}
}
