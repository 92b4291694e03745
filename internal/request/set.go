package request

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request/template"
)

const (
	// MaxNames is the most names that results are kept for.
	MaxNames = 50
	// OtherName is shared by the requests whose own names did not fit within MaxNames.
	OtherName = "(others)"
)

// Set is a scenario's requests, compiled.
type Set struct {
	Names   []string
	Origins []message.Origin
	// Columns are the columns of the data file that templates use, and Rows holds their values.
	Columns []string
	Rows    [][]string
	// Variables are the environment variables that templates use.
	Variables map[string]string
	// Withheld is how many recorded requests lost their credentials because they go to another origin.
	Withheld int

	requests []compiled
	skipped  int64 // how many calls earlier runs made

	// Each request owns as many slots as its weight. Successive calls are stride slots apart, so every request
	// gets its exact share and the requests are well mixed. If all weights are equal, these fields are zero
	// and the requests take turns in order.
	slotEnds    []int64 // for each request, the slot after its last
	totalWeight int64
	stride      int64
}

// compiled is one request, ready to be rendered.
type compiled struct {
	*Request
	location
	*head
	name         uint16 // an index into Set.Names
	target, body template.Template
	recorded     *compiled // the request before its credentials were dropped, or nil if none were
}

// weight is the request's Weight, with zero counted as one.
func (r *compiled) weight() int { return max(1, r.Weight) }

// canonicalPathAndQuery returns the two parts of the URL as they were written, but in a standard spelling.
func (r *compiled) canonicalPathAndQuery() (path, query string) {
	path, query, _ = strings.Cut(r.canonical(r.pathAndQuery), "?")
	return path, query
}

// weigh shares out the slots, unless all the requests have the same weight.
func (s *Set) weigh() {
	differsFromFirst := func(r compiled) bool { return r.Weight != s.requests[0].Weight }
	if !slices.ContainsFunc(s.requests, differsFromFirst) {
		return
	}
	for _, r := range s.requests {
		s.totalWeight += int64(r.weight())
		s.slotEnds = append(s.slotEnds, s.totalWeight)
	}
	// A stride near the golden section mixes best, and one that shares no factor with the total visits every slot.
	s.stride = int64(float64(s.totalWeight)/math.Phi) + 1
	for gcd(s.stride, s.totalWeight) != 1 {
		s.stride++
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// lap returns how many calls it takes for the pairing of requests with data rows to repeat, if some pairs would
// never occur. The rows are shifted by one after each lap. It returns zero if every pair occurs without that.
func (s *Set) lap() int64 {
	slots := cmp.Or(s.totalWeight, int64(len(s.requests)))
	rows := int64(len(s.Rows))
	if shared := gcd(slots, rows); shared > 1 {
		return slots / shared * rows
	}
	return 0
}

// After returns a copy of the set that skips a number of calls,
// so that a run can continue through the requests and rows where an earlier run stopped.
func (s Set) After(calls int64) *Set {
	s.skipped += calls
	return &s
}

// pick returns the request that the nth call makes.
func (s *Set) pick(n int64) *compiled {
	n += s.skipped
	switch {
	case len(s.requests) == 1:
		return &s.requests[0]
	case s.slotEnds == nil:
		return &s.requests[n%int64(len(s.requests))]
	}
	slot := n % s.totalWeight * s.stride % s.totalWeight
	owner := sort.Search(len(s.slotEnds), func(i int) bool { return s.slotEnds[i] > slot })
	return &s.requests[owner]
}

// share is the fraction of the calls that make a request.
func (s *Set) share(r *compiled) float64 {
	if s.slotEnds == nil {
		return 1 / float64(len(s.requests))
	}
	return float64(r.weight()) / float64(s.totalWeight)
}

// Len is the number of requests.
func (s *Set) Len() int { return len(s.requests) }

// Methods counts the requests by method.
func (s *Set) Methods() map[string]int64 {
	counts := map[string]int64{}
	for i := range s.requests {
		counts[s.requests[i].Method]++
	}
	return counts
}

// Count returns how many requests match, and the method of one that does.
func (s *Set) Count(matches func(*Request) bool) (n int, method string) {
	for i := range s.requests {
		if r := s.requests[i].Request; matches(r) {
			n++
			method = r.Method
		}
	}
	return n, method
}
