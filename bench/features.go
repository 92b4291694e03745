package main

import (
	"os"
	"strings"

	"stampede/internal/human"
)

// features shows what each feature costs, as attempts per CPU-second against a plain GET's.
func features(r *rig) {
	r.need("nginx")
	url := r.nginx()
	streams, _ := r.serve("--fault", "stream:events=20,gap=0s")
	failing := url + "/down --threshold success>=0% --retry fixed:delay=0s"
	cases := []struct{ name, args string }{
		{"a plain GET", url},
		{"1 connection", url + " -c 1"},
		{"10,000 connections", url + " -c 10000"},
		{"every attempt failing, with five retries", failing},
		{"the same with a breaker and a budget", failing + ",breaker=100%,budget=10%"},
		{"checks of a header and the body", url + " --check header:Server~nginx --check body!~error"},
		{"--log", url + " --log " + os.DevNull},
		{"--abort-if and --max-attempts", url + " --abort-if success<50% --max-attempts 1000000000"},
		{"a new connection for each attempt", url + " --no-keepalive"},
		{"streams of 20 events", streams},
		{"through the fault proxy, which shares the core", url + " --fault status:share=0%"},
	}
	var contenders []func() float64
	for _, c := range cases {
		contenders = append(contenders, func() float64 {
			args := strings.Fields("run -c 64 -d " + length.String() + " " + c.args)
			file, used := r.stampede(generatorCore, args...)
			return float64(file.Runs[0].Attempts.Total) / used.cpu
		})
	}
	rates := medians(contenders...)
	for i, c := range cases {
		r.show(c.name, "%s, %.2f×", human.Number(rates[i]), rates[i]/rates[0])
	}
}
