package fault

import (
	"testing"
	"time"

	"stampede/internal/testkit"
)

func TestEveryKindHasAnExampleThatParses(t *testing.T) {
	seen := map[string]bool{}
	for _, kind := range Kinds {
		example, err := Parse(kind.Example)
		testkit.NoError(t, err)
		testkit.Equal(t, "the name in "+kind.Example, example.Name, kind.Name)
		testkit.Equal(t, kind.Name+" is listed twice", seen[kind.Name], false)
		seen[kind.Name] = true
	}
}

func TestAFaultSaysWhetherItNeedsOneServerAndSendsRetryAfter(t *testing.T) {
	type properties struct{ needsOneServer, sendsRetryAfter bool }
	for text, want := range map[string]properties{
		"status":                {},
		"status:Retry-After=0s": {sendsRetryAfter: true},
		"limit:concurrent=2":    {needsOneServer: true, sendsRetryAfter: true},
		"capacity":              {needsOneServer: true},
		"contention":            {needsOneServer: true},
		"stall":                 {},
	} {
		fault, err := Parse(text)
		testkit.NoError(t, err)
		testkit.Equal(t, text, properties{fault.NeedsOneServer(), fault.SendsRetryAfter()}, want)
	}
}

// A result saves only a fault's text, so the text must describe the same fault.
func TestAFaultMadeFromValuesMatchesItsText(t *testing.T) {
	const ms = time.Millisecond
	bursts := Window{At: time.Second, For: 200 * ms, Every: time.Minute, Share: 0.07}
	for text, made := range map[string]Spec{
		"status:code=503,at=1s,for=200ms,every=1m,share=7%": NewStatus(503, bursts),
		"delay:time=39.8ms": NewDelay(39800*time.Microsecond, Always),
		"limit:rate=12.0":   NewRateLimit(11.98, Always),
		"stall:for=2s":      NewStall(Window{For: 2 * time.Second, Share: 1}),

		"capacity:workers=2,service=50ms,queue=0":         NewCapacity(2, 50*ms, 0, Always),
		"capacity:workers=2,service=50ms,queue=unlimited": NewCapacity(2, 50*ms, UnlimitedQueue, Always),
	} {
		parsed, err := Parse(text)
		testkit.NoError(t, err)
		testkit.Equal(t, "text", made.String(), text)
		testkit.Equal(t, text+": window", made.Window, parsed.Window)
		testkit.Equal(t, text+": responses", responsesUnder(made), responsesUnder(parsed))
	}
}

type timedStatus struct {
	at     time.Duration
	status int
}

// responsesUnder sends 100 requests in a tenth of a second, from one second in.
func responsesUnder(fault Spec) []timedStatus {
	m := NewModel(1, []Spec{fault})
	responses := make([]timedStatus, 100)
	for i := range responses {
		r := new(Request)
		r.Notify = func() { responses[i] = timedStatus{m.now, r.Response.Status} }
		m.Arrive(time.Second+time.Duration(i)*time.Millisecond, r)
	}
	m.Advance(time.Hour)
	return responses
}

func TestEveryKindEndsARequestThatItMeets(t *testing.T) {
	for _, kind := range Kinds {
		example, err := Parse(kind.Example)
		testkit.NoError(t, err)
		example.For = time.Second
		m := NewModel(1, []Spec{example})
		var requests [20]Request
		for i := range requests {
			m.Arrive(0, &requests[i])
		}
		m.Advance(time.Hour)
		for i := range requests {
			testkit.Equal(t, kind.Name+": has a response", requests[i].Decided, kind.Name != hangKind.Name)
		}
	}
}

func TestAKindThatKeepsStateNeedsOneServer(t *testing.T) {
	for _, kind := range Kinds {
		example, err := Parse(kind.Example)
		testkit.NoError(t, err)
		first, second := NewModel(1, []Spec{example}), NewModel(1, []Spec{example})
		keepsState := first.faults[0].behavior != second.faults[0].behavior
		// A stall keeps the requests that it holds, but treats each as it would alone.
		testkit.Equal(t, kind.Name+": needs one server", kind.needsOneServer, keepsState && kind.Name != stallKind.Name)
	}
}
