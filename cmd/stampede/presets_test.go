package main

import (
	"fmt"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

func TestPresetsAfterTheHeaders(t *testing.T) {
	const brokenStream = "--fault stream:events=2,gap=1ms,end=break"
	for flags, want := range map[string]string{
		"--retry openai --fault truncate":                                    "1 map[after-headers:1]",
		"--retry openai " + brokenStream:                                     "1 map[after-headers:1]",
		"--retry openai:base=1ms,on=truncated " + brokenStream:               "3 map[out-of-retries:1]",
		"--retry anthropic:base=1ms --fault truncate":                        "3 map[out-of-retries:1]",
		"--retry anthropic " + brokenStream:                                  "1 map[after-headers:1]",
		"--retry aws-2026 --fault truncate":                                  "1 map[after-headers:1]",
		"--retry aws-2026:base=1ms --fault truncate --fault status:code=503": "3 map[out-of-retries:1]",
	} {
		for _, way := range []string{"--http 1.1", "--http 2", "--simulate"} {
			file, _ := measured(t, 0, strings.Fields("run -n 1 "+flags+" "+way)...)
			run := file.Runs[0]
			testkit.Equal(t, flags+" "+way, fmt.Sprint(run.Attempts.Total, run.Calls.GaveUp), want)
		}
	}
}

func TestOpenAIOutwaitsItsTimeoutOnAStalledStream(t *testing.T) {
	const flags = "-n 1 --retry openai --timeout 1s --fault stream:events=2,end=silence"
	testkit.Equal(t, "cancelled by the drain", simulated(t, 0, flags).Calls.Cancelled, 1)
	patient := simulated(t, 0, flags+" --drain 6m")
	testkit.Equal(t, "given five minutes", patient.Calls.GaveUp, map[string]int64{"after-headers": 1})
}

func TestOpenAIDoesNotWaitForTheBodyOfAResponseThatItRetries(t *testing.T) {
	run := simulated(t, 0, "-n 1 --retry openai --fault drip:gap=1h --fault status:code=503")
	testkit.Equal(t, "outcomes", run.Attempts.Outcomes, map[string]int64{"503": 2, "cancelled": 1})
	testkit.Equal(t, "at the server", run.Server.Outcomes, map[string]int64{"client-left": 3})
}

func TestPoliciesSaysWhatAPresetDoesAfterTheHeaders(t *testing.T) {
	stdout, _ := stampede(t, 0, "policies", "anthropic")
	testkit.Contains(t, strings.Join(strings.Fields(stdout), " "),
		"5m without data ends an attempt",
		"broken body retried after cuts, resets and timeouts; a timeout limits all of it",
		"broken stream not retried after the headers; a timeout stops at the headers")
}
