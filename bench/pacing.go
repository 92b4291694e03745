package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

const pacingRate = 700

// pacing measures how late each generator's requests arrive, as the server sees them.
func pacing(r *rig) {
	r.need("vegeta")
	address := freeAddress()
	r.start(address, helperCommand(serverCore, "arrivals", address))
	url := "http://" + address
	rate := strconv.Itoa(pacingRate)
	var ours, vegetas latenessByRound
	for range *rounds {
		r.stampede(generatorCore, "run", url, "--rate", rate, "-d", length.String())
		ours.add(lateness(url))
		r.vegeta(url, "-rate", rate)
		vegetas.add(lateness(url))
	}
	r.compareLateness("median", ours.p50, vegetas.p50)
	r.compareLateness("p90", ours.p90, vegetas.p90)
}

// latenessByRound holds two percentiles of each round's lateness, in microseconds.
type latenessByRound struct{ p50, p90 []float64 }

func (l *latenessByRound) add(late []float64) {
	l.p50 = append(l.p50, quantile(late, 0.5))
	l.p90 = append(l.p90, quantile(late, 0.9))
}

func (r *rig) compareLateness(percentile string, ourRounds, vegetaRounds []float64) {
	ours := quantile(ourRounds, 0.5)
	theirs := quantile(vegetaRounds, 0.5)
	figure := fmt.Sprintf("%s lateness, %.0f µs against vegeta's %.0f µs", percentile, ours, theirs)
	r.atMost(figure, ours/theirs, 0.2, "×")
}

// lateness returns how far each arrival was behind an even schedule, in
// microseconds. The schedule is the latest one that no arrival is ahead of.
func lateness(url string) []float64 {
	response := must(http.Get(url + "/arrivals"))
	defer response.Body.Close()
	var late []float64
	check(json.NewDecoder(response.Body).Decode(&late))
	for i := range late {
		// The gap is rounded to whole nanoseconds, as in vegeta's pacer. That shifts a round by under 2 µs.
		due := time.Duration(i) * (time.Second / pacingRate)
		late[i] = (late[i] - float64(due)) / 1000
	}
	earliest := slices.Min(late)
	for i := range late {
		late[i] -= earliest
	}
	return late
}

// serveArrivals records when each request arrives. A request for /arrivals returns the list and empties it.
func serveArrivals(args []string) error {
	var mu sync.Mutex
	var arrivals []time.Duration
	began := time.Now()
	return http.ListenAndServe(args[0], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.URL.Path != "/arrivals" {
			arrivals = append(arrivals, time.Since(began))
			return
		}
		_ = json.NewEncoder(w).Encode(arrivals)
		arrivals = arrivals[:0]
	}))
}
