package targets

import (
	"fmt"
	"strings"
	"testing"

	"stampede/internal/files"
	"stampede/internal/testkit"
)

// read describes each request of a file in one line.
func read(text string, replay Replay) ([]string, error) {
	file, err := Parse("t", text, replay, files.ReadBytes)
	var all []string
	for _, r := range file.Requests {
		line := strings.TrimSpace(r.Method + " " + r.URL)
		for _, field := range r.Header {
			line += fmt.Sprintf(" [%s=%s]", field.Name, field.Value)
		}
		all = append(all, strings.TrimSuffix(line+" "+r.Body, " "))
	}
	return all, err
}

const form = "[Content-Type=application/x-www-form-urlencoded]"

// samples are files of each format, and their requests.
var samples = map[string][]string{
	// Lists
	"http://a/1\n\n# no\nlocalhost:8/x\nb.test\n/path\n{{env.U}}/y": {
		"http://a/1", "localhost:8/x", "b.test", "/path", "{{env.U}}/y",
	},
	"  get http://a/ HTTP/1.1\r\n# c\r\nPURGE\thttp://b/ c\r\nM-SEARCH a:1/": {
		"GET http://a/", "PURGE http://b/ c", "M-SEARCH a:1/",
	},
	"GET http://a/\nX-Port:80\nAUTH : x\nReferer: http://r/\nR:http://r\nGET http://b/": {
		"GET http://a/ [X-Port=80] [AUTH=x] [Referer=http://r/] [R=http://r]", "GET http://b/",
	},
	"http://a/\nX-A: 1\nAuthorization: Basic a@b\nhttp://b/": {
		"http://a/ [X-A=1] [Authorization=Basic a@b]", "http://b/",
	},

	// JSON lines
	`{"method":"post","url":"http://a/","body":"aGk=","header":{"A":["1",""],"B":[1.10]},"note":1}` + "\n\n" +
		`{"url":"http://b/","body":null}`: {
		"POST http://a/ [A=1] [A=] [B=1.10] hi", "http://b/",
	},

	// curl commands
	"curl 'http://a/?x\\[\\]=1' \\\r\n  -H 'a: it'\\''s' \\ \n  -b 'c=1' --data-raw $'\\u00e9\\n\\'100%s' ;\n" +
		"curl \"http://b/\\$\" -XPUT -sSdx | jq .": {
		"POST http://a/?x[]=1 [Cookie=c=1] " + form + " [a=it's] é\n'100%s", "PUT http://b/$ " + form + " x",
	},
	"$ curl -G a.test -d q=1 --data-urlencode 'r=a b&{{seq}}' -u u:p": {
		"GET a.test?q=1&r=a+b%26{{seq}} [Authorization=Basic dTpw]",
	},
	"curl --json '{}' -H 'accept: x' --url a.test && curl -I b.test": {
		"POST a.test [Content-Type=application/json] [accept=x] {}", "HEAD b.test",
	},
	"curl ^\"http://a/?x=1^&y=^%^20^\" ^\r\n  -H ^\"a: ^\\^\"b^\\^\"^\" ^\r\n  --data-raw ^\"^{^\\^\"k^\\^\":1^\n\n^}^\" &\r\n" +
		"curl ^\"http://b/^\"": {
		"POST http://a/?x=1&y=%20 " + form + " [a=\"b\"] {\"k\":1\n}", "GET http://b/",
	},

	// A recording
	har(
		entry("http://a/{{seq}}", headers(":path: /", "Host: a", "x: 1")+","+text("t/x", "hi")),
		entry("data:text/plain,x", ""),
		entry("http://a/f", `"postData":{"params":[{"name":"a b","value":"&"}]}`),
	): {
		"GET http://a/{{seq}} [Host=a] [x=1] [Content-Type=t/x] hi", "GET http://a/f a+b=%26",
	},
}

func har(entries ...string) string {
	return "{\n \"log\": {\"entries\": [" + strings.Join(entries, ",") + "]}}"
}

