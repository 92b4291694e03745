package targets

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"stampede/internal/files"
	"stampede/internal/testkit"
)

// headers writes each "Name: value" as a HAR does.
func headers(fields ...string) string {
	var pairs []string
	for _, field := range fields {
		name, value, _ := strings.Cut(field, ": ")
		pairs = append(pairs, fmt.Sprintf(`{"name":%q,"value":%q}`, name, value))
	}
	return `"headers":[` + strings.Join(pairs, ",") + `]`
}

func length(n int) string { return headers("Content-Length: " + strconv.Itoa(n)) }

func size(n int) string { return `"bodySize":` + strconv.Itoa(n) }

func text(mimeType, body string) string {
	quoted, _ := json.Marshal(body)
	return fmt.Sprintf(`"postData":{"mimeType":%q,"text":%s}`, mimeType, quoted)
}

// param is a form with the one field q, whose value is given as JSON.
func param(value string) string {
	return `"postData":{"params":[{"name":"q","value":` + value + `}]}`
}

func post(parts ...string) string {
	return `{"request":{` + strings.Join(append(parts, `"method":"POST","url":"http://a/"`), ",") + `}}`
}

const (
	jsonType   = "application/json"
	binaryType = "application/octet-stream"
	uploadType = "multipart/form-data; boundary=b"
	noFile     = "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.png\"\r\n" +
		"Content-Type: image/png\r\n\r\n\r\n--b--\r\n"
)

// bodies are entries, and the bytes that each one sent.
var bodies = map[string]string{
	post():                       "",
	post(size(-1), text("", "")): "",
	post(length(0), size(9), text(jsonType, "")): "",
	post(size(0), text(jsonType, "")):            "",

	post(length(4), text(jsonType, `"é"`)):                                      `"é"`,
	post(size(3), text(jsonType, `"é"`)):                                        `"é"`,
	post(size(4), text(jsonType, `"😀"`)):                                        `"😀"`,
	post(size(0), text(jsonType, "{}")):                                         "{}",
	post(length(3), text("text/plain", "été")):                                  "\xe9t\xe9",
	post(size(12), headers("Transfer-Encoding: chunked"), text(jsonType, "{}")): "{}",
	post(length(len(noFile)), text(uploadType, noFile)):                         noFile,

	post(length(3), size(5), text(binaryType, "\x00ÿ\u0080")):                                  "\x00\xff\x80",
	post(size(2), text(binaryType, "ÿØ")):                                                      "\xff\xd8",
	post(length(2), text(binaryType, "AP8=")):                                                  "\x00\xff",
	post(length(4), text(binaryType, "AP8=")):                                                  "AP8=",
	post(`"postData":{"text":"AP8=","encoding":"base64"}`):                                     "\x00\xff",
	post(size(2), `"_content":{"text":"AP8=","encoding":"base64"}`):                            "\x00\xff",
	post(headers("Content-Encoding: gzip", "Content-Length: 2"), text(jsonType, "\x1f\u008b")): "\x1f\x8b",

	post(param(`"a%40b+c"`)):            "q=a%40b+c",
	post(param(`"a@b c"`)):              "q=a%40b+c",
	post(param(`"50% off"`)):            "q=50%25+off",
	post(param(`"%40&"`)):               "q=%2540%26",
	post(length(7), param(`"%40"`)):     "q=%2540",
	post(length(7), param(`"a b"`)):     "q=a%20b",
	post(length(5), param(`"a+b"`)):     "q=a+b",
	post(length(8), param(`"( )!"`)):    "q=(%20)!",
	post(param(`12345678901234567890`)): "q=12345678901234567890",

	post(`"postData":{"text":"q=1","params":[{"name":"q","value":{}}]}`): "q=1",
}

func TestARecordedBodyIsSentAsItWas(t *testing.T) {
	for entry, want := range bodies {
		file, err := Parse("t", har(entry), Replay{}, files.ReadBytes)
		if err != nil {
			t.Errorf("%s: %v", entry, err)
			continue
		}
		testkit.Equal(t, entry, file.Requests[0].Body, want)
	}
}

