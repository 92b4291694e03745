// Package conformance compares the presets with the real libraries, and checks
// that audit reads those libraries rightly.
package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"stampede/internal/audit"
	"stampede/internal/backoff"
	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/testkit"
	"stampede/test/harness"
)

// python has the libraries in clients/environment.yml. make test-conformance installs it.
const python = "clients/.python/bin/python"

// clients maps each policy to a command that makes one call with its library.
func clients(t *testing.T) map[string][]string {
	t.Helper()
	bin := t.TempDir()
	build := func(name string, args ...string) string {
		harness.Run(t, exec.Command("go", append([]string{"build", "-o", filepath.Join(bin, name)}, args...)...), 0)
		return filepath.Join(bin, name)
	}
	commands := map[string][]string{
		"openai-python":             {python, "clients/call.py", "openai"},
		"anthropic-python":          {python, "clients/call.py", "anthropic"},
		"urllib3":                   {python, "clients/call.py", "urllib3"},
		"tenacity":                  {python, "clients/call.py", "tenacity"},
		"tenacity-jitter:retries=2": {python, "clients/call.py", "tenacity-jitter"},
		"urllib3:base=200ms,retries=3,on=503+connection+timeout": {python, "clients/call.py", "urllib3-backoff"},

		"curl:retries=3":   {"curl", "--retry", "3", "-X", "{method}", "{url}"},
		"go-retryablehttp": {build("retryablehttp", "./clients/retryablehttp")},
		"cenkalti-backoff": {build("cenkalti", "./clients/cenkalti")},
		"aws-2026":         {build("aws", "./clients/aws")},
		"aws-classic":      {build("classic", "-modfile", "clients/aws/classic.mod", "./clients/aws")},
	}
	for _, name := range []string{"got", "axios-retry", "axios-retry-exp", "openai", "anthropic", "stripe-node"} {
		commands[name] = []string{"node", "clients/node/call.js", name}
	}
	return commands
}

func TestPresetsMatchTheirLibraries(t *testing.T) {
	commands, checked := clients(t), map[string]bool{}
	// The SDKs that are slowest to start all have jitter. Beside them, a library that has none would seem to.
	for group, jitters := range map[string]bool{"with jitter": true, "without": false} {
		t.Run(group, func(t *testing.T) {
			for text, command := range commands {
				policy, err := retry.ParsePolicy(text)
				testkit.NoError(t, err)
				checked[policy.Name] = true
				if hasJitter(policy) == jitters {
					t.Run(text, func(t *testing.T) { checkAudit(t, policy, command) })
				}
			}
		})
	}
	for _, preset := range retry.Presets {
		testkit.Equal(t, "whether "+preset.Name+" says that it was checked", preset.Checked, checked[preset.Name])
	}
}

func hasJitter(policy retry.Policy) bool {
	return policy.Strategy.Wait(2, 0, 0) != policy.Strategy.Wait(2, 0, 1)
}

func checkAudit(t *testing.T, policy retry.Policy, command []string) {
	t.Parallel()
	// Timers on a shared machine are sometimes late. A real difference shows on every try.
	var differences []string
	for range 3 {
		differences = compare(policy, watch(t, command))
		if differences == nil {
			return
		}
		t.Log("trying again after", differences)
	}
	t.Error(differences)
}

func watch(t *testing.T, command []string) *audit.Report {
	t.Helper()
	path, began := filepath.Join(t.TempDir(), "audit.json"), time.Now()
	harness.Stampede(t, append([]string{"audit", "-o", path, "--"}, command...)...)
	seen := new(audit.Report)
	testkit.NoError(t, json.Unmarshal([]byte(testkit.Read(t, path)), seen))
	t.Logf("audit took %.0f s, and named %s", time.Since(began).Seconds(), seen.Policy)
	return seen
}

func compare(policy retry.Policy, seen *audit.Report) (differences []string) {
	expect := func(what string, library, preset any) {
		if library != preset {
			differences = append(differences, fmt.Sprintf("%s: the library has %v and the preset %v", what, library, preset))
		}
	}
	expect("giving up", seen.GaveUp, policy.Retries != retry.Unlimited)
	if seen.GaveUp {
		expect("attempts", seen.Attempts, policy.Retries+1)
	}
	jitters := false
	for n, bounds := range backoff.Bounds(policy.Strategy, min(5, len(seen.Waits))) {
		wait, width := seen.Waits[n-1], result.MS(bounds.Max-bounds.Min)
		inBounds := wait.MinMS >= result.MS(bounds.Min)-3 && wait.MedianMS <= result.MS(bounds.Max)+40
		within := inBounds && wait.MaxMS-wait.MinMS >= width/4
		expect(fmt.Sprintf("wait %d, %+v, within %v", n, wait, bounds), within, true)
		jitters = jitters || width > 0
	}
	if seen.Jitter != nil { // a busy machine can leave it open, and the waits above have shown their spread
		expect("jitter", *seen.Jitter, jitters)
	}
	for _, name := range slices.Concat(seen.Retried, seen.NotRetried) {
		if name == outcome.Truncated.String() {
			continue // broken bodies have a test of their own
		}
		status, _ := strconv.Atoi(name)
		failure := cmp.Or(outcome.Outcome(status), outcome.Reset)
		expect("retrying "+name, slices.Contains(seen.Retried, name), policy.On.Has(failure))
	}
	obeys := policy.Hints.ReadsRetryAfter(503)
	expect("obeying Retry-After", seen.RetryAfter != nil && *seen.RetryAfter != "ignore", obeys)
	expect("obeying it only in part", seen.RetryAfter != nil && *seen.RetryAfter == audit.Partly, false)
	expect("obeying it as a date", seen.RetryAfterDate != nil && *seen.RetryAfterDate, obeys)
	repeatsPOST := policy.Repeats.All || policy.Repeats.After.Has(outcome.Reset)
	expect("retrying a POST", seen.RetriesPOST != nil && *seen.RetriesPOST, repeatsPOST)
	expect("keeping a key", seen.IdempotencyKey != nil && *seen.IdempotencyKey == "kept", policy.Keys != retry.KeyNone)
	nearest, _ := retry.ParsePolicy(seen.Policy)
	if open := seen.Open(audit.AboutAttempts); open != nil && open.Cause == audit.WatchEnded {
		// Endless retries with growing waits cannot be counted, and the policy must say so.
		expect("a caution on audit's policy", slices.Contains(seen.PolicyGaps, audit.GapAttempts), true)
	} else {
		expect("the retries of audit's policy", nearest.Retries, policy.Retries)
	}
	return differences
}
