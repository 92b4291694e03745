package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stampede/internal/retry"
	"stampede/internal/testkit"
	"stampede/internal/tune/library"
	"stampede/test/harness"
)

const ms = time.Millisecond

const pastedTimeout = 400 * ms

// TestTunesAdviceHoldsInTheRealLibrary takes the code from tune itself, as a user would.
func TestTunesAdviceHoldsInTheRealLibrary(t *testing.T) {
	for _, l := range library.All {
		if _, runs := drivers[l.Name]; runs != l.CodeIsTested() {
			t.Errorf("%s says that its code is run: %v", l.Name, l.CodeIsTested())
		}
		if !l.CodeIsTested() {
			continue
		}
		t.Run(l.Name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "advice.json")
			// A short outage keeps the waits short.
			harness.Stampede(t, "tune", "--library", l.Name, "--seed", "1", "--seeds", "1", "--no-confirm", "-o", path,
				"--rate", "20", "-d", "3s", "--timeout", pastedTimeout.String(), "--retry", "fixed:delay=0s,retries=1",
				"--fault", "status:code=503,at=1s,for=200ms", "--threshold", "success>=97%", "--threshold", "max<3s")
			var advice struct {
				Policy   string
				Settings struct{ Code string }
			}
			testkit.NoError(t, json.Unmarshal([]byte(testkit.Read(t, path)), &advice))
			policy, err := retry.ParsePolicy(advice.Policy)
			testkit.NoError(t, err)
			t.Log(policy)
			if policy.Retries == 0 {
				t.Fatal("there is nothing to watch in a policy that never retries")
			}
			holdToPromise(t, policy, paste(t, l.Name, advice.Settings.Code), outage, silence, hint, refusal)
		})
	}
}

// TestEveryFormOfSettingsHoldsInTheRealLibrary goes through the code that one search does not happen to choose.
func TestEveryFormOfSettingsHoldsInTheRealLibrary(t *testing.T) {
	for _, l := range library.All {
		if !l.CodeIsTested() {
			continue
		}
		for _, form := range formsOf(t, l) {
			config := l.Configure(form.settings, form.habits)
			t.Run(config.Policy.String(), func(t *testing.T) {
				t.Parallel()
				holdToPromise(t, config.Policy, paste(t, l.Name, config.Code()), form.troubles...)
			})
		}
	}
}

// form is one shape that a library's code can take, and the troubles that show what is particular to it.
type form struct {
	settings library.Settings
	habits   library.Habits
	troubles []trouble
}

func formsOf(t *testing.T, l *library.Library) []form {
	t.Helper()
	settings := library.Settings{Base: 160 * ms, Cap: 400 * ms, Slack: 160 * ms, Retries: 3, Timeout: pastedTimeout}
	forms := []form{{library.Settings{Strategy: l.Strategies[0], Timeout: pastedTimeout}, library.Habits{}, []trouble{outage}}}
	if l.Adjusts.Base || len(l.Strategies) > 1 {
		for _, settings.Strategy = range l.Strategies {
			forms = append(forms, form{settings, library.Habits{}, []trouble{outage}})
		}
	}
	if !l.SetsTriggers {
		return forms
	}
	settings.Base, settings.Retries = 10*ms, 1
	for _, on := range []string{"409+timeout", "4xx+5xx+-409+connection", "503"} {
		policy, err := retry.ParsePolicy("full:on=" + on)
		testkit.NoError(t, err)
		troubles := []trouble{outage, conflict, silence, brokenConnection}
		forms = append(forms, form{settings, library.Habits{On: &policy.On}, troubles})
	}
	post := []string{"POST"}
	return append(forms,
		form{settings, library.Habits{}, []trouble{brokenConnection, cutBody, longHint}},
		form{settings, library.Habits{WriteMethods: post, KeyedWrites: true, AddsKey: true}, []trouble{keyedWrite}},
		form{settings, library.Habits{WriteMethods: post, BareWrites: true}, []trouble{bareWrite}},
		form{settings, library.Habits{WriteMethods: post, BareWrites: true, RepeatsBareWrites: true}, []trouble{bareWrite}},
	)
}

// drivers name the files in pasted that make calls with the client that each library's code sets up.
var drivers = map[string]string{
	"got": "got.js", "axios-retry": "axios.js", "openai": "sdk.js", "anthropic": "sdk.js", "stripe-node": "stripe.js",
	"urllib3": "urllib3.py", "tenacity": "tenacity.py", "openai-python": "sdk.py", "anthropic-python": "sdk.py",
	"go-retryablehttp": "retryablehttp.go", "cenkalti-backoff": "cenkalti.go", "aws-2026": "aws.go", "aws-classic": "aws.go",
	"curl": "curl.sh",
}

// paste puts code, unchanged, into a program. The command that it returns takes a method,
// an idempotency key or "", and URLs, and calls all of those at once.
func paste(t *testing.T, name, code string) []string {
	t.Helper()
	read := func(file string) string { return testkit.Read(t, filepath.Join("pasted", file+".txt")) }
	write := func(dir, file, text string) string {
		testkit.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
		return filepath.Join(dir, file)
	}
	driver, dir := read(drivers[name]), t.TempDir()
	switch filepath.Ext(drivers[name]) {
	case ".js":
		modules, err := filepath.Abs("clients/node/node_modules")
		testkit.NoError(t, err)
		testkit.NoError(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))
		return []string{"node", write(dir, "client.mjs", code+driver+read("main.js"))}
	case ".py":
		return []string{python, write(dir, "client.py", code+driver+read("main.py"))}
	case ".sh":
		return []string{"sh", write(dir, "client.sh", fmt.Sprintf(driver, strings.TrimSpace(code)))}
	}
	if name == "go-retryablehttp" && !strings.Contains(code, "func send(") { // the code has one only to hold writes back
		driver = strings.Replace(driver, "send(client, request)", "client.StandardClient().Do(request)", 1)
	}
	build := []string{"build", "-o", filepath.Join(dir, "client")}
	if name == "aws-classic" {
		build = append(build, "-modfile", "clients/aws/classic.mod")
	}
	files := []string{
		write(dir, "settings.go", "package main\n\n"+code),
		write(dir, "call.go", driver),
		write(dir, "main.go", read("main.go")),
	}
	harness.Run(t, exec.Command("go", slices.Concat(build, files)...), 0)
	return []string{filepath.Join(dir, "client")}
}
