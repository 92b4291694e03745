package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Each generator here runs a closed loop of 64 connections on its own core,
// and returns successful requests per CPU-second.

func count(pattern, output string) float64 {
	match := regexp.MustCompile(pattern).FindStringSubmatch(output)
	if match == nil {
		panic(fmt.Sprintf("no %s in:\n%s", pattern, output))
	}
	return must(strconv.ParseFloat(match[1], 64))
}

func (r *rig) viaStampede(args ...string) func() float64 {
	return func() float64 {
		file, used := r.stampede(generatorCore, append([]string{"run", "-c", "64", "-d", length.String()}, args...)...)
		calls := file.Runs[0].Calls
		if calls.Succeeded != calls.Scheduled {
			panic(fmt.Sprintf("calls failed: %v", file.Runs[0].Attempts.Outcomes))
		}
		return float64(calls.Succeeded) / used.cpu
	}
}

func wrk(url string) (requests float64, used usage) {
	used = measure(pinned(generatorCore, "wrk", "-t1", "-c64", "-d", length.String(), url))
	if strings.Contains(used.output, "Non-2xx") {
		panic(used.output)
	}
	return count(`(\d+) requests in`, used.output), used
}

func (r *rig) viaWrk(url string) func() float64 {
	return func() float64 {
		requests, used := wrk(url)
		return requests / used.cpu
	}
}

func (r *rig) viaHey(url string) func() float64 {
	return func() float64 {
		used := measure(pinned(generatorCore, "hey", "-c", "64", "-z", length.String(), url))
		return count(`\[200\]\s+(\d+) responses`, used.output) / used.cpu
	}
}

// vegeta records to a file, as its users do. Only the attack is measured.
func (r *rig) vegeta(url string, args ...string) (path string, used usage) {
	path = filepath.Join(r.dir, "vegeta.bin")
	attack := pinned(generatorCore, append([]string{"vegeta", "attack", "-duration", length.String(), "-output", path}, args...)...)
	attack.Stdin = strings.NewReader("GET " + url)
	return path, measure(attack)
}

func (r *rig) viaVegeta(url string, args ...string) func() float64 {
	return func() float64 {
		path, used := r.vegeta(url, append([]string{"-rate", "0", "-workers", "64", "-max-workers", "64"}, args...)...)
		var report struct {
			Codes map[string]float64 `json:"status_codes"`
		}
		check(json.Unmarshal([]byte(measure(pinned(bothCores, "vegeta", "report", "-type", "json", path)).output), &report))
		return report.Codes["200"] / used.cpu
	}
}
