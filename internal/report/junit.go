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

// junitProblem has its message twice, since GitLab shows only the text.
type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

const ranToItsEnd = "the load ran to its end"

// skipped is the standing of a case that the user's own settings, or an earlier failure, put aside.
const skipped result.Standing = "skipped"

func (s *junitSuite) add(name string, standing result.Standing, message string) {
	c := junitCase{Name: s.unusedName(human.Plain(name)), Class: s.Name}
	message = human.Plain(message)
	problem := &junitProblem{Message: message, Text: message + "\n\n" + s.Output}
	switch standing {
	case result.Failed:
		c.Failure, s.Failures = problem, s.Failures+1
	case result.Unknown:
		c.Error, s.Errors = problem, s.Errors+1
	case skipped:
		c.Skipped, s.Skipped = problem, s.Skipped+1
	case result.Passed:
	}
	s.Cases, s.Tests = append(s.Cases, c), s.Tests+1
}

// unusedName numbers a name that the suite already has, since GitLab would hide the second case.
func (s *junitSuite) unusedName(name string) string {
	unused := name
	for n := 2; slices.ContainsFunc(s.Cases, func(c junitCase) bool { return c.Name == unused }); n++ {
		unused = fmt.Sprintf("%s #%d", name, n)
	}
	return unused
}

// newSuite names a suite after its scenario too, since GitLab pools the cases of all the files of a job.
func newSuite(file *result.File, label string) junitSuite {
	name := "stampede." + label
	if file.Scenario.Name != "" {
		name = "stampede." + file.Scenario.Name + "." + label
	}
	return junitSuite{Name: human.Plain(name), Seconds: "0", Output: human.Plain(setting(file))}
}

func runSuite(file *result.File, run *result.Run) junitSuite {
	suite := newSuite(file, run.Label)
	suite.Seconds = strconv.FormatFloat(run.DurationMS/1000, 'f', 3, 64)
	for _, f := range runFacts(run) {
		suite.Output += "\n" + human.Plain(f.Label+" "+f.Text)
	}
	standing := result.Passed
	switch {
	case run.Aborted:
		standing = result.Failed
	case run.NoAnswer == "" && run.Stopped == result.Capped && file.Shards.Gap() == "":
		standing = skipped
	case run.NoAnswer != "" || run.CutShort():
		standing = result.Unknown
	}
	suite.add(ranToItsEnd, standing, cmp.Or(run.NoAnswer, run.Stopped))
	suite.Cases[0].Seconds = suite.Seconds // GitLab adds up the cases' times, and ignores the suite's
	if threshold.LacksSuccess(file, run) {
		suite.add("a call succeeded", result.Failed, NoSuccess(run, ""))
	}
	for _, j := range run.Thresholds {
		suite.add(j.Threshold, j.Standing, Judgement(j, ""))
	}
	return suite
}

// writeJUnit makes a suite of each policy, and a case of each threshold.
func writeJUnit(out io.Writer, file *result.File) error {
	all := struct {
		XMLName xml.Name     `xml:"testsuites"`
		Name    string       `xml:"name,attr"`
		Suites  []junitSuite `xml:"testsuite"`
	}{Name: human.Plain(marked(file, cmp.Or(file.Scenario.Name, "stampede")))}
	for _, run := range file.Runs {
		all.Suites = append(all.Suites, runSuite(file, run))
	}
	for _, label := range file.Skipped {
		suite := newSuite(file, label)
		suite.add(ranToItsEnd, skipped, "the comparison ended before this policy could run")
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(out, xml.Header+string(text)+"\n")
	}
	return err
}
