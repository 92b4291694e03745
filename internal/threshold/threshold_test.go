package threshold

import (
	"testing"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/testkit"
)

// made records n calls over two seconds. Each is described by shape.
func made(n int, shape func(i int, e *record.Event)) *result.Run {
	recorder := record.NewRecorder([]string{"a"}, nil)
	for i := range n {
		due := 2 * time.Second * time.Duration(i) / time.Duration(n)
		e := record.Event{Call: int64(i), Attempt: 1, Outcome: 200, Fate: retry.Succeeded}
		e.CallDue, e.Due, e.Began, e.Sent = due, due, due, due
		e.Done = due + 10*time.Millisecond
		shape(i, &e)
		recorder.Record([]record.Event{e})
	}
	run := recorder.Run(int64(n))
	run.LoadMS = 2000
	analysis.Analyze(run, nil)
	return run
}

func first(n int, fate retry.Fate) func(int, *record.Event) {
	return func(i int, e *record.Event) {
		if i < n {
			e.Outcome, e.Fate = 500, fate
		}
	}
}

func TestThresholds(t *testing.T) {
	good := made(1000, first(1, retry.OutOfRetries))
	late := func(by time.Duration) *result.Run {
		return made(100, func(_ int, e *record.Event) { e.Began, e.Done = e.Began+by, e.Done+by })
	}
	interrupted := made(10, first(0, 0))
	interrupted.Partial = true
	interrupted.StopReason = result.StopInterrupted
	for _, c := range []struct {
		run  *result.Run
		want result.Standing
		all  []string
	}{
		{good, result.Passed, []string{"p99<250ms", "p999 <= 10ms", "a:p99.9<1s", "attempt.max<11ms", "mean>9ms"}},
		{good, result.Passed, []string{"success>=99.9%", "amplification<1.2", "sync<0.3", "rate>=500", "goodput>400/s"}},
		{good, result.Passed, []string{"success=99.9%", "success==99.9%", "success!=99%"}},
		{good, result.Failed, []string{"p50<10ms", "success>99.9%", "a:success=1", "rate>501"}},
		{good, result.Unknown, []string{"first_byte.p99<1s", "recovery<10s", "verdict!=metastable"}},
		{made(0, nil), result.Unknown, []string{"p99<1s", "success>=0%", "amplification<9", "sync<1"}},
		{made(100, first(60, retry.OutOfRetries)), result.Unknown, []string{"p99<1s"}},
		{made(100, first(5, retry.Cancelled)), result.Failed, []string{"p99<1s", "success>95%"}},
		{made(100, first(5, retry.Cancelled)), result.Passed, []string{"p90<1s"}},
		{late(50 * time.Millisecond), result.Unknown, []string{"p99<20ms"}},
		{late(time.Second), result.Unknown, []string{"success>50%", "p99<1ms"}},
		{interrupted, result.Unknown, []string{"success>50%"}},
	} {
		for _, text := range c.all {
			condition, err := Parse(text)
			testkit.NoError(t, err)
			testkit.Equal(t, text, Judge(c.run, []Condition{condition})[0].Standing, c.want)
		}
	}
}

func TestBadConditionsNameTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"p99":               "in quotes",
		"p99<250":           "no unit",
		"succezz>99%":       "did you mean success?",
		"success>99":        "write 99%",
		"verdict<recovered": "verdict=recovered",
		"a:sync<1":          "a named request has only",
		"lag.success>1%":    "only percentiles",
	} {
		_, err := Parse(text)
		testkit.ErrorContains(t, err, want)
	}
}

func mustParse(t *testing.T, text string) Condition {
	t.Helper()
	c, err := Parse(text)
	testkit.NoError(t, err)
	return c
}

func TestAReasonThatIsNotKnownLetsNothingPass(t *testing.T) {
	for name, spoil := range map[string]func(*result.Run){
		"stop":      func(run *result.Run) { run.Partial, run.StopReason = true, "from-the-future" },
		"no answer": func(run *result.Run) { run.NoAnswerReason = "from-the-future" },
		"shortfall": func(run *result.Run) { run.ShortfallReason = "from-the-future" },
	} {
		run := made(10, first(0, 0))
		spoil(run)
		testkit.Equal(t, name, Judge(run, []Condition{mustParse(t, "success>50%")})[0].Standing, result.Unknown)
	}
}

func TestALaterConditionReplacesOneOnTheSameFigure(t *testing.T) {
	for _, c := range []struct {
		earlier, later string
		replaces       bool
	}{
		{"p99<1s", "p99<=2s", true},
		{"p99.9<1s", " p999<2s", true},
		{"rate>10", "rate<5", true},
		{"rate>10", "rate<20", false},
		{"rate<20", "rate>=10", false},
		{"p99<1s", "p90<1s", false},
		{"p99<1s", "a:p99<1s", false},
		{"p99<1s", "attempt.p99<1s", false},
		{"p99<", "p99<1s", false},
	} {
		testkit.Equal(t, c.earlier+" then "+c.later, Replaces(c.later, c.earlier), c.replaces)
	}
}

func TestASavedThresholdOnSuccessExcusesARunWithNone(t *testing.T) {
	run := made(10, first(10, retry.OutOfRetries))
	for text, lacks := range map[string]bool{"success>=0%": false, "amplification<2": true} {
		file := &result.File{Scenario: result.Scenario{Thresholds: []string{text}}, Runs: []*result.Run{run}}
		testkit.NoError(t, Apply(file))
		testkit.Equal(t, text, LacksSuccess(file, run), lacks)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a:attempt.p99.9<=250ms")
	f.Add("verdict!=metastable")
	run := made(10, first(1, retry.Dropped))
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := Parse(text); err == nil && Judge(run, []Condition{c})[0].Standing == "" {
			t.Fatal("a threshold has no standing")
		}
	})
}
