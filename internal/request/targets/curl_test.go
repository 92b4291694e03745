package targets

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stampede/internal/request"
	"stampede/internal/testkit"
)

// sampleFiles stands in for the disk, so that no input can name a real file.
func sampleFiles(path string, _ int64) ([]byte, error) {
	if path == "mebibyte" {
		return []byte(strings.Repeat("x", 1<<20)), nil
	}
	text, found := map[string]string{
		"f.txt":   "a b&\r\n~*\n",
		"g h.txt": "g",
		"empty":   "",
		"headers": "A: 1\r\n\r\n# no\r\nB: 2\r\n",
		"etag":    "\"v1\"\n",
	}[path]
	if !found {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

// sent describes the requests of a file, with " | " between them. A form's Content-Type is left out.
func sent(text string) (string, error) {
	file, err := Parse("t", text, Replay{}, sampleFiles)
	var all []string
	for _, r := range file.Requests {
		line := r.Method + " " + r.URL
		for _, field := range r.Header {
			if field.Omit {
				line += " [no " + field.Name + "]"
			} else if !strings.Contains(field.Value, "x-www-form") {
				line += fmt.Sprintf(" [%s=%s]", field.Name, field.Value)
			}
		}
		all = append(all, strings.TrimSuffix(line+" "+r.Body, " "))
	}
	return strings.Join(all, " | "), err
}

func checkSent(t *testing.T, commands map[string]string) {
	t.Helper()
	for text, want := range commands {
		got, err := sent(text)
		testkit.Equal(t, text, []any{got, err}, []any{want, nil})
	}
}

const asJSON = "[Content-Type=application/json] [Accept=application/json]"

var curlOptionCases = map[string]string{
	`curl a --json '{"a":' --json '1}'`:                      `POST a ` + asJSON + ` {"a":1}`,
	`curl a --json 1 -d b`:                                   `POST a ` + asJSON + ` 1&b`,
	`curl a -d '' -d b -d '' -d c`:                           `POST a b&&c`,
	`curl a -d @f.txt`:                                       `POST a a b&~*`,
	`curl a --data-urlencode f@f.txt`:                        `POST a f=a+b%26%0D%0A~%2A%0A`,
	`curl a --data-urlencode '@g h.txt' --data-urlencode ..`: `POST a g&..`,
	`curl a --data-urlencode 'a@b=c d' --data-urlencode ==`:  `POST a a@b=c+d&%3D`,
	`curl a --data-urlencode e@empty`:                        `POST a`,
	`curl a --data-urlencode 'n=%20 {{choice a%20b c}}'`:     `POST a n=%2520+{{choice a%20b c}}`,

	`curl 'a/?x=1#f' -G -d y=2`:                         `GET a/?x=1&y=2`,
	`curl 'a/?' --url-query 'q=a b' --url-query +r=%2F`: `GET a/?q=a+b&r=%2F`,
	`curl a -d b --url-query c`:                         `POST a?c b`,
	`curl a -GId b`:                                     `HEAD a?b`,
	`curl a -G --no-get -d b --no-buffer`:               `POST a b`,
	`curl a/b/./c/../d//e/..?x=/../`:                    `GET a/b/d//?x=/../`,
	`curl a/b/../c --path-as-is`:                        `GET a/b/../c`,
	`curl http://a/b?c --request-target /x/../y`:        `GET http://a/x/../y`,
	`curl --proto-default https a http://b`:             `GET https://a | GET http://b`,
	`curl -X put --url=a -- -b`:                         `PUT a | PUT -b`,
	`curl a -d b --next c -: d -I`:                      `POST a b | GET c | HEAD d`,

	`curl -T 'g h.txt' a/d/ b`:             `PUT a/d/g%20h.txt [no Content-Type] g | GET b`,
	`curl -T '{empty,g h.txt}' a/x -XPOST`: `POST a/x [no Content-Type] | POST a/x [no Content-Type] g`,
	`curl -T 'g h.txt' a/x -r 4-4`:         `PUT a/x [no Content-Type] [Content-Range=bytes 4-4/1] g`,

	`curl a -r 5`:                       `GET a [Range=bytes=5-]`,
	`curl a -C 7`:                       `GET a [Range=bytes=7-]`,
	`curl a -C - -O`:                    `GET a`,
	`curl a -H @headers`:                `GET a [A=1] [B=2]`,
	`curl a -e 'r;auto' -A ''`:          `GET a [Referer=r] [no User-Agent]`,
	`curl a -b x=1 -b '' -b y=2`:        `GET a [Cookie=x=1; y=2]`,
	`curl a --oauth2-bearer t -u u:p`:   `GET a [Authorization=Bearer t]`,
	`curl a --compressed`:               `GET a [Accept-Encoding=deflate, gzip, br, zstd]`,
	`curl a --etag-compare etag`:        `GET a [If-None-Match="v1"]`,
	`curl a -z '-21 Oct 2015'`:          `GET a [If-Unmodified-Since=Wed, 21 Oct 2015 00:00:00 GMT]`,
	`curl -D - -c jar -w x --tlsv1.2 a`: `GET a`,
}

func TestCurlOptions(t *testing.T) { checkSent(t, curlOptionCases) }

func TestEveryAppliedOptionChangesTheRequest(t *testing.T) {
	// These need more than a value to show, and have tests of their own.
	others := strings.Fields("next globoff path-as-is cert key cacert cert-type key-type")
	plain, _ := sent("curl a -d b")
	for name, option := range curlLong {
		if option.treatment != applied || slices.Contains(others, name) {
			continue
		}
		text := "curl a -d b --" + name
		if option.takesValue {
			text += " etag"
		}
		if got, _ := sent(text); got == plain {
			t.Errorf("--%s changes nothing", name)
		}
	}
}

var globCases = map[string]string{
	`a/[1-3]`:               `a/1 a/2 a/3`,
	`a/[08-12:2]`:           `a/08 a/10 a/12`,
	`a/[a-e:2]`:             `a/a a/c a/e`,
	`{a,b}/[1-2]`:           `a/1 a/2 b/1 b/2`,
	`a/{x\,y,}{z}`:          `a/x,yz a/z`,
	`a/\[1-2\]\{b,c\}`:      `a/[1-2]{b,c}`,
	`http://[::1]:80/[1-2]`: `http://[::1]:80/1 http://[::1]:80/2`,

	`{{env.A}}/{{seq}}/[1-2]`: `{{env.A}}/{{seq}}/1 {{env.A}}/{{seq}}/2`,
	`a/{{{seq}},b}`:           `a/{{seq}} a/b`,
	`a/{{other}}/{seq}`:       `a/{{other}}/{seq}`,

	`a?ids[]=1&f[name]=x&n[0]=[1-2]`:  `a?ids[]=1&f[name]=x&n[0]=1 a?ids[]=1&f[name]=x&n[0]=2`,
	`a?[3-1][1-3:5][1-3:0][a-9][A-z]`: `a?[3-1][1-3:5][1-3:0][a-9][A-z]`,
	`a?q={"a":1,"b":2}`:               `a?q={"a":1,"b":2}`,
	`a?q={user{id,name}}`:             `a?q={user{id,name}}`,
	`a?q={}`:                          `a?q={}`,
}

func TestGlobs(t *testing.T) {
	for pattern, want := range globCases {
		checkSent(t, map[string]string{
			"curl '" + pattern + "'":    "GET " + strings.ReplaceAll(want, " ", " | GET "),
			"curl '" + pattern + "' -g": "GET " + pattern,
		})
	}
}

func TestARangeMakesEachOfItsNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.IntRange(0, 200).Draw(t, "first")
		step := rapid.IntRange(1, 9).Draw(t, "step")
		last := first + step + rapid.IntRange(0, 50).Draw(t, "more")
		var want []string
		for n := first; n <= last; n += step {
			want = append(want, fmt.Sprintf("GET a/%04d", n))
		}
		got, err := sent(fmt.Sprintf("curl a/[%04d-%d:%d]", first, last, step))
		if err != nil || got != strings.Join(want, " | ") {
			t.Fatal(got, err)
		}
	})
}

