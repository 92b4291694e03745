package secret

import (
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

const jwt = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbm4ifQ.c2ln"

func TestWhichNamesAreThoseOfCredentials(t *testing.T) {
	const credentials = `Authorization Proxy-Authorization Cookie X-Auth-Token X-Api-Key apiKey api_key access_token
		client_secret password password2 dbPass JSESSIONID csrfmiddlewaretoken X-Amz-Signature sig STAGING_TOKEN JWT`
	for name := range strings.FieldsSeq(credentials) {
		testkit.Equal(t, name, IsCredential(name, "a"), true)
	}
	const others = `sortKey orderKey key keyword author pageToken max_tokens token_type compass session code Idempotency-Key
		Content-Type WWW-Authenticate X-Tenant password_policy`
	for name := range strings.FieldsSeq(others) {
		testkit.Equal(t, name, IsCredential(name, "created_at"), false)
	}
	// These are credentials because of their values.
	for name, value := range map[string]string{
		"x-functions-key": "abcd1234",
		"sid":             "abcd1234",
		"code":            "4Qx7Tz9Kd8Vb6Wm2Ln",
		"stripeKey":       "4Qx7Tz9Kd8Vb6Wm2Ln",
		"anything":        jwt,
	} {
		testkit.Equal(t, name, IsCredential(name, value), true)
	}
}

// In each text, the credentials are marked with brackets.
func TestMask(t *testing.T) {
	unmark := strings.NewReplacer("[", "", "]", "")
	marked := regexp.MustCompile(`\[.*?\]`)
	for _, text := range []string{
		"https://[u:p@w]@host/x?a=1&token=[t]&b=2#id_token=[t]",
		`{"user": "ann", "password" : "[a \"b\"]", "pin": [1234], "token": null, "auth": {"secret": "[s]"}}`,
		`"{\"password\":\"[p]\"}"`,
		"user=ann&password=[p(1)#;'x]&next=home",
		"user%5Bpassword%5D=[p]&sortKey=a",
		`<login><password>[p]</password></login><input name="csrf_token" value="[t]">`,
		"Content-Disposition: form-data; name=\"password\"\r\n\r\n[p]\r\n--x",
		"Authorization: Bearer [abc123def], X-Api-Key: [k1]",
		"see [" + jwt + "] and [sk-proj-4Qx7Tz9Kd8Vb6Wm2Ln]",
		`Bearer realm="api", error="invalid_token"; Basic authentication failed at auth:8080`,
		`<wsse:Password Type="text">[p]</wsse:Password><token/><b>x</b> var token = '[t]'; key=[abcd1234]`,
		`{"token": {"expires": "2027-01-01T00:00:00Z", "id": "[gAAAAABk9X]"}, "id": "order12345"}`,
		"next=%2Fa%3Ftoken%3D[abc123]%26b%3D1 X-Foo-Key: [abc]",
		`{"token": "{{env.TOKEN}}"}`,
	} {
		testkit.Equal(t, text, Mask(unmark.Replace(text)), marked.ReplaceAllString(text, Masked))
	}
}

func TestMaskPath(t *testing.T) {
	for path, want := range map[string]string{
		"/a;jsessionid=A1/b":                           "/a;jsessionid=***/b",
		"/cart;jsessionid=A1;v=2":                      "/cart;jsessionid=***;v=2",
		"/reset/abc123def/x":                           "/reset/***/x",
		"/v3/9aa3d95b3bc440fa88ea12eaa4456161":         "/v3/***",
		"/bot123456:AAH4Qx7Tz9Kd8Vb6Wm2Ln-x/getMe":     "/bot123456:***/getMe",
		"/feed/4Qx7Tz9Kd8Vb6Wm2Ln.ics":                 "/feed/***.ics",
		"/u/" + jwt:                                    "/u/***",
		"/invite/123e4567-e89b-12d3-a456-426614174000": "/invite/***",
	} {
		testkit.Equal(t, path, MaskPath(path), want)
	}
	const withoutCredentials = `/orders/123e4567-e89b-12d3-a456-426614174000 /posts/507f1f77bcf86cd799439011
		/tweets/12345678901234567890123 /blog/top-10-load-testers-of-2024 /rpc/ListObjectsByOwnerIdAndTypeV2
		/static/app.3f2a9c1b.chunk.js /oauth2/token/refresh /password/reset /keyboards/model123 /presets/model123
		/sessions/keynote2024 /models/gpt-4o-mini-2024-07-18 /items/{{env.A_LONG_NAME_OF_1_VARIABLE}}
		/internationalizationsettings /logs/2024-01-02T10:00:00Z`
	for path := range strings.FieldsSeq(withoutCredentials) {
		testkit.Equal(t, path, MaskPath(path), path)
	}
}

func TestNearlyAllGeneratedKeysLookRandom(t *testing.T) {
	const lower, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
	for _, c := range []struct {
		alphabet string
		least    int // of 1,000 keys
	}{
		{digits + "abcdef", 1000},
		{digits + lower, 970},
		{digits + lower + strings.ToUpper(lower) + "-_", 995},
	} {
		random := rand.New(rand.NewPCG(1, 1))
		found := 0
		for range 1000 {
			key := make([]byte, 32)
			for i := range key {
				key[i] = c.alphabet[random.IntN(len(c.alphabet))]
			}
			if LooksRandom(string(key)) {
				found++
			}
		}
		testkit.Between(t, c.alphabet, found, c.least, 1000)
	}
}

func TestAnEchoIsMaskedHoweverItIsEscaped(t *testing.T) {
	const password = `p@ss/wörd "1"<&>`
	var r Redactor
	r.Add(password, "test")
	quoted, _ := json.Marshal(password)
	for _, echo := range []string{
		password,
		url.QueryEscape(password),
		url.QueryEscape(url.PathEscape(password)),
		html.EscapeString(password),
		string(quoted[1 : len(quoted)-1]),
	} {
		testkit.Equal(t, echo, r.Text("a "+echo+" b"), "a *** b")
	}
	testkit.Equal(t, "a short password", r.Text("test, latest, testing"), "***, latest, testing")
}

func FuzzMask(f *testing.F) {
	f.Add(`{"password": "a\"b", "u": "https://a:b@c/d;sid=12345678x?token={{x}}"} <secret>x</secret> Bearer abc123`, "p@ss")
	f.Fuzz(func(t *testing.T, text, known string) {
		if kept := Replace(text, func(value string, _ bool) string { return value }); kept != text {
			t.Fatalf("replacing nothing gave %q", kept)
		}
		var r Redactor
		r.AddFrom(text)
		r.AddHeader("Authorization", known)
		r.Header("Location", MaskPath(text))
		r.Header("Set-Cookie", Mask(text))
	})
}
