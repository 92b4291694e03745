package template

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"stampede/internal/testkit"
)

func fill(t testing.TB, text string, context Context, call *Call) string {
	t.Helper()
	compiled, err := new(Compiler).Compile(text, context)
	testkit.NoError(t, err)
	return string(compiled.Append(nil, call))
}

func withData(value string) *Call { return &Call{Run: NewRun(1, [][]string{{value}}, 0)} }

func FuzzAValueStaysData(f *testing.F) {
	for _, value := range []string{"", "..", "a/b?c#d&e=f+g h%", "x\r\nEvil: 1", `", "admin": "1\`, "<a>&", "1,\"b\":2", "007", "é\x00"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		call := withData(value)
		target, err := url.ParseRequestURI(fill(t, "/a/{{data.v}}/b?q={{data.v}}&r=1", Target, call))
		testkit.NoError(t, err)
		testkit.Equal(t, "URL", []any{target.Path, strings.Count(target.EscapedPath(), "/"), target.Query()},
			[]any{"/a/" + value + "/b", 3, url.Values{"q": {value}, "r": {"1"}}})
		if header := fill(t, "{{data.v}}", Header, call); !httpguts.ValidHeaderFieldValue(header) {
			t.Errorf("%q cannot be a header's value", header)
		}
		if !utf8.ValidString(value) {
			return
		}
		var body map[string]any
		decoder := json.NewDecoder(strings.NewReader(fill(t, `{"a\"": "\\{{data.v}}", "bare": {{data.v}}}`, JSON, call)))
		decoder.UseNumber()
		testkit.NoError(t, decoder.Decode(&body))
		testkit.Equal(t, "JSON", []any{body[`a"`], len(body)}, []any{`\` + value, 2})
	})
}

func TestValues(t *testing.T) {
	t.Setenv("STAMPEDE_TEST", "a b\"\n")
	call := withData("<&>")
	call.Number, call.Due = 7, time.Unix(1_900_000_000, 5e8)
	for text, want := range map[string]string{
		`{"n": {{ seq }}, "t": {{time}}, "u": [{{time.unix}}, {{time.ms}}]}`:         `{"n": 7, "t": "2030-03-17T17:46:40Z", "u": [1900000000, 1900000000500]}`,
		`{"e": "{{env.STAMPEDE_TEST}}", "r": {{random 5 5}}, "c": {{choice "x y"}}}`: `{"e": "a b\"", "r": 5, "c": "x y"}`,
		`{"a":{"b":{{seq}}}} {{name}} {{sequence}} {{ {{#if}}`:                       `{"a":{"b":7}} {{name}} {{sequence}} {{ {{#if}}`,
		`{{data.whole}}`: `<&>`,
	} {
		testkit.Equal(t, text, fill(t, text, JSON, call), want)
	}
	testkit.Equal(t, "a URL", fill(t, "/a b?q=ü &r=%2f|", Target, call), "/a%20b?q=%C3%BC%20&r=%2f|")
	var element string
	testkit.NoError(t, xml.Unmarshal([]byte(fill(t, "<a>{{data.v}}</a>", XML, call)), &element))
	testkit.Equal(t, "XML", element, "<&>")
}

func TestDrawsFollowTheSeedButUUIDsAreNew(t *testing.T) {
	const draws, ids = "{{random 1 999999999}} {{choice a b c}}", "{{uuid}} {{uuid}} {{uuid 2}}"
	a, b := withData(""), withData("")
	testkit.Equal(t, "draws", fill(t, draws, Text, a), fill(t, draws, Text, b))
	first, second := strings.Fields(fill(t, ids, Text, a)), strings.Fields(fill(t, ids, Text, b))
	version4 := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	testkit.Equal(t, "version 4, repeated, numbered, in another run",
		[]bool{version4.MatchString(first[0]), first[0] == first[1], first[0] == first[2], first[0] == second[0]}, []bool{true, true, false, false})
	counts := map[string]int{}
	for a.Number = range 3000 {
		counts[fill(t, "{{random -1 1}}", Text, a)]++
	}
	for _, value := range []string{"-1", "0", "1"} {
		testkit.Between(t, "draws of "+value, counts[value], 900, 1100)
	}
}

func TestBadTemplatesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{{env.STAMPEDE_UNSET}}": "STAMPEDE_UNSET is unset", "{{random}}": "{{random 1 100}}", "{{random 2 1}}": "least",
		"{{choice}}": "list the choices", "{{time.week}}": "time.unix",
	} {
		_, err := new(Compiler).Compile(text, Text)
		testkit.ErrorContains(t, err, want)
	}
}
