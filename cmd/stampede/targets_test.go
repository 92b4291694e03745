package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

func TestAHostWrittenOnPurposeIsSentToAnotherServer(t *testing.T) {
	t.Setenv("PROD", "https://prod.test")
	t.Setenv("PROD_HOST", "prod.test")
	formats := map[string]struct{ flag, start, entry, between, end string }{
		"list":     {"--targets", "", "GET %s\nHost: %s\n", "\n", ""},
		"JSON":     {"--targets", "", `{"url":%q,"header":{"host":[%q]}}`, "\n", ""},
		"curl":     {"--targets", "", "curl '%s' -H 'Host: %s'", "\n", ""},
		"scenario": {"-f", "requests:\n", "- {url: %q, header: {Host: %q}}", "\n", ""},
		"HAR": {
			flag:    "--targets",
			start:   `{"log":{"entries":[`,
			entry:   `{"request":{"method":"GET","url":%q,"headers":[{"name":"Host","value":%q}]}}`,
			between: ",",
			end:     "]}}",
		},
	}
	const followsURL = ""
	cases := []struct{ url, host, want string }{
		{"https://prod.test/", "alpha.local", "alpha.local"},
		{"https://prod.test/", "beta.local", "beta.local"},
		{"https://prod.test/", "prod.test", followsURL},
		{"https://prod.test/", "PROD.test:443", followsURL},
		{"/", "prod.test", "prod.test"},
		{"{{env.PROD}}/", "{{env.PROD_HOST}}", followsURL},
	}
	for name, format := range formats {
		server := newTarget(t, answering(200))
		var entries, want, got []string
		for _, c := range cases {
			if name == "HAR" && !strings.HasPrefix(c.url, "https:") {
				continue
			}
			if c.want == followsURL {
				c.want = server.Listener.Addr().String()
			}
			entries = append(entries, fmt.Sprintf(format.entry, c.url, c.host))
			want = append(want, c.want)
		}
		file := testkit.File(t, "t", format.start+strings.Join(entries, format.between)+format.end)
		run := []string{"run", server.URL, format.flag, file, "-c", "1", "-n"}
		stampede(t, 0, append(run, strconv.Itoa(len(entries)))...)
		stampede(t, 0, append(run, "1", "-H", "Host: prod.test")...)
		requests, _ := server.seen()
		for _, r := range requests {
			got = append(got, r.Host)
		}
		testkit.Equal(t, name, got, append(want, "prod.test"))
	}
}

func TestHostsThatTellRequestsApartAreAllSent(t *testing.T) {
	server := newTarget(t, answering(200))
	file := testkit.File(t, "t", "GET http://alpha.local/\nHost: alpha.local\n\nGET http://beta.local/\nHost: beta.local\n")
	stampede(t, 0, "run", server.URL, "--targets", file, "-c", "1", "-n", "2")
	requests, _ := server.seen()
	testkit.Equal(t, "hosts", []string{requests[0].Host, requests[1].Host}, []string{"alpha.local", "beta.local"})
}

func TestTextThatOnlyLooksEscapedArrivesAsWritten(t *testing.T) {
	server := newTarget(t, answering(200))
	file := testkit.File(t, "t", `curl "`+server.URL+`/?v={user(id:{{seq}})}" -d "pw=Tr0ub^@d^#r"`)
	stampede(t, 0, "run", "--targets", file, "-n", "1")
	requests, bodies := server.seen()
	testkit.Equal(t, "query", requests[0].URL.Query().Get("v"), "{user(id:0)}")
	testkit.Equal(t, "body", bodies[0], "pw=Tr0ub^@d^#r")
}

func TestADryRunMasksASecretThatWasPastedIntoBraces(t *testing.T) {
	shown, _ := stampede(t, 0, "run", "http://127.0.0.1:1", "-H", "X-Api-Key: {{s3cr3tPass}}", "--dry-run")
	checkLacks(t, "the dry run", shown, "s3cr3tPass")
}

func TestADryRunShowsAHostThatDiffersFromTheURL(t *testing.T) {
	shown, _ := stampede(t, 0, "run", "http://127.0.0.1:1", "-H", "Host: alpha.local", "--dry-run")
	testkit.Contains(t, shown, "Host: alpha.local")
}

