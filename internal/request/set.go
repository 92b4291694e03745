package request

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"stampede/internal/message"
	"stampede/internal/request/template"
)

// MaxNames bounds the names that results are kept for. Requests past it share OtherName.
const (
	MaxNames  = 50
	OtherName = "(others)"
)

// Set is a scenario's requests, compiled.
type Set struct {
	Names   []string
	Origins []message.Origin
	// Columns are those of the data file that templates use, and Rows their values.
	Columns []string
	Rows    [][]string
	// Variables are those of the environment that templates use.
	Variables map[string]string
	// Withheld is how many recorded requests go to another origin, and so without their credentials.
	Withheld int

	requests []compiled
	skipped  int64 // calls that earlier runs made
	// Calls stride through the total of the weights, so that each request gets
	// its exact share and the kinds are well mixed. With equal weights they go in order.
	weighted      []int64 // running totals
	total, stride int64
}

// compiled is one request, ready to be rendered.
type compiled struct {
	*Request
	location
	name         uint16
	target, body template.Template
	*head
	recorded *compiled // the request before its credentials were dropped, if they were
}

func (s *Set) weigh() {
	if !slices.ContainsFunc(s.requests, func(r compiled) bool { return r.Weight != s.requests[0].Weight }) {
		return
	}
	for _, r := range s.requests {
		s.total += int64(max(1, r.Weight))
		s.weighted = append(s.weighted, s.total)
	}
	// A stride near the golden section that shares no factor with the total visits every place once.
	for s.stride = int64(float64(s.total)/math.Phi) + 1; gcd(s.stride, s.total) != 1; {
		s.stride++
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// lap is after how many calls requests and rows would repeat with some pairs of
// them never met, or zero if they all meet anyway.
func (s *Set) lap() int64 {
	requests, rows := cmp.Or(s.total, int64(len(s.requests))), int64(len(s.Rows))
	if shared := gcd(requests, rows); shared > 1 {
		return requests / shared * rows
	}
	return 0
}

// After returns the set as it stands after so many calls, for a run to carry on through its requests and rows.
func (s Set) After(calls int64) *Set {
	s.skipped += calls
	return &s
}

// pick returns the request that the nth call makes.
func (s *Set) pick(n int64) *compiled {
	switch n += s.skipped; {
	case len(s.requests) == 1:
		return &s.requests[0]
	case s.weighted == nil:
		return &s.requests[n%int64(len(s.requests))]
	}
	place := n % s.total * s.stride % s.total
	return &s.requests[sort.Search(len(s.weighted), func(i int) bool { return s.weighted[i] > place })]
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
			n, method = n+1, r.Method
		}
	}
	return n, method
}
