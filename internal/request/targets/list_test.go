package targets

import (
	"strings"
	"testing"

	"stampede/internal/testkit"
)

func TestACommentIsNoPartOfARequest(t *testing.T) {
	body := testkit.File(t, "b.json", "hi")
	numbered := testkit.File(t, "order #1.json", "one")
	for text, want := range map[string]string{
		"http://a/x # home":                  "http://a/x",
		"http://a/x\t#home":                  "http://a/x",
		"http://a/x\u00a0# home":             "http://a/x",
		"http://a/x // home":                 "http://a/x",
		"a.test # see /x":                    "a.test",
		"localhost # home":                   "localhost",
		"/x?q=1 #":                           "/x?q=1",
		"http://a/x HTTP/1.1":                "http://a/x",
		"GET\thttp://a/x\tHTTP/2\t# home":    "GET http://a/x",
		"GET http://a/x#top # home":          "GET http://a/x#top",
		"GET http://a/x y # home":            "GET http://a/x y",
		"GET http://a/\nA: #fff\nB: x # y":   "GET http://a/ [A=#fff] [B=x # y]",
		"PUT http://a/\n@" + body + " # one": "PUT http://a/ hi",
		"PUT http://a/\n@" + numbered:        "PUT http://a/ one",
	} {
		got, err := read(text, Replay{})
		testkit.Equal(t, text, []any{strings.Join(got, "\n"), err}, []any{want, nil})
	}
}

func TestOtherTextIsNotTakenForAURL(t *testing.T) {
	for text, want := range map[string]string{
		"http://a/x\t200":                    "t:1: the URL is followed by a tab",
		"POST http://a/\n\nemail=ann@b.test": "t:3: expected a URL",
		"GET http://a/\nlocalhost:8 # next":  "t:2: this could be a header or a URL",
	} {
		_, err := read(text, Replay{})
		testkit.ErrorContains(t, err, want)
	}
}
