package fault

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

const ms = time.Millisecond

func parseAll(t testing.TB, texts ...string) []Spec {
	t.Helper()
	faults, err := ParseAll(texts)
	testkit.NoError(t, err)
	return faults
}

// testModel drives a model in virtual time.
type testModel struct{ *Model }

func newTestModel(t testing.TB, texts ...string) testModel {
	return testModel{NewModel(1, parseAll(t, texts...))}
}

// send makes n requests arrive at once.
func (m testModel) send(at time.Duration, n int) []*Request {
	requests := make([]*Request, n)
	for i := range requests {
		requests[i] = new(Request)
		m.Arrive(at, requests[i])
	}
	return requests
}

// responses advances the clock to one hour, and describes what each request got and when.
func (m testModel) responses(requests []*Request) []string {
	m.Advance(time.Hour)
	var all []string
	for _, r := range requests {
		text := "nothing"
		if r.Decided {
			text = fmt.Sprint(cmp.Or(r.Response.Status, 200), " at ", r.decidedAt)
		}
		all = append(all, text)
	}
	return all
}

// served counts the requests that have had a healthy response.
func served(requests []*Request) (n int) {
	for _, r := range requests {
		if r.Decided && r.Response.Status == 0 {
			n++
		}
	}
	return n
}

func TestTimingKeys(t *testing.T) {
	m := newTestModel(t, "status:code=500,at=2s,for=3s,every=10s")
	var statuses []int
	for _, at := range []time.Duration{0, 1999, 2000, 4999, 5000, 11_999, 12_000, 15_000} {
		statuses = append(statuses, m.send(at*ms, 1)[0].Response.Status)
	}
	testkit.Equal(t, "statuses", statuses, []int{0, 0, 500, 500, 0, 0, 500, 0})
}

func TestSharesAreSeededAndIndependent(t *testing.T) {
	m := newTestModel(t, "status:share=50%", "reset:share=50%")
	requests := m.send(0, 10_000)
	testkit.Between(t, "served", served(requests), 2350, 2650)

	sameSeed := newTestModel(t, "status:share=50%", "reset:share=50%")
	repeated := sameSeed.send(0, 10_000)
	testkit.Equal(t, "responses", m.responses(requests), sameSeed.responses(repeated))
}

func TestDelayDistributions(t *testing.T) {
	for text, p99 := range map[string]time.Duration{
		"delay:time=50ms":           50 * ms,
		"delay:time=50ms,sd=10ms":   73 * ms,
		"delay:time=50ms,p99=400ms": 400 * ms,
	} {
		m := newTestModel(t, text)
		requests := m.send(0, 40_000)
		m.Advance(time.Hour)
		slices.SortFunc(requests, func(x, y *Request) int { return cmp.Compare(x.decidedAt, y.decidedAt) })
		testkit.Between(t, text+" median", requests[20_000].decidedAt, 49*ms, 51*ms)
		testkit.Between(t, text+" p99", requests[39_600].decidedAt, p99*95/100, p99*105/100)
	}
}

func TestARateLimitAdmitsItsRateAndTellsTheTruth(t *testing.T) {
	m := newTestModel(t, "limit:rate=100")
	var requests []*Request
	for at := range time.Duration(10_000) {
		requests = append(requests, m.send(at*ms, 1)...)
	}
	testkit.Between(t, "served", served(requests), 1000, 1011)

	slow := newTestModel(t, "limit:rate=12/m")
	retryAfter := slow.send(0, 2)[1].Response.RetryAfter
	testkit.Equal(t, "served a second early", served(slow.send(retryAfter-time.Second, 1)), 0)
	testkit.Equal(t, "served on time", served(slow.send(retryAfter, 1)), 1)
}