func entry(url, more string) string {
	return `{"request":{` + strings.TrimPrefix(more+`,"method":"GET","url":"`+url+`"`, ",") + `}}`
}

func TestEachFormat(t *testing.T) {
	for text, want := range samples {
		got, err := read(text, Replay{})
		testkit.Equal(t, text, []any{got, err}, []any{want, nil})
	}
}

func TestBodiesComeFromFiles(t *testing.T) {
	body := testkit.File(t, "b", "a\r\nb")
	for text, want := range map[string][]string{
		"POST http://a/\nA: 1\n@" + body + "\nGET http://b/":           {"POST http://a/ [A=1] a\r\nb", "GET http://b/"},
		"curl a.test -d '@" + body + "' --data-binary '@" + body + "'": {"POST a.test " + form + " ab&a\r\nb"},
	} {
		got, err := read(text, Replay{})
		testkit.Equal(t, text, []any{got, err}, []any{want, nil})
	}
}

func TestARecordingIsKeptToItsOwnHost(t *testing.T) {
	own := entry("http://own/", "")
	other := entry("http://other/", "")
	beacon := entry("http://other/", `"headers":[{"name":"referer","value":"http://own/page"}]`)
	page := strings.Replace(own, "{", `{"_resourceType":"document",`, 1)
	for name, c := range map[string]struct {
		text   string
		replay Replay
		want   string
	}{
		"first and most":      {har(own, other, own), Replay{}, "own own"},
		"outnumbered page":    {har(page, other, other), Replay{}, "own"},
		"a beacon came first": {har(beacon, beacon, own), Replay{}, "own"},
		"by the target":       {har(page, other), Replay{Target: "http://other"}, "other"},
		"by choice":           {har(page, other), Replay{Hosts: []string{"all"}}, "own other"},
	} {
		got, err := read(c.text, c.replay)
		testkit.NoError(t, err)
		testkit.Equal(t, name, strings.NewReplacer("GET http://", "", "/", "").Replace(strings.Join(got, " ")), c.want)
	}
	_, err := read(har(other, own, own), Replay{})
	testkit.ErrorContains(t, err, "--har-host: other, own")
}

func TestErrorsNameTheLineAndQuoteNothing(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "holds no requests",
		"GET http://a/\n\nAuthorization: secret": "t:3: expected a URL",
		"GET http://a/\nsecret secret":           "t:2: write a header",
		"POST http://a/\n{\"a\": \"secret\"}":    "t:2: a body goes in a file",
		"POST http://a/\n@missing":               "t:2: cannot read missing",
		`{"url":"http://a/","headers":{}}`:       "t:1: unknown key \"headers\"; did you mean header?",
		`{"url":"http://a/","body":"secret!"}`:   "base64",
		"{\"url\":\"a\"}\n{\"url\": \"secret":    "t:2: expected one JSON object",
		"curl a.test\ncurl -H \"A: $secret\" b":  "t:2: stampede runs no shell",
		"curl $(touch secret)":                   "runs no shell",
		"curl 'secret":                           "quote left open",
		"curl a.test?a=1&b=secret":               "in quotes",
		"curl a.test\n  -H 'A: secret'":          "t:2: expected a curl command",
		"curl a.test -F a=secret":                "--form is not supported",
		"fetch(\"secret\")":                      "Copy as cURL",
		"{\"log\":\n{\"entries\":[\"secret":      "t:2: this HAR file is cut short",
		"curl " + strings.Repeat("$(", 1e6):      "this is a script",
		`{"log":` + strings.Repeat("[", 1e6):     "not valid JSON",
	} {
		_, err := read(text, Replay{})
		testkit.ErrorContains(t, err, want)
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error holds a secret: %v", err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("t", text, Replay{}, sampleFiles)
		if err == nil {
			checkNoLineBreaks(t, file.Requests)
		}
	})
}
