package check

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"stampede/internal/message"
	"stampede/internal/testkit"
)

func asIs(text string) (string, error) { return text, nil }

func judge(t testing.TB, text string, reply message.Response) (bool, string) {
	t.Helper()
	c, err := Parse(text, asIs)
	testkit.NoError(t, err)
	return new(Checker).Judge(Set{c}, &reply)
}

var sample = message.Response{
	Outcome: 201, Header: []byte("Content-Type: application/json\nx-a: 1\nX-A: 2\n"),
	Body: []byte(`{"ok": true, "n": 1.0, "id": 9007199254740993, "items": [{"name": "a \"b\""}]}`),
}

var verdicts = map[string]bool{
	"status=200,201": true, "status=2xx": true, "status = 200": false, "status!=201": false,
	"header:content-type~json": true, "header:X-A=2": true, "header:X-A!=1": false, "header:X-B": false, "header:X-B!~x": true,
	"body~items": true, "body!~items": false, "body=items": false,
	"json:ok=true": true, "json:n==1": true, "json:id=9007199254740992": false, `json:$.items[0].name=a "b"`: true,
	`json:items.0.name~"b"`: true, "json:items.1": false, "json:error!=x": true,
}

func TestChecks(t *testing.T) {
	for text, want := range verdicts {
		got, _ := judge(t, text, sample)
		testkit.Equal(t, text, got, want)
	}
}

func TestOnlyAStatusCheckMakesAnErrorASuccess(t *testing.T) {
	for text, want := range map[string]bool{"status=404": true, "status!=500": false, "body!~x": false} {
		got, _ := judge(t, text, message.Response{Outcome: 404})
		testkit.Equal(t, text, got, want)
	}
}

func TestBodiesThatCannotBeReadFailWithTheReason(t *testing.T) {
	zipped := func(text string) message.Response {
		var body bytes.Buffer
		w := gzip.NewWriter(&body)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		return message.Response{Outcome: 200, Body: body.Bytes(), Encoding: []byte("gzip")}
	}
	for want, reply := range map[string]message.Response{
		"":                                   zipped(`{"a":1}`),
		"16 MiB":                             zipped(strings.Repeat(" ", message.MaxKept+1)),
		"not what its Content-Encoding says": {Outcome: 200, Body: []byte("x"), Encoding: []byte("br")},
		"not gzip, deflate, br or zstd":      {Outcome: 200, Body: []byte("x"), Encoding: []byte("dcb")},
		"json:a=***":                         {Outcome: 200, Body: []byte(`{"a":1`)},
	} {
		succeeded, failed := judge(t, "json:a=1", reply)
		testkit.Equal(t, want, succeeded, want == "")
		testkit.Contains(t, failed, want)
	}
}

func FuzzParse(f *testing.F) {
	for text := range verdicts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(text, asIs); err == nil {
			succeeded, failed := judge(t, text, sample)
			testkit.Equal(t, "whether a check is named", failed == "", succeeded)
		}
	})
}
