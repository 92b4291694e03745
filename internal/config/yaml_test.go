package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stampede/internal/request/template"
	"stampede/internal/testkit"
)

func bodyOf(t *testing.T, text string) string {
	t.Helper()
	_, body, _ := strings.Cut(sent(mustBuild(t, "url: localhost:1\nmethod: PUT\n"+text), 7), "\r\n\n")
	return body
}

func TestAValueInABodyKeepsItsSpelling(t *testing.T) {
	same := strings.Fields(`0 -0 1.10 1e3 -1.5E+3 12345678901234567890123 true false null ` +
		`"1" "<a>&é" "\u2028\u00a0\t\"\\" [] {}`)
	text := strings.Fields(`01234 +15551234567 0x1F 0o7 1_000 .5 1. .inf .nan 2024-01-02 12:30 yes no off a<<`)
	values := map[string]string{
		"": "null", "~": "null", "True": "true", "a\tb": `"a\tb"`,
		"!!str 12": `"12"`, "!!str null": `"null"`, `!!int "12"`: "12",
		`"\ud83d\ude00\u00e9\/"`: `"😀é/"`, `"\x01\e"`: `"\u0001\u001b"`, `'C:\users'`: `"C:\\users"`,
		"|\n    1\n    2": `"1\n2\n"`, ">-\n    a\n    b ": `"a b "`,
		"{z: 1, 01: 2, true: 3, '<<': 4}": `{"z": 1, "01": 2, "true": 3, "<<": 4}`,

		"{{seq}}": "7", "[{{random 5 5}}, x-{{seq}}, {n: {{seq}}}]": `[5, "x-7", {"n": 7}]`,
		`"{{seq}}"`: `"7"`, `!!int "{{seq}}"`: "7", "{{choice 007}}": `"007"`, `'{{choice "a b"}}'`: `"a b"`,
		"{{name}}": `"{{name}}"`, "{{lbrace}}{seq}}": `"{{seq}}"`, `{a: {b: "{{"}}`: `{"a": {"b": "{{"}}`,
	}
	for _, value := range same {
		values[value] = value
	}
	for _, value := range text {
		values[value] = `"` + value + `"`
	}
	for written, want := range values {
		testkit.Equal(t, written, bodyOf(t, "body:\n  v: "+written+"\n"), `{"v": `+want+`}`)
	}
}

func TestOtherKeysKeepTheirSpelling(t *testing.T) {
	cfg := mustBuild(t, "name: 1.10\nmethod: PUT\nurl: localhost:1/{{seq}}\n"+
		"header: {X-Zip: 01234, 007: +1, X-N: {{seq}}}\nbody: 0x1F")
	testkit.Contains(t, cfg.Name+" "+sent(cfg, 7), "1.10 PUT http://localhost:1/7", "X-Zip: 01234", "007: +1", "X-N: 7", "0x1F")
}