func TestEachRefusalHasItsOwnAdvice(t *testing.T) {
	for text, want := range map[string]string{
		"curl a -F b=secret":                            "multipart",
		"curl a --digest -u u:secret":                   "challenge",
		"curl a --aws-sigv4 secret":                     "presigned",
		"curl a --socks5 secret":                        "HTTP_PROXY",
		"curl a --expand-data secret":                   "{{env.NAME}}",
		"curl a --heder=secret":                         "did you mean --header?",
		"curl a --no-header secret":                     "not an option",
		"curl a -Wsecret":                               `"-W" is not an option`,
		"curl a --get=secret":                           "takes no value",
		"curl a -H":                                     "--header has no value",
		"curl -d secret --next a":                       "no URL",
		"curl a --data-urlencode p@secret":              "NAME=TEXT",
		"curl a" + strings.Repeat(" -d @mebibyte", 257): "256 MiB",
		"curl a/[1-1000] -G -d @mebibyte":               "512 MiB",
		"curl a -b secret":                              "cookie file",
		"curl a -z secret":                              "only a date",
		"curl a -T f.txt -d secret":                     "not both",
		"curl a -I -d secret":                           "use -i",
		"curl a -T f.txt -C 5":                          "cannot resume",
		"curl a -r 0-1 -d {{seq}}":                      "Content-Range",
		"curl a --request-target '*'":                   "only a path",
		"curl a -H @f.txt":                              "f.txt:1: write a header",
		"curl a -d @-":                                  "no standard input",
		"curl a -E c.pem:secret":                        "passphrase",
		"curl a --pass secret":                          "passphrase",
		"curl a -E c.p12:secret":                        "openssl pkcs12",
		"curl a -E c --cert-type DER":                   "only PEM",
		"curl a/{1..3}":                                 "write [1-9]",
		"curl a/[0-9223372036854775807]":                "1,000,000 URLs",
		"curl a/[1-1000][1-1000][1-1000]":               "1,000,000 URLs",
		"curl a/[1-2]\ncurl a/[1-999999]":               "t:2: the ranges",
		"curl a/[1-900000]" + strings.Repeat("x", 1000): "512 MiB",
	} {
		checkRefused(t, text, want)
	}
}