func TestABodyMayLieBesideTheRecording(t *testing.T) {
	name := strings.Repeat("0a", 20) + ".bin"
	body := testkit.File(t, name, "\x00\xff")
	other := testkit.File(t, "other", "hi")
	attached := func(name string) string { return post(size(2), fmt.Sprintf(`"postData":{"text":"","_file":%q}`, name)) }
	path := filepath.Join(filepath.Dir(body), "r.har")
	file, err := Parse(path, har(attached(name), attached(other)), Replay{}, files.ReadBytes)
	testkit.NoError(t, err)
	testkit.Equal(t, "requests and the body", []any{len(file.Requests), file.Requests[0].Body}, []any{1, "\x00\xff"})
}

// unsendable are entries, and the reason that each is left out for.
var unsendable = map[string]string{
	post(length(9)):                                        "was not recorded",
	post(size(9)):                                          "was not recorded",
	post(size(-1), text(binaryType, "")):                   "was not recorded",
	post(headers("Transfer-Encoding: chunked")):            "was not recorded",
	post(length(900), text(uploadType, noFile)):            "was not recorded",
	post(size(len(noFile)), text(uploadType, noFile)):      "was not recorded",
	post(headers("Content-Type: "+uploadType), param("1")): "was not recorded",

	post(length(9), text(jsonType, "{}")):                         "the recorded length",
	post(size(9), text(jsonType, "{}")):                           "the recorded length",
	post(length(2), text(binaryType, "\x00\ufffd")):               "the recorded length",
	post(length(9), param(`"a"`)):                                 "the recorded length",
	post(size(3), text(binaryType, "\x00ÿ")):                      "saved as text",
	post(headers("Content-Encoding: gzip"), text(jsonType, "{}")): "saved decompressed",

	post(param(`{"a":1}`)):       "malformed",
	post(`"postData":"a"`):       "malformed",
	post(`"headers":{"a":"b"}`):  "malformed",
	post(headers("A: 1\n2")):     "malformed",
	entry("http://a:99999/", ""): "malformed",
	"null":                       "malformed",

	entry("wss://a/", ""):                                    "1 WebSocket",
	entry("https://a/", headers("Upgrade: websocket")):       "1 WebSocket",
	entry("chrome-extension://a/x.js", ""):                   "a scheme other than",
	entry("blob:http://a/1", ""):                             "a scheme other than",
	`{"request":{"method":"CONNECT","url":"http://a:443/"}}`: "1 CONNECT",
}

func TestAnEntryThatCannotBeSentAsRecordedIsLeftOut(t *testing.T) {
	for odd, reason := range unsendable {
		file, err := Parse("t", har(entry("http://a/", ""), odd), Replay{}, files.ReadBytes)
		testkit.Equal(t, odd, []any{len(file.Requests), err}, []any{1, nil})
		testkit.Contains(t, odd+fmt.Sprint(file.Notes, file.Cautions), reason, "(entry 2)")
		_, err = read(har(odd), Replay{})
		testkit.ErrorContains(t, err, "nothing to replay", reason)
	}
}

func TestWhatIsLeftOutIsCountedByReason(t *testing.T) {
	file, err := Parse("t", har(post(), post(length(1)), "7", post(length(2))), Replay{}, files.ReadBytes)
	testkit.NoError(t, err)
	testkit.Equal(t, "cautions", file.Cautions, []string{
		"left out the recording's 1 request with a malformed method, URL, header, cookie or body (entry 3)",
		"left out the recording's 2 requests whose body or uploaded file was not recorded (the first is entry 2)",
	})
}

func TestARecordedDeleteIsReplayedOnlyOnRequest(t *testing.T) {
	for _, deletion := range []string{
		`{"request":{"method":"DELETE","url":"http://a/"}}`,
		post(headers("X-HTTP-Method-Override: delete")),
		post(text("", "id=1&_method=DELETE")),
	} {
		_, err := read(har(deletion), Replay{})
		testkit.ErrorContains(t, err, "1 DELETE request (entry 1); add --har-keep deletes")
		_, err = read(har(deletion), Replay{Deletes: true})
		testkit.NoError(t, err)
	}
}

