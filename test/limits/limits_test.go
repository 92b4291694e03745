// Package limits runs stampede on a machine that is short of something. It
// needs util-linux, iproute2, and permission to create namespaces.
package limits

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stampede/internal/config"
	"stampede/internal/result"
	"stampede/internal/testkit"
	"stampede/test/harness"
)

// confined runs a script with a network and mounts of its own, and stampede as $0. The script must exit with code.
// It returns the script's output, and a function that reads the run that the script saved in r.json.
func confined(t *testing.T, script string, code int) (output string, savedRun func() *result.Run) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(),
		"unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child",
		"sh", "-ec", "ip link set lo up\n"+script, harness.Binary)
	cmd.Dir = t.TempDir()
	savedRun = func() *result.Run {
		return harness.ReadResult(t, filepath.Join(cmd.Dir, "r.json")).Runs[0]
	}
	return harness.Run(t, cmd, code), savedRun
}

func TestFewDescriptors(t *testing.T) {
	output, savedRun := confined(t, `prlimit --nofile=256 "$0" run --herd 2000 --fault delay:time=10ms -o r.json`, 0)
	testkit.Equal(t, "succeeded", savedRun().Calls.Succeeded, 2000)
	testkit.Contains(t, output, "stampede's own limit")
	output, _ = confined(t, `prlimit --nofile=256 "$0" run -c 1000 --fault delay`, 2)
	testkit.Contains(t, output, "lower -c or raise ulimit -n")
}

func TestNoPortsLeft(t *testing.T) {
	output, savedRun := confined(t, `echo 40000 40019 >/proc/sys/net/ipv4/ip_local_port_range
		"$0" run --herd 100 --fault delay:time=500ms --threshold 'success>99%' -o r.json`, 3)
	testkit.Contains(t, output, "This machine, not the target, ran out of local ports")
	calls := savedRun().Calls
	testkit.Equal(t, "failed", calls.Failed, 0)
	testkit.Between(t, "dropped", calls.Dropped, 1, 100)
}

func TestAFullDiskCostsOnlyTheFilesOnIt(t *testing.T) {
	output, savedRun := confined(t, `mkdir small && mount -t tmpfs -o size=16k none small && echo earlier >small/r.json
		"$0" run -c 4 -n 2000 --fault delay:time=0s --log small/log -o small/r.json -o r.json || code=$?
		cat small/r.json && ls -A small && exit $code`, 3)
	testkit.Contains(t, output,
		"100% of 2,000 calls succeeded",
		"cannot write small/r.json: no space left",
		"the log is incomplete",
		"earlier log r.json")
	testkit.Equal(t, "succeeded", savedRun().Calls.Succeeded, 2000)
}

// absurdValues holds the values to try, by the placeholder that --help shows for an option's value.
var absurdValues = map[string][]string{
	"N": {
		"0", "-1", "NaN", "1e400", "99999999999999999999",
		"0.0000001", "1000000", "5000000", "10000000", "1000000000000000",
	},
	"TIME":   {"0s", "-1s", "1ns", "720h", "99999999999h", "1e9"},
	"AMOUNT": {"-1", "Inf", "1e12", "1e300"},
}

// commandTemplates holds further commands, by the kind of value that replaces each X.
var commandTemplates = map[string][]string{
	"N": {
		"run --fault status -c X",
		"run --fault status --ramp X:X:1s",
		"run --fault status --shard X/X",
		"run --fault status --retry fixed:delay=0s,retries=X,budget=1%,tokens=X",
		"run --fault capacity:workers=X,queue=X --fault limit:rate=X,burst=X --fault stream:events=X,gap=0s",
		"run --fault stream:events=X,gap=0s --simulate",
		"run --fault stall --simulate --herd X",
		"run --fault status --simulate --rate X",
		"run --fault status --simulate -c X",
		"tune --fault capacity --fault stall:for=1s --rate X --seeds 1",
		"policies full:retries=X",
	},
	"TIME": {
		"run --fault status -c 2 --think X",
		"run --fault status --herd 9 --herd-every X",
		"run --fault status --ramp 1:9:X",
		"run --fault status --retry decorrelated:base=X,cap=X,breaker=1%,window=X",
		"run --fault delay:time=X,sd=X,at=X,for=X --fault drip:gap=X --fault contention:leg=X",
		"run --fault stall:for=1ns,every=X --simulate",
		"run --fault status --simulate --herd 9 --rtt X --spread X -d X",
		"tune --fault capacity --fault stall:for=X --no-confirm",
	},
}

func absurdCommands() []string {
	var commands []string
	for _, option := range config.Options {
		for _, value := range absurdValues[option.Value] {
			commands = append(commands, "run --fault status:share=50% --retry full --rate 50 --"+option.Name+"="+value)
		}
	}
	for kind, templates := range commandTemplates {
		for _, template := range templates {
			for _, value := range absurdValues[kind] {
				commands = append(commands, strings.ReplaceAll(template, "X", value))
			}
		}
	}
	return commands
}

// Each command must be refused, or run until it is interrupted and then stop, in 3 GB of address space.
func TestAbsurdNumbers(t *testing.T) {
	for _, command := range absurdCommands() {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 700*time.Millisecond)
			defer cancel()
			args := append([]string{"--as=3000000000", harness.Binary}, strings.Fields(command)...)
			cmd := exec.CommandContext(ctx, "prlimit", args...)
			cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
			cmd.WaitDelay = time.Minute
			output, _ := cmd.CombinedOutput()
			code := cmd.ProcessState.ExitCode()
			crashed := strings.Contains(string(output), "goroutine ")
			if crashed || !slices.Contains([]int{0, 2, 3, 130}, code) {
				t.Errorf("%s: exit code %d\n%.600s", command, code, output)
			}
		})
	}
}
