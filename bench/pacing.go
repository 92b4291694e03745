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

// pacing measures lateness where it matters: at the server.
func pacing(r *rig) {
	r.need("vegeta")
	address := freeAddress()
	r.start(address, helper(serverCore, "arrivals", address))
	url, rate := "http://"+address, strconv.Itoa(pacingRate)
	generators := []func(){
		func() { r.stampede(generatorCore, "run", url, "--rate", rate, "-d", length.String()) },
		func() { r.vegeta(url, "-rate", rate) },
	}
	var p50, p90 [2][]float64
	for range *rounds {
		for i, generate := range generators {
			generate()
			late := lateness(url)
			p50[i], p90[i] = append(p50[i], quantile(late, 0.5)), append(p90[i], quantile(late, 0.9))
		}
	}
	for i, samples := range [][2][]float64{p50, p90} {
		ours, theirs := quantile(samples[0], 0.5), quantile(samples[1], 0.5)
		r.atMost(fmt.Sprintf("%s lateness, %.0f µs against vegeta's %.0f µs", []string{"median", "p90"}[i], ours, theirs), ours/theirs, 0.2, "×")
	}
}

// lateness returns how far each arrival was behind an even schedule, in
// microseconds. The schedule is the latest one that no arrival is ahead of.
func lateness(url string) []float64 {
	response := must(http.Get(url + "/arrivals"))
	defer response.Body.Close()
	var late []float64
	check(json.NewDecoder(response.Body).Decode(&late))
	for i := range late {
		// Whole nanoseconds, as vegeta's pacer counts them; the difference is under 2 µs a round.
		late[i] = (late[i] - float64(time.Duration(i)*(time.Second/pacingRate))) / 1000
	}
	earliest := slices.Min(late)
	for i := range late {
		late[i] -= earliest
	}
	return late
}

// serveArrivals notes when requests come, and hands the list over at /arrivals.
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