func TestAQuotaEndsOnAWholeSecond(t *testing.T) {
	m := newTestModel(t, "limit:rate=3,window=1s")
	m.Epoch = time.Unix(100, 700e6)
	requests := m.send(0, 5)
	testkit.Equal(t, "served", served(requests), 3)
	testkit.Equal(t, "when to retry", *requests[4].Response.RetryAt, time.Unix(101, 0))
	testkit.Equal(t, "served just before the window ends", served(m.send(299*ms, 5)), 0)
	testkit.Equal(t, "served as the next begins", served(m.send(300*ms, 5)), 3)
}

func TestAConcurrencyLimitFreesSlotsHoweverRequestsEnd(t *testing.T) {
	m := newTestModel(t, "limit:concurrent=2", "hang:for=1s")
	first := m.send(0, 3)
	m.Leave(2000*ms, first[0])
	second := m.send(2000*ms, 2)
	m.Finish(2000*ms, second[0], 200)
	third := m.send(2000*ms, 1)
	testkit.Equal(t, "responses", m.responses(slices.Concat(first, second, third)),
		[]string{"nothing", "nothing", "429 at 0s", "200 at 2s", "429 at 2s", "200 at 2s"})
}

func TestCapacityQueuesThenRefuses(t *testing.T) {
	m := newTestModel(t, "capacity:workers=2,service=50ms,queue=1")
	testkit.Equal(t, "responses", m.responses(m.send(0, 4)), []string{"200 at 50ms", "200 at 50ms", "200 at 100ms", "503 at 0s"})
	testkit.Equal(t, "peak queue", m.Account().PeakQueue, 1)
}

func TestAbandonedWorkIsServedOrDropped(t *testing.T) {
	for mode, want := range map[string]struct {
		lastResponse  string
		workAbandoned int64
	}{
		"serve": {"200 at 150ms", 1},
		"drop":  {"200 at 100ms", 0},
	} {
		m := newTestModel(t, "capacity:workers=1,service=50ms,abandoned="+mode)
		requests := m.send(0, 3)
		m.Leave(10*ms, requests[1])
		testkit.Equal(t, mode+": the last response", m.responses(requests)[2], want.lastResponse)
		testkit.Equal(t, mode+": work abandoned", m.Account().WorkAbandoned, want.workAbandoned)
	}
}

func TestAStallFreezesTheServerWhereverItIsListed(t *testing.T) {
	const stall, capacity = "stall:at=10ms,for=1s", "capacity:workers=1,service=50ms"
	for _, m := range []testModel{newTestModel(t, stall, capacity), newTestModel(t, capacity, stall)} {
		requests := append(m.send(0, 1), m.send(500*ms, 2)...)
		testkit.Equal(t, "responses", m.responses(requests), []string{"200 at 1.01s", "200 at 1.06s", "200 at 1.11s"})
	}
}

func TestOverlappingStallsEnd(t *testing.T) {
	m := newTestModel(t, "stall:for=200ms,every=1s", "stall:at=100ms,for=1s")
	requests := append(m.send(0, 1), m.send(500*ms, 1)...)
	testkit.Equal(t, "responses", m.responses(requests), []string{"200 at 1.2s", "200 at 1.2s"})
}

func TestRemovingAStallLetsItsRequestsGo(t *testing.T) {
	m := newTestModel(t, "stall")
	requests := m.send(0, 1)
	m.Replace(time.Second, nil)
	testkit.Equal(t, "responses", m.responses(requests), []string{"200 at 1s"})
}

func TestOneOfOverlappingWritesWins(t *testing.T) {
	m := newTestModel(t, "contention:leg=10ms,sd=0s")
	requests := slices.Concat(m.send(0, 2), m.send(19*ms, 1), m.send(21*ms, 1))
	testkit.Equal(t, "responses", m.responses(requests), []string{"200 at 40ms", "409 at 40ms", "409 at 59ms", "200 at 61ms"})
}