// checkRefused checks that a file is refused, and that the error does not quote the word "secret" from it.
func checkRefused(t *testing.T, text, want string) {
	t.Helper()
	_, err := sent(text)
	testkit.ErrorContains(t, err, want)
	if err != nil && strings.Contains(err.Error(), "secret") {
		t.Errorf("the error holds a secret: %v", err)
	}
}

func TestASettingOfTheRunIsMentionedOnce(t *testing.T) {
	file, err := Parse("t", strings.Repeat("curl -k -m 1 --no-location --proxy p a\n", 2), Replay{}, sampleFiles)
	testkit.NoError(t, err)
	testkit.Equal(t, "notes and cautions", []int{len(file.Notes), len(file.Cautions)}, []int{2, 1})
	testkit.Contains(t, strings.Join(file.Notes, "\n"), "stampede with -k", "stampede with --timeout")
	testkit.Contains(t, file.Cautions[0], "--proxy", "HTTP_PROXY")
}

func TestTheNameOfACertificateMayHoldAColon(t *testing.T) {
	for written, want := range map[string]string{`C:\c.pem`: `C:\c.pem`, `a\:b.pem`: "a:b.pem", "c.pem:": "c.pem"} {
		file, err := Parse("t", "curl https://a -E '"+written+"'", Replay{}, sampleFiles)
		testkit.Equal(t, written, []any{file.TLS.Cert.Path, err}, []any{want, nil})
	}
}

func TestTheHostOfACertificateMayComeFromAVariable(t *testing.T) {
	const command = "curl {{env.STAMPEDE_TEST}}/x -E c.pem"
	t.Setenv("STAMPEDE_TEST", "https://process.test")
	replay := Replay{Getenv: func(string) string { return "https://given.test" }}
	file, err := Parse("t", command, replay, sampleFiles)
	testkit.NoError(t, err)
	testkit.Equal(t, "for the given host", file.TLS.AskedFor("https://given.test/"), true)
	testkit.Equal(t, "for the host in the process's environment", file.TLS.AskedFor("https://process.test/"), false)

	file, err = Parse("t", command, Replay{}, sampleFiles)
	testkit.NoError(t, err)
	testkit.Equal(t, "hosts without Getenv", file.TLS.certHosts, map[string]bool{"": true})
}

// checkNoLineBreaks checks that nothing in a file could add a line to a request's head.
func checkNoLineBreaks(t *testing.T, requests []request.Request) {
	t.Helper()
	for _, r := range requests {
		if line := fmt.Sprint(r.Method, r.Header); strings.ContainsAny(line, "\r\n") {
			t.Fatalf("a method or a header holds a line break: %q", line)
		}
	}
}

func FuzzCurl(f *testing.F) {
	for _, cases := range []map[string]string{curlOptionCases, posixCases, windowsCases} {
		for text := range cases {
			f.Add(strings.TrimPrefix(text, "curl "))
		}
	}
	for pattern := range globCases {
		f.Add(pattern)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, _ := Parse("t", "curl "+text, Replay{}, sampleFiles)
		checkNoLineBreaks(t, file.Requests[:min(len(file.Requests), 100)])
	})
}