func TestARedirectToAnotherSiteIsFollowedWhenNoLoadCanReachIt(t *testing.T) {
	file := testkit.File(t, "r.har", `{"log": {"entries": [
		{"request": {"method": "GET", "url": "https://short.test/"},
			"response": {"status": 302, "redirectURL": "https://shop.example/a"}},
		{"request": {"method": "GET", "url": "https://shop.example/a"}},
		{"request": {"method": "GET", "url": "https://shop.example/b"}}]}}`)
	_, refusal := stampede(t, exitUsage, "run", "--targets", file, "--dry-run")
	testkit.Contains(t, refusal, "--har-host")
	shown, _ := stampede(t, 0, "run", "http://127.0.0.1:1", "--targets", file, "--dry-run")
	testkit.Contains(t, shown, "127.0.0.1:1/a", "127.0.0.1:1/b")
}

func TestARecordingArrivesAsItWasRecorded(t *testing.T) {
	const har = `{"log": {"entries": [
		{"request": {"method": "GET", "url": "ORIGIN/#top", "cookies": [{"name": "s", "value": "1"}],
			"headers": [{"name": "If-None-Match", "value": "1"}]}},
		{"request": {"method": "POST", "url": "ORIGIN/lost", "bodySize": 9}},
		{"request": {"method": "POST", "url": "ORIGIN/binary", "postData": {"text": "\u0000\u00ff"},
			"headers": [{"name": "Content-Length", "value": "2"}]}}]}}`
	for ownHost, cookie := range map[bool]string{true: "s=1", false: ""} {
		server := newTarget(t, answering(200))
		origin := "https://prod.test"
		if ownHost {
			origin = server.URL
		}
		file := testkit.File(t, "r.har", strings.ReplaceAll(har, "ORIGIN", origin))
		_, said := stampede(t, 0, "run", server.URL, "--targets", file, "-c", "1", "-n", "2")
		testkit.Contains(t, said, "(entry 2)", "If-None-Match")
		requests, bodies := server.seen()
		read, write := requests[0], requests[1]
		testkit.Equal(t, "the read's target", read.RequestURI, "/")
		testkit.Equal(t, "the read's Cookie", read.Header.Get("Cookie"), cookie)
		testkit.Equal(t, "the read's If-None-Match", read.Header.Get("If-None-Match"), "")
		testkit.Equal(t, "the write's target", write.RequestURI, "/binary")
		testkit.Equal(t, "the write's Content-Type", write.Header.Get("Content-Type"), "")
		testkit.Equal(t, "the write's body", bodies[1], "\x00\xff")
	}
}

// refusal gives a file to a flag, and returns the error on one line.
func refusal(t *testing.T, flag, name, content string) string {
	t.Helper()
	_, stderr := stampede(t, exitUsage, "run", testkit.ClosedAddress(), "--dry-run", flag, testkit.File(t, name, content))
	return strings.Join(strings.Fields(stderr), " ")
}

func TestAnotherToolsFileIsNamed(t *testing.T) {
	const logged = `10.0.0.1 - - [02/Jan/2026:10:00:00 +0000] "GET /a HTTP/1.1" 200 5`
	const balanced = `2026-01-02T10:00:00.1Z app/lb/1 10.0.0.1:2 10.0.0.2:80 0.0 0.0 0.0 200 200 3 5 ` +
		`"GET http://a.test:80/ HTTP/1.1" "curl"`
	for _, c := range []struct{ name, content, want string }{
		{"a.yaml", "# API\n---\ninfo:\n  title: a\nopenapi: '3.1.0'\n", "is an OpenAPI document"},
		{"a.json", "{\n  \"info\": {},\n  \"openapi\": \"3.0.0\"\n}", "is an OpenAPI document"},
		{"a.json", `{"swagger":"2.0","paths":{}}`, "is a Swagger"},
		{"a.json", `{"info":{"name":"a"},"item":[]}`, "is a Postman collection"},
		{"a.json", `{"_type":"export","__export_format":4}`, "is an Insomnia export"},
		{"a.yaml", "type: collection.insomnia.rest/5.0\n", "is an Insomnia export"},
		{"a.js", "import http from 'k6/http';\n", "is a k6 script"},
		{"a.jmx", "<?xml version=\"1.0\"?>\n<jmeterTestPlan/>", "is a JMeter plan"},
		{"a.gz", "\x1f\x8b\x08\x00", "is a compressed file"},
		{"a.log", strings.Repeat(logged+"\n", 20_000), "is an access log"},
		{"a.log", "a.test:80 " + logged + ` "-" "curl"`, "is an access log"},
		{"a.log", "https " + balanced, "load balancer's access log"},
		{"a.log", balanced, "load balancer's access log"},
		{"a.log", `{"ts":1,"request":{"uri":"/a"},"status":200}`, "is an access log in JSON"},
		{"a.log", `{"time_local":"x","uri":"/a","status":"200"}`, "is an access log in JSON"},
		{"a.txt", "@host = a.test\n\nGET http://{{host}}/", "a.txt:1: this is an editor's .http file"},
		{"a.http", "GET {{baseUrl}}/a", "a.http:1: this is an editor's .http file"},
		{"a.http", "POST http://a.test/\nA: 1\n\n{\"a\":1}", "a.http:4: this is an editor's .http file"},
		{"a.rest", "POST http://a.test/\nA: 1\n\n{\"a\": 1}", "a.rest:4: this is an editor's .http file"},
	} {
		for _, flag := range []string{"--targets", "-f"} {
			testkit.Contains(t, refusal(t, flag, c.name, c.content), c.want)
		}
	}
}

