package audit

import (
	"net/http"
	"slices"
	"time"

	"stampede/internal/result"
)

// slop is how late an honest timer can be on a busy machine.
const slop = 60 * time.Millisecond

// time takes in the copies that were all failed in one way.
func (r *Report) time(runs []sighting) error {
	r.GaveUp = true
	for _, s := range runs {
		r.Attempts, r.GaveUp = max(r.Attempts, len(s.arrivals)), r.GaveUp && s.exited
		for i, wait := range s.waits() {
			if i == len(r.samples) {
				r.samples = append(r.samples, nil)
			}
			r.samples[i] = append(r.samples[i], wait)
		}
	}
	if r.Attempts == 0 {
		return NoCallError("the program called once, and not when it was run again; it must call on every run, and several copies must be able to run at once")
	}
	spread := 0
	for _, waits := range r.samples {
		slices.Sort(waits)
		last := len(waits) - 1
		r.Waits = append(r.Waits, Wait{result.MS(waits[0]), result.MS(waits[last/2]), result.MS(waits[last])})
		// A busy machine only ever makes a wait longer, so the longest few are left out.
		if last >= 4 && waits[last*3/4]-waits[last/8] > 12*time.Millisecond+waits[0]/200 {
			spread++
		}
	}
	if len(r.samples) > 0 {
		r.Jitter = new(spread > len(r.samples)/10)
	}
	return nil
}

func (r *Report) judgeHang(s sighting) {
	if s.retried() || s.exited {
		r.sort("timeout", s)
	}
	if s.retried() {
		r.TimeoutMS = new(result.MS(s.waits()[0]))
	}
}

// judgeHints compares the wait after a Retry-After with the hint, and with the client's usual wait.
func (r *Report) judgeHints(hinted []sighting, dated sighting) {
	var usual time.Duration
	if len(r.samples) > 0 {
		usual = slices.Min(r.samples[0])
	}
	r.needsHint = hinted[0].retried() && slices.Contains(r.NotRetried, "503")
	for _, s := range hinted {
		if !s.retried() || r.RetryAfter != nil && *r.RetryAfter != "ignore" {
			continue
		}
		switch past := pastHint(s); {
		case past < -slop:
			r.RetryAfter = new("ignore")
		case usual >= hintSeconds*time.Second-slop && s.waits()[0] < usual+hintSeconds*time.Second-slop:
			// Its own wait is as long as the hint, so this shows nothing.
		case past < max(2*slop, usual/2):
			r.RetryAfter = new("exact")
		default:
			r.RetryAfter = new("add")
		}
	}
	if dated.retried() && r.RetryAfter != nil {
		// Some clients round the date to whole seconds from now.
		r.RetryAfterDate = new(*r.RetryAfter != "ignore" && pastHint(dated) > -time.Second)
	}
}

func pastHint(s sighting) time.Duration { return s.arrivals[1].came.Sub(s.arrivals[0].notBefore) }

func (r *Report) judgeWrites(posts []sighting) {
	for _, s := range posts {
		if len(s.arrivals) == 0 || s.arrivals[0].method != http.MethodPost && s.arrivals[0].method != http.MethodPatch {
			continue
		}
		if r.RetriesPOST = new(s.retried()); !s.retried() {
			continue
		}
		switch s.arrivals[0].key {
		case "":
			r.IdempotencyKey = new("none")
		case s.arrivals[1].key:
			r.IdempotencyKey = new("kept")
		default:
			r.IdempotencyKey = new("changed")
		}
		return
	}
}
