package targets

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stampede/internal/testkit"
)

var posixCases = map[string]string{
	"curl a --data-binary @- <<'E'\nit's $x \\ \n\\$\nE\ncurl b": "POST a it's $x \\ \n\\$\n | GET b",
	"curl a --data-binary @- <<E\n\\$x \\\"y\\\nz\nE":            "POST a $x \\\"yz\n",
	"curl a -d @- <<-E\n\tx\n\ty\n\tE":                           "POST a xy",
	"curl a -T - <<< 'x y'":                                      "PUT a [no Content-Type] x y\n",
	"curl a -d @- -d @- < 'g h.txt'":                             "POST a g&",
	"echo -n x  y | curl a --data-binary @- | jq .":              "POST a x y",
	"$ printf '%s\\n' x | curl a --data-binary @-":               "POST a x\n",
	"cat 'g h.txt' | curl a -d @-":                               "POST a g",
	"cat <<E | curl a -d @-\nx\nE":                               "POST a x",
	"curl a > out 2>&1 &\n# it's b\n$ curl b 2> /dev/null":       "GET a | GET b",
	"curl a --data-binary 'x\\ \n$ curl y'":                      "POST a x\\ \n$ curl y",

	// These only look like Windows.
	`curl a -d "re=^"`:                             `POST a re=^`,
	`curl a -d "re=[^&]*" -d "^$" -d "v=^1.2"`:     `POST a re=[^&]*&^$&v=^1.2`,
	`curl a -d 'x^&y' -d "z^&"`:                    `POST a x^&y&z^&`,
	`curl a -d "x=1""&y=2" -d ""`:                  `POST a x=1&y=2&`,
	`curl a -d "{\"n\":""1"",\"s\":\"\"}"`:         `POST a {"n":1,"s":""}`,
	"curl a -d @- <<E\ncurl ^\"b^\" ^\nE\n":        `POST a curl ^"b^" ^`,
	"curl a --data-binary '\ncurl ^\"b^\" ^\n' -G": "GET a?\ncurl ^\"b^\" ^\n",
}

func TestPOSIXCommands(t *testing.T) { checkSent(t, posixCases) }

var windowsCases = map[string]string{
	`curl "a?x=1^&y=2" --data "{""n"":1}"`: `POST a?x=1&y=2 {"n":1}`,

	// Chrome and Edge, with plain quotes and with escaped ones
	`curl "a?x=^%^20^&y^\[^\]={{seq}}"`:                          `GET a?x=%20&y[]={{seq}}`,
	`curl "a" --data-raw "^{^\^"k^\^":^\^"a&b^\^\n^\^"^}"`:       `POST a {"k":"a&b\n"}`,
	"curl \"a\" ^\r\n  -H \"b: ^\\^\"c^\\^\"\" ^\r\n  -d \"^$\"": `POST a [b="c"] $`,
	`curl ^"a?x=1&y=2^" -d ^"^" & curl ^"b^"`:                    `POST a?x=1&y=2 | GET b`,

	// Firefox, with doubled quotes and with carets
	`curl "a?x="%"20" -H "If-None-Match: W/""v"""`:      `GET a?x=%20 [If-None-Match=W/"v"]`,
	`curl "a" --data-raw "{""a"":"""",""b"":""5"%"""}"`: `POST a {"a":"","b":"5%"}`,
	"curl \"a\" --data-binary \"x\"^\r\n\r\n\"y\"":      "POST a x\ny",
	`curl.exe ^"a^" --data-raw ^"{\"k\":\"\$1\\n\"}^"`:  `POST a {"k":"$1\n"}`,

	// Postman
	"curl --location \"a\" ^\n--data \"{\n \\\"re\\\": \\\"^a&b\\$\\\"\n}\"": "POST a {\n \"re\": \"^a&b$\"\n}",
	"curl --location 'a' ^\n--data '{\"k\": \"it'\\''s ^&\"}'":               `POST a {"k": "it's ^&"}`,
	"curl --location 'a' `\n--header 'b: c'":                                 `GET a [b=c]`,

	// By hand
	`curl a?x=1^&y=2 -d @- < "g h.txt" > out 2>&1 | jq .`: `POST a?x=1&y=2 g`,
	`curl a -d C:\dir\f`: `POST a C:\dir\f`,
	"curl 'a'\ncurl \"b?x^&y\"\ncurl \"c\" &\ncurl 'd^&'": `GET a | GET b?x&y | GET c | GET d^&`,
}

func TestWindowsCommands(t *testing.T) { checkSent(t, windowsCases) }

func TestWhatChromeEscapesForWindowsIsReadBack(t *testing.T) {
	unsafe := regexp.MustCompile("[^\\w\\s:=+~'/.,?;()*`-]")
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.StringOfN(rapid.RuneFrom([]rune("a1 \n\"'\\^%&|<>$!`{}[]é")), 1, 20, -1).Draw(t, "body")
		word := unsafe.ReplaceAllString(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(body), "^$0")
		word = strings.NewReplacer("%a", "%^a", "%1", "%^1", "\n", "^\n\n").Replace(word)
		file, err := Parse("t", `curl ^"a^" --data-raw ^"`+word+`^"`, Replay{}, sampleFiles)
		if err != nil || file.Requests[0].Body != body {
			t.Fatal(file.Requests, err)
		}
	})
}

func TestAVariableOfWindowsIsPointedOut(t *testing.T) {
	for text, want := range map[string]int{"curl a ^\n-H \"b: %TOKEN%\"": 1, "curl a?%E2%80%BAD%20 ^\n-s": 0} {
		file, err := Parse("t", text, Replay{}, sampleFiles)
		testkit.Equal(t, text, []any{len(file.Cautions), err}, []any{want, nil})
	}
}

func TestWhatNeedsAShellIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"curl a -d @- <<E\n$secret\nE":          "t:1: stampede runs no shell",
		"curl a -d @- <<E\nsecret":              "t:1: the heredoc has no end",
		`curl a -d "$(cat secret)"`:             "--data-binary @FILE",
		"echo secret | base64 | curl a -d @-":   "runs no program",
		"echo -e secret | curl a -d @-":         "runs no program",
		"printf %9d secret | curl a -d @-":      "runs no program",
		"curl a | curl b -d @-":                 "runs no program",
		"curl ^\"a^\" | curl b -d @-":           "runs no program",
		"curl a\nA=secret":                      "t:2: expected a curl command; export",
		"curl a\n> secret":                      "t:2: expected a curl command",
		"curl a ^\n-s\ncurl b \\\n-s\nsleep 1":  "t:5: expected a curl command; stampede runs no other",
		"curl a\ncurl b ^\n-s & curl -F secret": "t:3: curl's --form",
		"curl a ^\n-d \"secret":                 "quote left open",
		"curl a `\n-d \"{`\"secret`\":1}\"":     "single quotes",
	} {
		checkRefused(t, text, want)
	}
}
