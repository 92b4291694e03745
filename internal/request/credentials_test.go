package request

import (
	"slices"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

func recordedLogin() Request {
	return asRecorded(newPost("http://ann:pw@a.test/reset/abc123def?token=t1&page=2",
		"Cookie: sid=1", "Referer: http://a.test/?token=t2", "X-Mode: fast", `@{"user": "ann", "password": "p"}`))
}

func TestRecordedCredentialsAreNotSentToAnotherOrigin(t *testing.T) {
	r := recordedLogin()
	r.Header = append(r.Header, Field{Name: "X-Api-Key", Value: "given"})
	set := mustCompile(t, "b.test", r, asRecorded(newGet("http://a.test/public")))
	testkit.Equal(t, "requests that lost credentials", set.Withheld, 1)
	testkit.Equal(t, "URL", urlOf(set, 0), "http://b.test/reset/0?token=0&page=2")
	testkit.Equal(t, "body", string(draftOf(set, 0).Body), `{"user": "ann", "password": "0"}`)
	testkit.Equal(t, "header", headerOf(set, 0), []string{
		"Host: b.test",
		"User-Agent: stampede",
		"Accept: */*",
		"Content-Type: application/json",
		"Referer: http://a.test/?token=0",
		"X-Mode: fast",
		"X-Api-Key: given",
		"Content-Length: 32",
	})
}

func TestRecordedCredentialsAreSentToTheirOwnOrigin(t *testing.T) {
	set := mustCompile(t, "a.test", recordedLogin())
	testkit.Equal(t, "requests that lost credentials", set.Withheld, 0)
	testkit.Equal(t, "URL", urlOf(set, 0), "http://a.test/reset/abc123def?token=t1&page=2")
	testkit.Contains(t, strings.Join(headerOf(set, 0), " "), "Cookie: sid=1", "Authorization: Basic YW5uOnB3")
}

func TestAnEchoOfAnyCredentialInARequestIsMasked(t *testing.T) {
	set := mustCompile(t, "", newPost("a.test/reset/path1234?sig=query+1234&page=plain1234&u={{data.password}}",
		"Authorization: Bearer header1234", "X-Tenant: {{env.TENANT}}", `@{"secret": "body1234", "a": "{{env.TOKEN}}"}`))
	set.Rows = [][]string{{"row1234"}}
	redactor := set.Redactor(draftOf(set, 0))
	secrets := []string{"path1234", "query 1234", "header1234", "blue-tenant", "body1234", "t0ken-of-ann", "row1234"}
	for _, value := range secrets {
		testkit.Equal(t, value, redactor.Text("saw "+value), "saw ***")
	}
	testkit.Equal(t, "an ordinary value", redactor.Text("saw plain1234"), "saw plain1234")
}

func TestAShownRequestHasOnlyItsCredentialsMasked(t *testing.T) {
	set := mustCompile(t, "", newPost("{{env.HOST}}/x?token=t1&page=2",
		"User-Agent:", "Accept:", "Authorization: Bearer abc123", "X-Api-Key: {{key}}", "@user=ann&password=p"))
	testkit.Equal(t, "shown", slices.Collect(set.All()), []Shown{{
		Share:  1,
		Method: "POST",
		URL:    "{{env.HOST}}/x?token=***&page=2",
		Details: []string{
			"Content-Type: application/x-www-form-urlencoded",
			"Authorization: Bearer ***",
			"X-Api-Key: {{key}}",
			"body: user=ann&password=*** (19 bytes)",
			"not filled in, but sent as text: {{key}}",
		},
	}})
	testkit.Equal(t, "the summary, which is saved", set.String(), "POST {{env.HOST}}/x?token=***&page=***")
}
