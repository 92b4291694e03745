package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Each via method returns a function that runs one load generator for one round: a closed loop of
// 64 connections, on the generator's core. That function returns successful requests per CPU-second.

// findNumber returns the number that the pattern's first group matches in output.
func findNumber(pattern, output string) float64 {
	match := regexp.MustCompile(pattern).FindStringSubmatch(output)
	if match == nil {
		panic(fmt.Sprintf("no %s in:\n%s", pattern, output))
	}
	return must(strconv.ParseFloat(match[1], 64))
}

func (r *rig) viaStampede(args ...string) func() float64 {
	return func() float64 {
		command := append([]string{"run", "-c", "64", "-d", length.String()}, args...)
		file, used := r.stampede(generatorCore, command...)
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
	return findNumber(`(\d+) requests in`, used.output), used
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
		return findNumber(`\[200\]\s+(\d+) responses`, used.output) / used.cpu
	}
}

// vegeta records to a file, as its users do. Only the attack is measured.
func (r *rig) vegeta(url string, args ...string) (path string, used usage) {
	path = filepath.Join(r.dir, "vegeta.bin")
	command := append([]string{"vegeta", "attack", "-duration", length.String(), "-output", path}, args...)
	attack := pinned(generatorCore, command...)
	attack.Stdin = strings.NewReader("GET " + url)
	return path, measure(attack)
}

func (r *rig) viaVegeta(url string, args ...string) func() float64 {
	return func() float64 {
		closedLoop := []string{"-rate", "0", "-workers", "64", "-max-workers", "64"}
		path, used := r.vegeta(url, append(closedLoop, args...)...)
		var report struct {
			Codes map[string]float64 `json:"status_codes"`
		}
		printed := measure(pinned(bothCores, "vegeta", "report", "-type", "json", path)).output
		check(json.Unmarshal([]byte(printed), &report))
		return report.Codes["200"] / used.cpu
	}
}