func TestTheAccountSeesEarlyRetriesAndDoubleWrites(t *testing.T) {
	m := newTestModel(t, "status:code=429,retry-after=2s,for=1s")
	try := func(at time.Duration, r Request, o outcome.Outcome) {
		m.Arrive(at*ms, &r)
		m.Finish(at*ms, &r, o)
	}
	try(0, Request{Call: 1}, 429)
	try(0, Request{Call: 2}, 429)
	try(1500, Request{Call: 1}, 200)
	try(2000, Request{Call: 2}, 200)
	for _, o := range []outcome.Outcome{outcome.Closed, 200} {
		try(3000, Request{Call: 3, Write: true}, o)
		try(3000, Request{Call: 4, Write: true, Keyed: true}, o)
	}
	account := m.Account()
	account.Series = nil
	testkit.Equal(t, "account", account, result.ServerAccount{
		Arrivals:       8,
		Retries:        4,
		EarlyRetries:   1,
		Writes:         3,
		WritesTwice:    1,
		WritesReplayed: 1,
		Outcomes:       map[string]int64{"200": 4, "429": 2, "closed": 2},
	})
}

func TestMemoryOfCallsIsBounded(t *testing.T) {
	var m memory[int]
	for call := range uint64(5 * Remembered) {
		m.put(call+1, 0)
	}
	_, remembered := m.take(4*Remembered + 1)
	testkit.Equal(t, "a recent call is remembered", remembered, true)
	testkit.Between(t, "calls remembered", len(m.young)+len(m.old), 0, 2*Remembered)
}

func TestAnyMixOfFaultsEndsEveryRequestOnce(t *testing.T) {
	menu := []string{
		"status:share=20%",
		"delay:time=20ms,sd=20ms",
		"limit:rate=300",
		"limit:concurrent=5",
		"stall:at=30ms,for=40ms,every=90ms",
		"stall:for=50ms,share=50%",
		"capacity:workers=2,service=9ms,queue=4",
		"capacity:workers=1,service=5ms,abandoned=drop",
		"reset:share=10%",
		"hang:share=10%",
		"truncate",
		"lose-reply",
		"contention",
	}
	faults := parseAll(t, menu...)
	rapid.Check(t, func(t *rapid.T) {
		m := NewModel(1, rapid.SliceOfN(rapid.SampledFrom(faults), 0, 5).Draw(t, "faults"))
		var now time.Duration
		var open []*Request
		end := func(i int) {
			m.Leave(now, open[i])
			open = slices.Delete(open, i, i+1)
		}
		for range 100 {
			now += time.Duration(rapid.IntRange(0, 8).Draw(t, "gap")) * ms
			open = append(open, new(Request))
			m.Arrive(now, open[len(open)-1])
			if rapid.Bool().Draw(t, "one leaves") {
				end(rapid.IntRange(0, len(open)-1).Draw(t, "which"))
			}
		}
		for len(open) > 0 {
			end(0)
		}
		m.Advance(time.Hour)
		account := m.Account()
		allReleased := m.held == 0 && account.Queue == 0
		if !allReleased || account.Outcomes["client-left"] != 100 {
			t.Fatalf("%d requests are still held, and the account is %+v", m.held, account)
		}
	})
}

func TestBadFaultsNameTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"stal":                "did you mean stall?",
		"status:cod=500":      "did you mean code?",
		"status:code=99":      "200 to 599",
		"status:every=5s":     "needs a shorter for=",
		"delay:time=50":       "no unit",
		"delay:sd=1ms,p99=1s": "not both",
		"limit:window=1500ms": "whole seconds",
		"hang:share=50":       "write 50%",
	} {
		_, err := Parse(text)
		testkit.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, kind := range Kinds {
		f.Add(kind.Example)
	}
	f.Add("status:at=2s,for=3s,every=10s,share=50%")
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := Parse(text); err == nil {
			m := newTestModel(t, parsed.String())
			m.responses(m.send(time.Second, 3))
			testkit.Equal(t, "arrivals", m.Account().Arrivals, 3)
		}
	})
}
