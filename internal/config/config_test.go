package config

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"stampede/internal/message"
	"stampede/internal/request"
	"stampede/internal/schedule"
	"stampede/internal/testkit"
)

func build(t *testing.T, text string) (*Config, error) {
	t.Helper()
	in, err := ReadFile(testkit.File(t, "s.yaml", text))
	if err != nil {
		return nil, err
	}
	return Build(in, Compare, nil)
}

func mustBuild(t *testing.T, text string) *Config {
	t.Helper()
	cfg, err := build(t, text)
	testkit.NoError(t, err)
	return cfg
}

// sent writes out the request that a call makes.
func sent(cfg *Config, call int64) string {
	var d request.Draft
	request.NewSource(cfg.Requests, cfg.Seed, nil).Render(call, time.Unix(0, 0), &d)
	header := regexp.MustCompile(message.CallHeader+".*\n").ReplaceAll(d.Header, nil)
	return fmt.Sprintf("%s %s://%s:%s%s\n%s\n%s",
		d.Method, d.Origin.Scheme(), d.Origin.Host, d.Origin.Port, d.Target, header, d.Body)
}

const clean = `url: http://localhost:8080/x
method: PUT
header:
  - "X-A: 007"
  - "X-B: b"
body: '{"a": [1, true]}'
rate: 100
seed: 1
retry:
  - fixed:delay=2s,retries=3
  - full
`

func utf16LE(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestFilesAsPeopleWriteThem(t *testing.T) {
	want := mustBuild(t, clean)
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"CRLF and a BOM":    "\ufeff" + swap("\n", "\r\n"),
		"UTF-16":            utf16LE(clean),
		"document markers":  "# a comment\n---\n" + strings.TrimSpace(clean),
		"case and plurals":  swap("header:", "Headers:", "PUT", "put", "url: http://", "URL: "),
		"headers as keys":   swap(`- "X-A: 007"`, "X-A: 007", `- "X-B: b"`, "X-B: b"),
		"unquoted headers":  swap(`"X-A: 007"`, "X-A: 007"),
		"inline JSON":       swap(`'{"a": [1, true]}'`, `{"a": [1, true]}`),
		"a body in YAML":    swap(` '{"a": [1, true]}'`, "\n  a:\n    - 1\n    - true"),
		"a list on a line":  swap("\n  - fixed:delay=2s,retries=3\n  - full", " [fixed:delay=2s,retries=3, full]"),
		"a policy's keys":   swap("fixed:delay=2s,retries=3", "fixed: {delay: 2s, retries: 3}"),
		"rate a minute":     swap("100", "6000/m"),
		"anchor and quotes": swap("100", `&r "100"`),
	} {
		t.Run(name, func(t *testing.T) {
			got := mustBuild(t, text)
			testkit.Equal(t, "request", sent(got, 0), sent(want, 0))
			testkit.Equal(t, "load", got.Load, want.Load)
			testkit.Equal(t, "policies", fmt.Sprint(got.Policies), fmt.Sprint(want.Policies))
		})
	}
}

func TestErrorsNameThePlaceAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"rat: 5":                            `s.yaml:2: unknown key "rat"; did you mean rate?`,
		"timeout: 5":                        "s.yaml:2: timeout: 5 has no unit",
		"retry:\n  - full\n  - fixd":        `s.yaml:4: retry: unknown strategy or preset "fixd"; did you mean fixed?`,
		"rate:":                             "s.yaml:2: rate: the value is missing",
		"rate: [1, 2]":                      "expected one value",
		"rate: 1\nRate: 2":                  "s.yaml:3: rate is given twice",
		"rate: 1\nramp: 0:1:1s":             "not both",
		"think: 1s":                         "only a closed loop",
		"body: \"secret":                    "not valid YAML",
		"header: [secret]":                  `"Name: value"`,
		"header: \"A: secret\\r\\nB: c\"":   "line break",
		"duration: '{\"a\": \"secret\"}'":   "use --body",
		"body: '@missing.json'":             "cannot read",
		"method: POST":                      "fixed could never retry this POST",
		"deadline: 400ms":                   "first wait ends past the deadline",
		"---\nrate: 1":                      "one YAML document",
		"body: " + strings.Repeat("[", 1e5): "may nest 64 deep",
		"a: " + strings.Repeat("x", 2<<20):  "larger than the limit",
	} {
		_, err := build(t, "url: localhost:1\n"+text)
		testkit.ErrorContains(t, err, want)
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error holds a secret: %v", err)
		}
	}
}