func TestAJSONBodyArrivesAsTheSameValue(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"{{", "}}", "{", "choice ", "env.", `"`, `\`, `\u`, "\n", "\t", "#", ": ", "'", "😀", "\u2028", "\x00",
	})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(rt *rapid.T) {
		key, first, second := text.Draw(rt, "key"), text.Draw(rt, "first"), text.Draw(rt, "second")
		for _, s := range []string{key, first, second} {
			if template.Check(s, template.JSON) != nil || template.ReplaceAround(s, func(string) string { return "" }) != "" {
				rt.Skip("a template, or nearly one")
			}
		}
		want := map[string][]string{key: {first, second}}
		file, _ := json.Marshal(map[string]any{"url": "localhost:1", "method": "PUT", "body": want})
		_, body, _ := strings.Cut(sent(mustBuild(t, string(file)), 0), "\r\n\n")
		var got map[string][]string
		if err := json.Unmarshal([]byte(body), &got); err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			rt.Fatalf("%s is sent as %s", file, body)
		}
	})
}

func TestAliasesAndMergesInABody(t *testing.T) {
	const anchors = "x-a: &a {k: a, p: a}\nx-b: &b {k: b, q: b}\nx-c: &c {<<: *a, p: c}\n"
	for text, want := range map[string]string{
		"[&n 1, *n, &n 2, *n]":      "[1, 1, 2, 2]",
		"[&n [&n 1], *n]":           "[[1], 1]",
		"{<<: [*a, *b]}":            `{"k": "a", "p": "a", "q": "b"}`,
		"{k: own, <<: [*b, *a]}":    `{"k": "own", "q": "b", "p": "a"}`,
		"{<<: *c, K: other}":        `{"k": "a", "p": "c", "K": "other"}`,
		"[*a, {<<: {z: 01}, y: 2}]": `[{"k": "a", "p": "a"}, {"z": "01", "y": 2}]`,
	} {
		testkit.Equal(t, text, bodyOf(t, anchors+"body: "+text), want)
	}
}

func TestMergesOfSettingsAndHeaders(t *testing.T) {
	cfg := mustBuild(t, `
x-load: &load {Rate: 5, duration: 3s}
x-common: &common {X-A: shared, X-B: shared}
x-checks: &checks [status=200]
<<: *load
rate: 7
url: localhost:1
requests:
  - &first {url: /a, method: PUT, headers: *common, check: [*checks, body~x]}
  - <<: *first
    url: /b
    header: {<<: *common, x-b: own}
`)
	testkit.Equal(t, "load", cfg.Describe().Load, "7 calls a second for 3s")
	both := sent(cfg, 0) + sent(cfg, 1)
	testkit.Contains(t, both, "PUT http://localhost:1/a", "PUT http://localhost:1/b", "X-A: shared x-b: own")
	testkit.Equal(t, "requests with the shared X-B", strings.Count(both, "X-B: shared"), 1)
}

// chain returns anchors that each use the one before in the given way.
func chain(length int, use string) string {
	text := "x-0: &a0 {k: v}\n"
	for i := range length {
		text += fmt.Sprintf("x-%d: &a%d %s\n", i+1, i+1, strings.ReplaceAll(use, "*", fmt.Sprintf("*a%d", i)))
	}
	return text
}

func TestYAMLThatWouldBeMisreadIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"name: *n\ndescription: &n secret":    "s.yaml:2: an alias names no anchor above it",
		"body: &a [*a]":                       "s.yaml:2: an alias is inside its own anchor",
		"body: &a {<<: *a}":                   "inside its own anchor",
		chain(30, "[*, *, *]"):                "may be 64 MiB",
		chain(30, "{<<: [*, *, *]}"):          "may be 64 MiB",
		chain(100, "[*]"):                     "may nest 64 deep",
		"body: {<<: secret}":                  "<< merges keys",
		"x-a: &a {}\nbody: {<<: *a, <<: *a}":  "<<: [*a, *b]",
		"body:\n  1: a\n  '1': b":             "s.yaml:4: this key is given twice, first on line 3",
		"x-api-key: secret":                   "put it under header",
		"header: {X-Meta: {a: secret}}":       "quote a value that starts with {",
		"body:\n  a: !secret":                 "s.yaml:3: this tag has no meaning here",
		"body:\n  a: &secret\n  b: 1":         "quote a value that starts with &",
		"body: {a: !!int 0x1F}":               "as JSON does",
		`body: {a: "C:\users\\secret"}`:       "s.yaml:2: a \\x or \\u in double quotes names no character",
		`body: {a: "\udc00"}`:                 "names no character",
		"body: {a: caf\xe9}":                  "s.yaml:2: the text is not UTF-8",
		`body: ["{{choice secret", "b}}"]`:    "missing its closing }}",
		"body:\n  a: 1\n  b: {{randon 1 5}}":  "s.yaml:4: body: unknown template \"randon 1 5\"",
		"header:\n  A: b\n  C: {{evn.TOKEN}}": "s.yaml:4: header: unknown template",
	} {
		_, err := build(t, "url: localhost:1\n"+text)
		testkit.ErrorContains(t, err, want)
		testkit.Equal(t, text+" has its secret in the error", strings.Contains(fmt.Sprint(err), "secret"), false)
	}
}

func TestAliasesCannotMakeAListPastTheLimit(t *testing.T) {
	hundredOf := func(item string) string { return "[" + strings.Repeat(item+", ", 99) + item + "]" }
	_, err := ParseYAML("s.yaml", "x-a: &a "+hundredOf("a=b")+"\nretry: "+hundredOf("*a"))
	testkit.ErrorContains(t, err, "s.yaml:2", "a list may hold 5000 entries")
}

func TestANoBreakSpaceIsNamed(t *testing.T) {
	for text, line := range map[string]string{
		"url:\u00a0http://localhost:1":                           "s.yaml:1:",
		"url: localhost:1\nrate:\u00a05":                         "s.yaml:2:",
		"url: localhost:1\nrate:\u00a05\nduration: 1s":           "s.yaml:2:",
		"url: localhost:1\nrate\u00a0: 5":                        "s.yaml:2:",
		"url: localhost:1\r\nrate:\u202f5\r\n":                   "s.yaml:2:",
		"url: localhost:1\nheader:\n\u00a0\u00a0X-A: secret":     "s.yaml:3:",
		"url: localhost:1\nretry:\n  -\u00a0full":                "s.yaml:3:",
		"url: localhost:1\nrequests:\n  -\u00a0url: /a":          "s.yaml:3:",
		"url: localhost:1\nrequests:\n  - url:\u00a0/a":          "s.yaml:3:",
		"url:\u00a0localhost:1\nrate:\u00a05\nduration:\u00a01s": "s.yaml:1:",
	} {
		_, err := build(t, text)
		testkit.ErrorContains(t, err, line+" this line has a no-break space")
	}
}

func TestANoBreakSpaceInAValueIsNeitherChangedNorBlamed(t *testing.T) {
	const body = "body: |\n  Prix\u00a0: 5\n"
	testkit.Equal(t, "body", bodyOf(t, body), "Prix\u00a0: 5\n")

	_, err := build(t, "url: localhost:1\n"+body+"rat: 5")
	testkit.ErrorContains(t, err, `s.yaml:4: unknown key "rat"`)
}
