package request

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"stampede/internal/message"
	"stampede/internal/request/template"
	"stampede/internal/testkit"
)

var testVariables = map[string]string{
	"HOST":     "a.test",
	"BASE":     "https://a.test/v1/",
	"PASSWORD": "p@ss word",
	"TOKEN":    "t0ken-of-ann",
	"TENANT":   "blue-tenant",
}

func testTemplates() *template.Compiler {
	return &template.Compiler{Getenv: func(name string) string { return testVariables[name] }}
}

// newRequest makes a request from header lines. It has a body if the last line starts with @.
func newRequest(method, url string, lines ...string) Request {
	r := Request{Method: method, URL: url, File: "t", Line: 1}
	for _, line := range lines {
		if body, isBody := strings.CutPrefix(line, "@"); isBody {
			r.Body = body
			r.HasBody = true
			continue
		}
		field, err := ParseField(line)
		if err != nil {
			panic(err)
		}
		r.Header = append(r.Header, field)
	}
	return r
}

func newGet(url string, lines ...string) Request { return newRequest(http.MethodGet, url, lines...) }

func newPost(url string, lines ...string) Request { return newRequest(http.MethodPost, url, lines...) }

// asRecorded returns a request as it would come from a HAR file.
func asRecorded(r Request) Request {
	r.Literal = true
	r.Confined = true
	for i := range r.Header {
		r.Header[i].Literal = true
	}
	return r
}

// tryCompile moves the requests to base, unless that is empty.
func tryCompile(base string, requests ...Request) (*Set, error) {
	basePlace := ""
	if base != "" {
		basePlace = "the base"
	}
	return Compile(requests, base, basePlace, testTemplates())
}

func mustCompile(t *testing.T, base string, requests ...Request) *Set {
	t.Helper()
	set, err := tryCompile(base, requests...)
	testkit.NoError(t, err)
	return set
}

func draftOf(set *Set, call int64) *Draft {
	d := new(Draft)
	NewSource(set, 1, nil).Render(call, time.Time{}, d)
	return d
}

// urlOf returns the URL that a call is sent to.
func urlOf(set *Set, call int64) string {
	d := draftOf(set, call)
	return d.Origin.Scheme() + "://" + d.Origin.Host + string(d.Target)
}

// headerOf returns the header lines of a call, without message.CallHeader, whose value is random.
func headerOf(set *Set, call int64) []string {
	lines := strings.Split(strings.TrimSuffix(string(draftOf(set, call).Header), "\r\n"), "\r\n")
	return slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, message.CallHeader) })
}

func TestWhereARequestIsSent(t *testing.T) {
	for _, c := range []struct{ base, url, want string }{
		{"", "a.test", "http://a.test/"},
		{"", "a.test?q=a b#top", "http://a.test/?q=a%20b"},
		{"", "https://{{env.HOST}}/{{seq}}", "https://a.test/7"},
		{"", "{{env.BASE}}/items", "https://a.test/v1/items"},
		{"https://b.test", "http://a.test/x?q=1", "https://b.test/x?q=1"},
		{"b.test/api/", "/x", "http://b.test/api/x"},
		{"b.test/api", "/api/x", "http://b.test/api/x"},
		{"b.test/api", "/apiary", "http://b.test/api/apiary"},
		{"b.test/api/?k=1", "", "http://b.test/api/?k=1"},
		{"b.test?k=1", "/x?q=2", "http://b.test/x?q=2&k=1"},
	} {
		set := mustCompile(t, c.base, newGet(c.url))
		testkit.Equal(t, c.base+" "+c.url, urlOf(set, 7), c.want)
	}
}

func TestAnErrorStartsWithItsPlace(t *testing.T) {
	for _, c := range []struct {
		base    string
		request Request
		want    string
	}{
		{"", newGet("/x"), "t:1: this URL is only a path"},
		{"", newGet("http://{{data.host}}/"), "t:1: the server must be the same for every call"},
		{"", newGet("a.test", "Host: {{seq}}"), "t:1: the Host header must be the same for every call"},
		{"", newGet("{{evn.HOST}}/x"), `t:1: unknown template "evn.HOST"`},
		{"", newGet("a.test", "A: {{env.UNSET}}"), "t:1: the variable UNSET is unset"},
		{"", newPost("a.test", "@{uuid}}"), "t:1: a template needs two braces"},
		{"/api", newGet("/x"), "the base: that is not a URL"},
	} {
		_, err := tryCompile(c.base, c.request)
		testkit.ErrorContains(t, err, c.want)
	}
}

func TestARecordedRequestHasNoTemplates(t *testing.T) {
	set := mustCompile(t, "", asRecorded(newPost("http://a.test/{{seq}}", "A: {{seq}}", "@{{evn.A}}")))
	testkit.Equal(t, "URL", urlOf(set, 0), "http://a.test/{{seq}}")
	testkit.Equal(t, "body", string(draftOf(set, 0).Body), "{{evn.A}}")
	testkit.Equal(t, "has the header", slices.Contains(headerOf(set, 0), "A: {{seq}}"), true)
}

func TestOneBodyIsEscapedForEachContentType(t *testing.T) {
	const body = "@v={{env.PASSWORD}}"
	set := mustCompile(t, "a.test", newPost("/", body), newPost("/", "Content-Type: text/plain", body), newPost("/", body))
	for call, want := range []string{"v=p%40ss%20word", "v=p@ss word", "v=p%40ss%20word"} {
		testkit.Equal(t, "body", string(draftOf(set, int64(call)).Body), want)
	}
}

func TestRequestsAreNamedByMethodAndMaskedPath(t *testing.T) {
	named := newGet("a.test/x")
	named.Name = "browse"
	set := mustCompile(t, "", named, newGet("a.test/x?q=1"), newGet("a.test/x?q=2"), newPost("a.test/reset/abc123def"))
	testkit.Equal(t, "on one origin", set.Names, []string{"browse", "GET /x", "POST /reset/***"})

	set = mustCompile(t, "", newGet("ann:pw@a.test/x"), newGet("b.test/x"))
	testkit.Equal(t, "on two origins", set.Names, []string{"GET http://***@a.test/x", "GET http://b.test/x"})
}

func TestNamesPastTheLimitAreShared(t *testing.T) {
	var requests []Request
	for i := range MaxNames + 2 {
		requests = append(requests, newGet(fmt.Sprint("/", i)))
	}
	set := mustCompile(t, "a.test", append(requests, newGet("/0"))...)
	testkit.Equal(t, "the last names", set.Names[MaxNames-1:], []string{"GET /49", OtherName})
	testkit.Equal(t, "the name of a late request", draftOf(set, MaxNames+1).Name, MaxNames)
	testkit.Equal(t, "the name of a late repeat", draftOf(set, MaxNames+2).Name, 0)
}
