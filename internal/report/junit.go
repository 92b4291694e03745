package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/threshold"
)

// CI systems follow a test case from build to build by its name, so these must not change.
const (
	caseRanToItsEnd   = "the load ran to its end"
	caseCallSucceeded = "a call succeeded"
)

// skipped is the standing of a case that was not run because of the user's own limit, or of an earlier failure.
const skipped result.Standing = "skipped"

type junitReport struct {
	XMLName xml.Name     `xml:"testsuites"`
	Name    string       `xml:"name,attr"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Seconds  string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds string        `xml:"time,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

// junitProblem repeats its message in its text, since GitLab shows only the text.
type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes a test suite of each policy, and a test case of each threshold.
func writeJUnit(out io.Writer, file *result.File) error {
	report := junitReport{Name: human.Plain(markIfSimulated(file, cmp.Or(file.Scenario.Name, "stampede")))}
	for _, run := range file.Runs {
		report.Suites = append(report.Suites, runSuite(file, run))
	}
	for _, label := range file.Skipped {
		suite := newSuite(file, label)
		suite.add(caseRanToItsEnd, skipped, "the comparison ended before this policy could run")
		report.Suites = append(report.Suites, suite)
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, xml.Header+string(text)+"\n")
	return err
}

// newSuite puts the scenario's name in the suite's, since GitLab pools the cases from all the files of a job.
func newSuite(file *result.File, label string) junitSuite {
	name := "stampede." + label
	if file.Scenario.Name != "" {
		name = "stampede." + file.Scenario.Name + "." + label
	}
	return junitSuite{Name: human.Plain(name), Seconds: "0", Output: human.Plain(scenarioLine(file))}
}

func runSuite(file *result.File, run *result.Run) junitSuite {
	suite := newSuite(file, run.Label)
	suite.Seconds = strconv.FormatFloat(run.DurationMS/1000, 'f', 3, 64)
	for _, fact := range runFacts(run) {
		suite.Output += "\n" + human.Plain(fact.inline())
	}
	suite.add(caseRanToItsEnd, endingStanding(file, run), cmp.Or(run.NoAnswer, run.Stopped))
	suite.Cases[0].Seconds = suite.Seconds // GitLab adds up the cases' times, and ignores the suite's
	if threshold.LacksSuccess(file, run) {
		suite.add(caseCallSucceeded, result.Failed, NoSuccess(run, ""))
	}
	for _, j := range run.Thresholds {
		suite.add(j.Threshold, j.Standing, Judgement(j, ""))
	}
	return suite
}

// endingStanding judges whether the load ran to its end.
func endingStanding(file *result.File, run *result.Run) result.Standing {
	hasAllShards := !file.Shards.Incomplete()
	switch {
	case run.Aborted:
		return result.Failed
	case run.HasNoAnswer():
		return result.Unknown
	case run.StopReason == result.StopMaxAttempts && hasAllShards:
		return skipped
	case run.CutShort():
		return result.Unknown
	}
	return result.Passed
}

// add appends a case. The message is shown only if the case did not pass.
func (s *junitSuite) add(name string, standing result.Standing, message string) {
	c := junitCase{Name: s.unusedName(human.Plain(name)), Class: s.Name}
	message = human.Plain(message)
	problem := &junitProblem{Message: message, Text: message + "\n\n" + s.Output}
	switch standing {
	case result.Failed:
		c.Failure = problem
		s.Failures++
	case result.Unknown:
		c.Error = problem
		s.Errors++
	case skipped:
		c.Skipped = problem
		s.Skipped++
	}
	s.Cases = append(s.Cases, c)
	s.Tests++
}

// unusedName numbers a name that the suite already has, since GitLab would hide the second case.
func (s *junitSuite) unusedName(name string) string {
	unused := name
	for n := 2; s.hasCase(unused); n++ {
		unused = fmt.Sprintf("%s #%d", name, n)
	}
	return unused
}

func (s *junitSuite) hasCase(name string) bool {
	return slices.ContainsFunc(s.Cases, func(c junitCase) bool { return c.Name == name })
}