func TestRecordedHeaders(t *testing.T) {
	const cookies = `"cookies":[{"name":"a","value":"1"},{"name":"b","value":2}]`
	splitCookie := headers("cookie: c=3", "x: 1", "cookie: d=4")
	conditional := headers(`if-none-match: "1"`, "If-Modified-Since: x", "If-Range: x", "Range: bytes=0-")
	for _, c := range []struct {
		entry  string
		replay Replay
		want   string
	}{
		{entry("http://a/", cookies), Replay{}, "GET http://a/ [Cookie=a=1; b=2]"},
		{entry("http://a/", cookies+","+splitCookie), Replay{}, "GET http://a/ [cookie=c=3; d=4] [x=1]"},
		{entry("http://a/", headers(":authority: b", ":path: /", ": ")), Replay{}, "GET http://a/ [Host=b]"},
		{entry("http://a/", conditional), Replay{}, "GET http://a/ [Range=bytes=0-]"},
		{entry("http://a/", headers("If-None-Match: 1")), Replay{Conditionals: true}, "GET http://a/ [If-None-Match=1]"},
		{post(headers("If-Match: 1", "If-None-Match: *")), Replay{}, "POST http://a/ [If-Match=1] [If-None-Match=*]"},
	} {
		got, err := read(har(c.entry), c.replay)
		testkit.Equal(t, c.entry, []any{got, err}, []any{[]string{c.want}, nil})
	}
}

func TestARecordingThatStartsWithARedirect(t *testing.T) {
	page := func(host string) string { return entry("https://"+host+"/", headers("Sec-Fetch-Dest: document")) }
	asset := func(host string) string { return entry("https://"+host+"/", headers("Referer: https://"+host)) }
	redirect := func(from string, status int, to string) string {
		const format = `{"request":{"method":"GET","url":"https://%s/"},"response":{"status":%d,%s}}`
		return fmt.Sprintf(format, from, status, headers("Location: "+to))
	}
	toWWW := har(redirect("a.test", 302, "//www.a.test/"), page("www.a.test"), asset("www.a.test:443"), asset("ads.test"))
	inHops := har(redirect("a.test", 307, "/"), redirect("a.test", 301, "https://b.test"), page("b.test"))
	toSignIn := []string{redirect("a.test", 302, "https://id.test/"), page("id.test"), asset("id.test"), asset("id.test")}
	for name, c := range map[string]struct{ text, target, want string }{
		"within a site":        {toWWW, "", "www.a.test www.a.test:443"},
		"from the target":      {toWWW, "https://a.test", "www.a.test www.a.test:443"},
		"for good, in hops":    {inHops, "", "b.test"},
		"to sign in, and back": {har(append(toSignIn, page("a.test"))...), "", "a.test a.test"},
		"to nothing recorded":  {har(redirect("a.test", 301, "https://b.test"), asset("ads.test")), "", "a.test"},
	} {
		got, err := read(c.text, Replay{Target: c.target})
		testkit.NoError(t, err)
		testkit.Equal(t, name, strings.Join(keptHosts(got), " "), c.want)
	}
	_, err := read(har(toSignIn...), Replay{})
	testkit.ErrorContains(t, err, "a redirect from a.test to id.test", "--har-host")
}

func keptHosts(requests []string) (hosts []string) {
	for _, r := range requests {
		hosts = append(hosts, strings.Split(r, "/")[2])
	}
	return hosts
}

func FuzzHAR(f *testing.F) {
	for _, entries := range []map[string]string{bodies, unsendable} {
		for entry := range entries {
			f.Add(entry)
		}
	}
	f.Add(`{"request":{"url":"http://a/"},"response":{"status":301,"redirectURL":"//b"}},` + entry("http://b/", ""))
	f.Fuzz(func(t *testing.T, entries string) {
		file, _ := Parse("t", har(entries), Replay{}, files.ReadBytes)
		for _, r := range file.Requests {
			for _, field := range r.Header {
				if !field.Is("Content-Length") {
					continue
				}
				if want, err := strconv.Atoi(field.Value); err == nil && want >= 0 && want != len(r.Body) {
					t.Fatalf("%d bytes are sent, and %d were recorded", len(r.Body), want)
				}
				break
			}
		}
	})
}
