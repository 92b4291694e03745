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

func newCompiler() *Compiler {
	variables := map[string]string{"QUOTED": "a b\"\n", "BLANK": "\n"}
	return &Compiler{Getenv: func(name string) string { return variables[name] }}
}

func fill(t testing.TB, text string, context Context, call *Call) string {
	t.Helper()
	compiled, err := newCompiler().Compile(text, context)
	testkit.NoError(t, err)
	return string(compiled.Append(nil, call))
}

func withData(value string) *Call { return &Call{Run: NewRun(1, [][]string{{value}}, 0)} }

func FuzzAValueStaysData(f *testing.F) {
	for _, value := range []string{
		"", "..", "a/b?c#d&e=f+g h%", "x\r\nEvil: 1", `", "admin": "1\`, "<a>&", "1,\"b\":2", "007", "é\x00",
	} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		call := withData(value)
		target, err := url.ParseRequestURI(fill(t, "/a/{{data.v}}/b?q={{data.v}}&r=1", Target, call))
		testkit.NoError(t, err)
		testkit.Equal(t, "path", target.Path, "/a/"+value+"/b")
		testkit.Equal(t, "segments", strings.Count(target.EscapedPath(), "/"), 3)
		testkit.Equal(t, "query", target.Query(), url.Values{"q": {value}, "r": {"1"}})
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
	call := withData("<&>")
	call.Number = 7
	call.Due = time.Unix(1_900_000_000, 5e8)
	for text, want := range map[string]string{
		`{"n": {{ seq }}, "t": {{time}}}`:                      `{"n": 7, "t": "2030-03-17T17:46:40Z"}`,
		`[{{time.unix}}, {{time.ms}}]`:                         `[1900000000, 1900000000500]`,
		`{"e": "{{env.QUOTED}}"}`:                              `{"e": "a b\""}`,
		`{"r": {{random 5 5}}, "c": {{choice "x y"}}}`:         `{"r": 5, "c": "x y"}`,
		`{"a":{"b":{{seq}}}} {{name}} {{sequence}} {{ {{#if}}`: `{"a":{"b":7}} {{name}} {{sequence}} {{ {{#if}}`,
		`{{data.whole}}`:                                       `<&>`,
	} {
		testkit.Equal(t, text, fill(t, text, JSON, call), want)
	}
	testkit.Equal(t, "a URL", fill(t, "/a b?q=ü &r=%2f|", Target, call), "/a%20b?q=%C3%BC%20&r=%2f|")
	var element string
	testkit.NoError(t, xml.Unmarshal([]byte(fill(t, "<a>{{data.v}}</a>", XML, call)), &element))
	testkit.Equal(t, "XML", element, "<&>")
}

func TestRenderingDoesNotAllocate(t *testing.T) {
	const text = `{"a": "{{seq}} {{uuid}} {{time}} {{time.ms}} {{random 1 9}} {{choice a b}} {{data.v}}"}`
	call := withData(`a "b"`)
	for _, context := range []Context{Text, Target, Header, JSON, Form} {
		compiled, err := newCompiler().Compile(text, context)
		testkit.NoError(t, err)
		var out []byte
		testkit.Equal(t, "allocations", testing.AllocsPerRun(10, func() { out = compiled.Append(out[:0], call) }), 0)
	}
}

func TestACompilerWithoutGetenvHasNoVariables(t *testing.T) {
	t.Setenv("STAMPEDE_TEST", "set")
	_, err := new(Compiler).Compile("{{env.STAMPEDE_TEST}}", Text)
	testkit.ErrorContains(t, err, "STAMPEDE_TEST is unset")
}

func TestDrawsFollowTheSeedButUUIDsAreNew(t *testing.T) {
	const draws, ids = "{{random 1 999999999}} {{choice a b c}}", "{{uuid}} {{uuid}} {{uuid 2}}"
	a, b := withData(""), withData("")
	testkit.Equal(t, "draws", fill(t, draws, Text, a), fill(t, draws, Text, b))
	first := strings.Fields(fill(t, ids, Text, a))
	second := strings.Fields(fill(t, ids, Text, b))
	version4 := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	testkit.Equal(t, "is version 4", version4.MatchString(first[0]), true)
	testkit.Equal(t, "is repeated within a call", first[0] == first[1], true)
	testkit.Equal(t, "equals {{uuid 2}}", first[0] == first[2], false)
	testkit.Equal(t, "is repeated in another run", first[0] == second[0], false)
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
		"{{env.UNSET}}":                 "UNSET is unset",
		"{{env.BLANK}}":                 "BLANK is unset or empty",
		"{{random}}":                    "{{random 1 100}}",
		"{{random 2 1}}":                "the lowest value and then the highest",
		"{{random 1 9007199254740993}}": "between -9007199254740992 and 9007199254740992",
		"{{choice}}":                    "list the choices",
		"{{time.week}}":                 "time.unix",
	} {
		_, err := newCompiler().Compile(text, Text)
		testkit.ErrorContains(t, err, want)
	}
}
