package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"stampede/internal/gate"
	"stampede/internal/human"
	"stampede/internal/result"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Seconds  string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
}

// skipped is the standing of a case that the user's own settings put aside.
const skipped result.Standing = "skipped"

func (s *junitSuite) add(name string, standing result.Standing, message string) {
	c, problem := junitCase{Name: human.Plain(name), Class: s.Name}, &junitProblem{human.Plain(message)}
	switch standing {
	case result.Failed:
		c.Failure, s.Failures = problem, s.Failures+1
	case result.Unknown:
		c.Error, s.Errors = problem, s.Errors+1
	case skipped:
		c.Skipped = problem
	case result.Passed:
	}
	s.Cases, s.Tests = append(s.Cases, c), s.Tests+1
}

// writeJUnit makes a suite of each run, and a case of each threshold.
func writeJUnit(out io.Writer, file *result.File) error {
	all := struct {
		XMLName xml.Name     `xml:"testsuites"`
		Name    string       `xml:"name,attr"`
		Suites  []junitSuite `xml:"testsuite"`
	}{Name: human.Plain(marked(file, cmp.Or(file.Scenario.Name, "stampede")))}
	for _, run := range file.Runs {
		suite := junitSuite{Name: human.Plain("stampede." + run.Label), Seconds: strconv.FormatFloat(run.DurationMS/1000, 'f', 3, 64)}
		standing := result.Passed
		switch {
		case run.Aborted:
			standing = result.Failed
		case run.NoAnswer == "" && run.Stopped == result.Capped && file.Shards.Gap() == "":
			standing = skipped
		case run.NoAnswer != "" || run.CutShort():
			standing = result.Unknown
		}
		suite.add("the load ran to its end", standing, cmp.Or(run.NoAnswer, run.Stopped))
		if gate.LacksSuccess(file, run) {
			suite.add("a call succeeded", result.Failed, NoSuccess(run, ""))
		}
		for _, j := range run.Thresholds {
			suite.add(j.Threshold, j.Standing, Judgement(j, ""))
		}
		lines := []string{human.Plain(setting(file))}
		for _, f := range runFacts(run) {
			lines = append(lines, human.Plain(f.Label+" "+f.Text))
		}
		suite.Output = strings.Join(lines, "\n")
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(out, xml.Header+string(text)+"\n")
	}
	return err
}