func TestAFileGivenToTheWrongFlagIsPointedToTheRightOne(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{`{"log":{"entries":[{"time":1,"response":{"status":200}}]}}`, "a HAR recording"},
		{`{"log":{"comment":"` + strings.Repeat("a", 5<<20), "a HAR recording"},
		{"curl a.test -d '\nopenapi: 3.0\n'", "a file of curl commands"},
		{"# all\nGET http://a.test/\nA: 1\n", "a list of requests"},
		{"{\"url\":\"a.test\"}\n{\"url\":\"b.test\"}\n", "a list of requests in JSON"},
	} {
		testkit.Contains(t, refusal(t, "-f", "t", c.content), "is "+c.want+", not a scenario; give it to --targets")
	}
	for _, content := range []string{"url: http://a.test/\n", "{\n\"url\": \"a.test\",\n\"rate\": 5\n}"} {
		testkit.Contains(t, refusal(t, "--targets", "t", content), "is a scenario", "give it to -f")
	}
}

func TestAMistakeIsNotTakenForAnotherKindOfFile(t *testing.T) {
	for _, c := range []struct{ flag, name, content, want string }{
		{"-f", "s.yaml", "rate:100\n", "expected keys and values"},
		{"-f", "s.yaml", "url: a.test\nopenapi: api.yaml\n", `unknown key "openapi"`},
		{"-f", "s.yaml", "### load\nurl: a.test\nrat: 5\n", "did you mean rate?"},
		{"--targets", "t.http", "### a\nGET http://a.test/{{env.NOT_SET}}\n", "NOT_SET"},
		{"--targets", "t.http", "GET http://a.test/\nX-Api-Key abc\n", "write a header as"},
		{"--targets", "t", "POST http://a.test/\n@missing=1.json\n", "missing=1.json"},
		{"-f", "s.yaml", "#Version: 2\nurl: http://a.test/\nrat: 5\n", "did you mean rate"},
		{"-f", "s.json", `{"url":"http://a.test/","body":{"status":200,"timestamp":1},"rat":5}`, "did you mean rate"},
		{"--targets", "t", "curl -G a.test --data-urlencode 'q=#5 {{UUID}}'", "did you mean {{uuid}}"},
		{"--targets", "t", "curl a.test; " + strings.Repeat("time ", 200_000), "this is a script"},
		{"--targets", "t.http", "GET http://a.test/\n\nA: 1\n", "with no blank line"},
		{"--targets", "t.json", `{"url":"/{{env.NOT_SET}}","time":1,"status":200}`, "NOT_SET"},
		{"--targets", "t.json", `{"url":"a.test","headers":{"A":"1"}}`, "did you mean header?"},
	} {
		testkit.Contains(t, refusal(t, c.flag, c.name, c.content), c.want)
	}
}

func TestAnEditedTextBodyIsNotTakenForBase64(t *testing.T) {
	file := testkit.File(t, "r.har", `{"log": {"entries": [
		{"request": {"method": "POST", "url": "http://a.test/", "postData": {"mimeType": "text/plain", "text": "REDACTED"},
			"headers": [{"name": "Content-Length", "value": "6"}]}},
		{"request": {"method": "POST", "url": "http://a.test/", "postData": {"params": [{"name": "a", "value": {}}]}}},
		null]}}`)
	_, refusal := stampede(t, exitUsage, "run", "--targets", file, "--dry-run")
	testkit.Contains(t, refusal, "does not have the recorded length", "(entry 1)", "(the first is entry 2)")
}
