package library

import (
	"encoding/json"
	"go/parser"
	"go/token"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"pgregory.net/rapid"

	"stampede/internal/retry"
	"stampede/internal/testkit"
)

const ms = time.Millisecond

func parsed(t *testing.T, text string) retry.Policy {
	t.Helper()
	policy, err := retry.ParsePolicy(text)
	testkit.NoError(t, err)
	return policy
}

func named(t *testing.T, name string) *Library {
	t.Helper()
	l, err := Named(name)
	testkit.NoError(t, err)
	return l
}

func TestEveryPresetHasALibrary(t *testing.T) {
	for _, preset := range retry.Presets {
		testkit.Equal(t, preset.Name+" has none", Of(parsed(t, preset.Name)) == None, false)
	}
	testkit.Equal(t, "a strategy has none", Of(parsed(t, "full")) == None, true)
	testkit.Equal(t, "the library of a variant", Of(parsed(t, "tenacity-jitter")).Name, "tenacity")
}

func TestALibraryHasATemplateExactlyIfItNamesALanguage(t *testing.T) {
	for _, l := range All {
		testkit.Equal(t, l.Name+" has a template", templates().Lookup(l.Name+".tmpl") != nil, l.HasCode())
	}
}

// The conformance suite runs the code of most libraries. This checks what can be checked without them.
func TestAnySettingsGiveWellFormedCodeThatHasTheirTimeout(t *testing.T) {
	lists := []*retry.Triggers{nil}
	for _, on := range []string{"503", "timeout", "check", "4xx+-404+connection", "5xx+999+timeout+reset"} {
		lists = append(lists, new(parsed(t, "full:on="+on).On))
	}
	rapid.Check(t, func(t *rapid.T) {
		l := rapid.SampledFrom(All).Filter((*Library).HasCode).Draw(t, "library")
		times := rapid.SampledFrom([]time.Duration{10 * ms, 250 * ms, 8 * time.Second})
		settings := Settings{
			Strategy: rapid.SampledFrom(l.Strategies).Draw(t, "strategy"),
			Retries:  rapid.IntRange(0, 20).Draw(t, "retries"),
			Base:     times.Draw(t, "base"),
			Cap:      times.Draw(t, "cap"),
			Slack:    times.Draw(t, "slack"),
			Timeout:  rapid.SampledFrom([]time.Duration{0, 7777 * time.Second}).Draw(t, "timeout"),
		}
		config := l.Configure(settings, Habits{On: rapid.SampledFrom(lists).Draw(t, "on")})
		// The advice is given as text, which must be the policy that was simulated.
		again, err := retry.ParsePolicy(config.Policy.String())
		if err != nil || !reflect.DeepEqual(again, config.Policy) {
			t.Fatalf("%s reads back as another policy, or fails with %v", config.Policy, err)
		}
		code := config.Code()
		switch l.Language {
		case "Go":
			_, err = parser.ParseFile(token.NewFileSet(), "", "package main\n"+code, 0)
		case "JSON":
			err = json.Unmarshal([]byte(code), new(any))
		case "YAML":
			err = yaml.Unmarshal([]byte(code), new(any))
		}
		said := code + strings.Join(config.LeftToCaller(), " ")
		hasTimeout := strings.Contains(said, "7777") || strings.Contains(said, "2h9m37s")
		if err != nil || hasTimeout != (settings.Timeout > 0) || len(code) > 2500 || len(code) < len("curl --retry") {
			t.Fatalf("%s gives %v, in:\n%s", config.Policy, err, code)
		}
	})
}

func TestPoliciesThatWaitAlikeMatchTheSameLibraries(t *testing.T) {
	for _, spellings := range [][]string{
		{"fixed:delay=4s,retries=1", "exponential:base=4s,cap=4s,retries=1", "exponential:base=4s,cap=30s,retries=1"},
		{"fixed:delay=2s,retries=4", "exponential:base=2s,factor=1,retries=4", "additive:base=2s,cap=2s,slack=0s,retries=4"},
		{"jittered:base=2s,retries=1", "decorrelated:base=1s,retries=1"},
	} {
		for _, text := range spellings[1:] {
			testkit.Equal(t, text, ThatWaitLike(parsed(t, text)), ThatWaitLike(parsed(t, spellings[0])))
		}
	}
	for text, want := range map[string]string{
		"fixed:delay=4s,retries=1":    "axios-retry curl go-retryablehttp got polly tenacity",
		"fixed:delay=1.5s,retries=1":  "axios-retry go-retryablehttp got polly tenacity",
		"full:base=100ms,retries=3":   "axios-retry envoy go-retryablehttp got polly tenacity",
		"decorrelated:base=8s,cap=1m": "",
		"full:budget=10%":             "",
	} {
		testkit.Equal(t, text, strings.Join(ThatWaitLike(parsed(t, text)), " "), want)
	}

	curl, got := named(t, "curl"), named(t, "got")
	fixed := Settings{Strategy: retry.Fixed, Base: 4 * time.Second, Retries: 1}
	flat := Settings{Strategy: retry.Exponential, Base: 4 * time.Second, Retries: 1}
	testkit.Equal(t, "curl", curl.Configure(fixed, Habits{}).Code(), "curl --retry 1 --retry-delay 4 \"$URL\"\n")
	testkit.Equal(t, "got", got.Configure(flat, Habits{}).Code(), got.Configure(fixed, Habits{}).Code())
}

func TestWritesAreRetriedOnlyWhereThatIsSafeOrAlreadySo(t *testing.T) {
	post := []string{"POST"}
	for _, c := range []struct {
		habits Habits
		listed bool
	}{
		{Habits{WriteMethods: post, KeyedWrites: true}, true},
		{Habits{WriteMethods: post, BareWrites: true}, false},
		{Habits{WriteMethods: post, BareWrites: true, KeyedWrites: true}, false},
		{Habits{WriteMethods: post, BareWrites: true, RepeatsBareWrites: true}, true},
	} {
		for _, l := range []*Library{named(t, "got"), named(t, "urllib3")} {
			config := l.Configure(Settings{Strategy: l.Strategies[0], Base: time.Second, Retries: 2}, c.habits)
			got := []bool{config.Policy.Repeats.All, strings.Contains(config.Code(), `"POST"`)}
			testkit.Equal(t, config.Policy.String()+": POST in the policy, and in the code", got, []bool{c.listed, c.listed})
		}
	}
}
