package request

import (
	"strings"
	"testing"

	"stampede/internal/testkit"
)

func TestTheHeadersThatAreSent(t *testing.T) {
	const defaults = "Host: a.test | User-Agent: stampede | Accept: */*"
	for name, c := range map[string]struct {
		request Request
		want    string
	}{
		"defaults": {
			newGet("a.test"),
			defaults,
		},
		"replaced, removed and empty": {
			newGet("a.test", "accept: a/b", "User-Agent:", "X-Empty;"),
			"Host: a.test | accept: a/b | X-Empty: ",
		},
		"Host comes first": {
			newGet("a.test", "User-Agent:", "Accept:", "A: 1", "Host: {{env.TENANT}}"),
			"Host: blue-tenant | A: 1",
		},
		"a password in the URL": {
			newGet("ann:{{env.PASSWORD}}@a.test"),
			defaults + " | Authorization: Basic YW5uOnBAc3Mgd29yZA==",
		},
		"a template": {
			newGet("a.test", "A: n{{seq}}"),
			defaults + " | A: n7",
		},
		"a form": {
			newPost("a.test", "@a=1"),
			defaults + " | Content-Type: application/x-www-form-urlencoded | Content-Length: 3",
		},
		"the user's framing": {
			newPost("a.test", "Content-Length: 99", "Transfer-Encoding: chunked", "Expect: 100-continue", "@ [1]"),
			defaults + " | Content-Type: application/json | Content-Length: 4",
		},
	} {
		got := headerOf(mustCompile(t, "", c.request), 7)
		testkit.Equal(t, name, strings.Join(got, " | "), c.want)
	}
}

func TestNeighbouringRequestsKeepTheirOwnHeaders(t *testing.T) {
	requests := []Request{
		newPost("a.test", "A: 1"),
		newPost("a.test", "A: 2"),
		newPost("b.test", "A: 2"),
		newPost("b.test", "A: 2", "@{}"),
	}
	together := mustCompile(t, "", requests...)
	for i, r := range requests {
		testkit.Equal(t, "header", headerOf(together, int64(i)), headerOf(mustCompile(t, "", r), 0))
	}
}

func TestOnlyAHostThatRepeatsItsURLIsDropped(t *testing.T) {
	for name, c := range map[string]struct {
		requests []Request
		want     []int // how many headers each request keeps
	}{
		"repeated":       {[]Request{newGet("https://a.test/", "Host: A.test:443")}, []int{0}},
		"from variables": {[]Request{newGet("{{env.BASE}}", "Host: {{env.HOST}}")}, []int{0}},
		"a virtual host": {[]Request{newGet("a.test", "Host: b.test")}, []int{1}},
		"several hosts":  {[]Request{newGet("a.test", "Host: a.test"), newGet("b.test", "Host: b.test")}, []int{1, 1}},
	} {
		DropRepeatedHosts(c.requests, testTemplates())
		for i, r := range c.requests {
			testkit.Equal(t, name, len(r.Header), c.want[i])
		}
	}
}
