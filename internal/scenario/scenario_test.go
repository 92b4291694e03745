package scenario

import (
	"fmt"
	"maps"
	"net/http"
	"testing"
	"time"

	"stampede/internal/request"
	"stampede/internal/request/template"
	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/testkit"
)

// sending returns a scenario that sends the requests ten times a second for a minute.
func sending(t *testing.T, requests ...request.Request) *Scenario {
	t.Helper()
	set, err := request.Compile(requests, "", "", new(template.Compiler))
	testkit.NoError(t, err)
	return &Scenario{Requests: set, Load: steadyLoad(10), Clients: 1}
}

func steadyLoad(rate float64) schedule.Load {
	return schedule.Load{
		Stages:   []schedule.Stage{{From: rate, To: rate, Length: time.Minute}},
		Duration: time.Minute,
	}
}

func getOf(url string) request.Request { return request.Request{Method: http.MethodGet, URL: url} }

func policyOf(t *testing.T, text string) retry.Policy {
	t.Helper()
	policy, err := retry.ParsePolicy(text)
	testkit.NoError(t, err)
	return policy
}

func TestDescribeNamesWhereRequestsReallyGo(t *testing.T) {
	two := []request.Request{getOf(BundledURL + "/a"), getOf(BundledURL + "/b")}
	for _, c := range []struct {
		requests  []request.Request
		bundled   bool
		roundTrip time.Duration
		want      string
	}{
		{[]request.Request{getOf("http://ann:secret@api.test/a")}, false, 0, "GET http://***@api.test/a"},
		{[]request.Request{getOf(BundledURL)}, true, 0, "GET to the bundled fault server"},
		{two[:1], true, 0, "GET /a to the bundled fault server"},
		{two, true, 0, "2 requests to the bundled fault server"},
		{two[:1], true, time.Millisecond, "GET to a modelled server 1ms away"},
		{two, true, time.Millisecond, "2 requests to a modelled server 1ms away"},
		{
			[]request.Request{getOf("http://localhost:8080/a")}, false, time.Millisecond,
			"GET http://localhost:8080/a to a modelled server 1ms away",
		},
	} {
		s := sending(t, c.requests...)
		s.Bundled = c.bundled
		s.RoundTrip = c.roundTrip
		testkit.Equal(t, "target", s.Describe().Target, c.want)
	}
}

func TestDescribeStatesTheLoad(t *testing.T) {
	ramp := []schedule.Stage{{From: 0, To: 5, Length: time.Second}, {From: 5, To: 1, Length: time.Second}}
	for want, load := range map[string]schedule.Load{
		"1 call a second for 1m":                      steadyLoad(1),
		"0 to 5 to 1 calls a second (Poisson) for 2s": {Stages: ramp, Poisson: true, Duration: 2 * time.Second},
		"a herd of 20 calls":                          {Herd: 20, Duration: schedule.Forever},
		"a herd of 20 calls every 5s for 1m":          {Herd: 20, HerdEvery: 5 * time.Second, Duration: time.Minute},
		"a closed loop of 2 clients, up to 9 calls":   {Loops: 2, Calls: 9, Duration: schedule.Forever},
	} {
		s := sending(t, getOf("api.test"))
		s.Load = load
		testkit.Equal(t, "load", s.Describe().Load, want)
	}
}

func TestATurnLeavesTimeForCallsToFinish(t *testing.T) {
	s := sending(t, getOf("api.test"))
	s.Drain = 2 * time.Minute
	s.Settle = 3 * time.Second
	testkit.Equal(t, "with the whole drain", s.LongestTurn(), 3*time.Minute+4*time.Second)
	s.Deadline = 5 * time.Second
	testkit.Equal(t, "with a deadline", s.LongestTurn(), time.Minute+9*time.Second)
}

func TestWhatAPolicyDoesWithAWrite(t *testing.T) {
	bare := request.Request{Method: http.MethodPost, URL: "api.test"}
	keyed := bare
	keyed.Header = []request.Field{{Name: "Idempotency-Key", Value: "k"}}
	for _, c := range []struct {
		request request.Request
		policy  string
		addsKey bool
		holds   bool
		repeats bool // a bare write
	}{
		{request: getOf("api.test"), policy: "full"},
		{request: bare, policy: "full", holds: true},
		{request: keyed, policy: "full"},
		{request: bare, policy: "full:idempotency-key=true", addsKey: true},
		{request: bare, policy: "full:unsafe=true", repeats: true},
		{request: keyed, policy: "full:unsafe=true"},
		{request: bare, policy: "full:unsafe=true,retries=0"},
		{request: bare, policy: "stripe-node", addsKey: true},
		{request: getOf("api.test"), policy: "stripe-node"},
		{request: keyed, policy: "got", holds: true},
		{request: bare, policy: "axios-retry", holds: true, repeats: true}, // but only after a broken connection
	} {
		s := sending(t, c.request)
		policy := policyOf(t, c.policy)
		what := fmt.Sprint(c.request.Method, c.request.Header, " under ", c.policy)
		testkit.Equal(t, what+": adds a key", s.AddsKey(policy)(&c.request), c.addsKey)
		testkit.Equal(t, what+": holds it back", s.HoldsBack(policy)(&c.request), c.holds)
		testkit.Equal(t, what+": repeats a bare write", s.RepeatsBareWrites(policy), c.repeats)
	}
}

func TestAPolicyThatCouldNeverRetryIsRefused(t *testing.T) {
	post := request.Request{Method: http.MethodPost, URL: "api.test"}
	writes := sending(t, post)
	testkit.ErrorContains(t, writes.CheckCanRetry(policyOf(t, "full")), "POST", "--idempotency-key")
	testkit.ErrorContains(t, writes.CheckCanRetry(policyOf(t, "got")), "its library does not")
	testkit.NoError(t, writes.CheckCanRetry(policyOf(t, "none")))

	mixed := sending(t, post, getOf("api.test"))
	testkit.NoError(t, mixed.CheckCanRetry(policyOf(t, "fixed:delay=1s")))
	mixed.Deadline = time.Second
	testkit.ErrorContains(t, mixed.CheckCanRetry(policyOf(t, "fixed:delay=1s")), "past the deadline of 1s")
}

func TestFingerprintsCoverTheWorkAndNotWhereItIsSent(t *testing.T) {
	baseline := sending(t, getOf("http://a.test/items")).Fingerprints()

	elsewhere := sending(t, getOf("https://b.test/items"))
	elsewhere.Seed = 7
	testkit.Equal(t, "another origin and seed", elsewhere.Fingerprints(), baseline)

	for name, change := range map[string]func(*Scenario){
		"rate":     func(s *Scenario) { s.Load = steadyLoad(11) },
		"timeout":  func(s *Scenario) { s.Timeout = time.Second },
		"protocol": func(s *Scenario) { s.Transport.HTTP2 = true },
		"path":     func(s *Scenario) { s.Requests = sending(t, getOf("http://a.test/other")).Requests },
	} {
		s := sending(t, getOf("http://a.test/items"))
		change(s)
		if maps.Equal(s.Fingerprints().Parts, baseline.Parts) {
			t.Errorf("another %s has the same fingerprints", name)
		}
	}
}