func TestLoadDefaults(t *testing.T) {
	const ten = 10 * time.Second
	for text, want := range map[string][]any{
		"":                         {"50 calls a second for 10s", 1, ten},
		"concurrency: 8":           {"a closed loop of 8 clients for 10s", 8, ten},
		"herd: 20":                 {"a herd of 20 calls", 20, schedule.Forever},
		"rate: 5\ncalls: 900":      {"5 calls a second, up to 900 calls", 1, schedule.Forever},
		"rate: 5\nconcurrency: 2":  {"5 calls a second for 10s, at most 2 in flight", 2, ten},
		"ramp: 0:100:30s,100:9:1m": {"0 to 100 to 9 calls a second for 1m30s", 1, 9 * ten},
	} {
		cfg := mustBuild(t, "url: localhost:1\n"+text)
		testkit.Equal(t, text, []any{cfg.Describe().Load, cfg.Clients, cfg.Load.Duration}, want)
	}
}

func TestFlagsOverrideTheFile(t *testing.T) {
	in, err := ParseYAML("s.yaml", clean)
	testkit.NoError(t, err)
	cfg, err := Build(in.Override(Input{
		"ramp":   {{Text: "1:2:3s"}},
		"header": {{Text: "x-a: new"}},
		"retry":  {{Text: "equal"}},
		Target:   {{Text: "https://other.test:9", Place: "the target"}},
	}), Run, nil)
	testkit.NoError(t, err)
	testkit.Contains(t, sent(cfg, 0), "PUT https://other.test:9/x Host: other.test:9", "X-B: b x-a: new")
	testkit.Equal(t, "scenario", []any{cfg.Load.Duration, cfg.Policies[0].Name}, []any{3 * time.Second, "equal"})
}

func TestEveryDemoIsAValidScenario(t *testing.T) {
	for _, name := range DemoNames() {
		text, err := DemoText(name)
		testkit.NoError(t, err)
		cfg := mustBuild(t, text)
		testkit.Equal(t, name+" uses the bundled server", cfg.Bundled, true)
		testkit.Equal(t, name+" has a title and a description", cfg.Name != "" && cfg.Description != "", true)
	}
}

func TestEachCommandHasDefaultPolicies(t *testing.T) {
	for mode, want := range map[Mode]string{
		Run:     "none",
		Tune:    "none",
		Compare: "fixed exponential jittered full equal decorrelated",
	} {
		cfg, err := Build(Input{"fault": {{Text: "status"}}}, mode, nil)
		testkit.NoError(t, err)
		var labels []string
		for _, policy := range cfg.Policies {
			labels = append(labels, policy.Label)
		}
		testkit.Equal(t, string(mode), strings.Join(labels, " "), want)
	}
}

func FuzzParseYAML(f *testing.F) {
	f.Add(clean)
	f.Add("retry: &a [*a, {fixed: {delay: !!str 1s}}]\nbody: |\n  x\nfault: hang")
	f.Add("x-a: &a {k: {{seq}}, j: \"\\u00e9\"}\nurl: localhost:1\nheader: *a\nbody:\n  <<: [*a]\n  t: |-\n    x \n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "@") {
			t.Skip("it could name any file")
		}
		in, err := ParseYAML("s.yaml", text)
		if err != nil {
			testkit.ErrorContains(t, err, "s.yaml")
		} else if cfg, err := Build(in, Compare, nil); err == nil {
			cfg.Describe()
		}
	})
}
