package fault

import (
	"net/http"
	"testing"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

func TestADrippedStreamTakesAsLongAsItsPiecesDo(t *testing.T) {
	for _, events := range []int{0, 1, 10, 11, 1234} {
		stream := &Stream{Events: events, Gap: time.Second, End: Done}
		drip := &Drip{Gap: time.Millisecond, Bytes: 1}
		want := time.Duration(len(stream.Last())) * drip.Gap
		for n := range events {
			want += stream.Gap + time.Duration(len(stream.Event(n)))*drip.Gap
		}
		r := Request{Response: Response{Delivery: Dripped, Drip: drip, Stream: stream}}
		var script Script
		script.Set(&r, http.StatusOK)
		testkit.Equal(t, "length", script.Timing(&r.Response).Length, want)
	}
}

func TestAnUpstreamsStatusDecidesWhetherThereIsABodyToCut(t *testing.T) {
	r := Request{Response: Response{Delivery: Truncated}}
	for status, want := range map[int]outcome.Outcome{200: outcome.Truncated, 204: outcome.Closed, 304: outcome.Closed} {
		var script Script
		script.Set(&r, status)
		testkit.Equal(t, "outcome", script.Outcome, want)
	}
}

func TestOnlyAServicesOwnRedirectIsNoFailure(t *testing.T) {
	for faults, wantRetries := range map[string]int64{"delay:time=0s": 0, "status:code=302": 1} {
		specs, err := ParseAll([]string{faults})
		testkit.NoError(t, err)
		m := NewModel(1, specs)
		for range 2 {
			r := Request{Call: 1, Named: true}
			m.Arrive(0, &r)
			m.Finish(time.Second, &r, http.StatusFound)
		}
		testkit.Equal(t, faults+": retries", m.Account().Retries, wantRetries)
	}
}
