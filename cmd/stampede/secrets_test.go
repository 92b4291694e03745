package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stampede/internal/report"
	"stampede/internal/testkit"
)

// echoing sends back all that it was told, escaped in several ways.
func echoing(w http.ResponseWriter, r *http.Request) {
	user, password, _ := r.BasicAuth()
	body, _ := io.ReadAll(r.Body)
	all := fmt.Sprintln(r.RequestURI, r.URL.Path, r.Header, user, password, string(body))
	quoted, _ := json.Marshal(all)
	w.Header().Set("X-Echo", url.QueryEscape(all))
	w.Header().Set("Retry-After", html.EscapeString(strings.TrimSpace(all)))
	w.WriteHeader(http.StatusInternalServerError)
	_, _ = w.Write(quoted)
}

func checkLacks(t *testing.T, what, text, word string) {
	t.Helper()
	if at := strings.Index(text, word); at >= 0 {
		t.Errorf("%s shows %q", what, text[max(0, at-60):min(len(text), at+40)])
	}
}

// What is "planted" is a credential, and may be shown nowhere. What is "private" may be shown, but not saved.
func TestNoOutputHoldsASecret(t *testing.T) {
	hosts := []string{strings.TrimPrefix(newTarget(t, echoing).URL, "http://"), testkit.ClosedAddress(), strings.TrimPrefix(testkit.RawServer(t, func(c testkit.Conn) {
		if r := c.Next(); r != nil {
			c.Say("HTTP/1.1 " + r.RequestURI + "\r\n\r\n")
		}
	}), "http://")}
	t.Setenv("STAMPEDE_TEST_TOKEN", "planted/env")
	data := testkit.File(t, "d.csv", "v,password\nprivate data,planted <data>\n")
	for _, host := range hosts {
		address := "http://private:planted2@" + host + "/{{env.STAMPEDE_TEST_TOKEN}}/{{data.v}}/{{data.password}}/reset/planted3/9Xq7Tz4Kd8planted1Vb6W;jsessionid=planted4?a=private&sig=planted5&private#private"
		for _, source := range [][]string{
			{address, "-H", "X-Key: planted6", "-H", "X-A: private", "-H", "X-Token: {{choice planted8 planted9}}", "--body", `{"a": "private", "secret": "planted \"7\""}`, "--check", "body~private", "--fault", "delay:time=0s"},
			{"--targets", testkit.File(t, "t", "curl '"+address+"' -b a=planted6 -d 'a=private&user[password]=planted7'")},
			{"-f", testkit.File(t, "s.yaml", "requests:\n- url: "+address+"\n  header: {X-Key: planted6}\n  body: private\n- url: http://"+host+"/?private")},
		} {
			for _, mode := range []string{"--quiet=false", "--once", "--dry-run"} {
				dir := t.TempDir()
				args := slices.Concat([]string{"run", mode, "--data", data, "--herd", "2", "--retry", "fixed:delay=0s,retries=1,unsafe=true", "--log", filepath.Join(dir, "log")}, source)
				for extension := range report.ResultFormats {
					if extension != ".json" || mode != "--once" && host == hosts[0] { // its fingerprints are slow
						args = append(args, "-o", filepath.Join(dir, "r"+extension))
					}
				}
				var shown output
				testkit.Equal(t, "refused as bad input", execute(t.Context(), args, &shown, &shown) == exitUsage, false)
				checkLacks(t, mode+" "+source[0], shown.String(), "planted")
				files, _ := filepath.Glob(filepath.Join(dir, "*"))
				for _, path := range files {
					checkLacks(t, path, testkit.Read(t, path), "planted")
					checkLacks(t, path, testkit.Read(t, path), "private")
				}
			}
		}
	}
}

func TestOnceMasksWhatTheServerIssuesAndNothingElse(t *testing.T) {
	server := newTarget(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Location", "/welcome/9Xq7Tz4Kd8planted1Vb6W?page=2#access_token=planted2")
		w.Header().Set("X-Auth-Token", "planted")
		w.Header().Set("Set-Cookie", "sid=planted3; HttpOnly")
		_, _ = io.WriteString(w, `{"message": "[Title]: Required", "password": "is too short", "refresh_token": "planted4"}`)
	})
	shown, _ := stampede(t, 0, "run", server.URL+"/x?type=options", "--once", "-H", "X-Mode: x", "--body", `{"title": "Title", "state": "Required"}`)
	testkit.Contains(t, shown, "X-Content-Type-Options: nosniff", "[Title]: Required", "is too short", "/welcome/***?page=2#access_token=***", "sid=***; HttpOnly")
	checkLacks(t, "--once", shown, "planted")
}

func TestAnEchoOfTheProxysPasswordIsMasked(t *testing.T) {
	proxy := newTarget(t, func(w http.ResponseWriter, r *http.Request) {
		encoded := strings.TrimPrefix(r.Header.Get("Proxy-Authorization"), "Basic ")
		plain, _ := base64.StdEncoding.DecodeString(encoded)
		_, _ = fmt.Fprintf(w, "saw %s and %s here", encoded, plain)
	})
	t.Setenv("HTTP_PROXY", strings.Replace(proxy.URL, "//", "//ann:planted@", 1))
	t.Setenv("NO_PROXY", "other.test")
	shown, _ := stampede(t, 0, "run", "http://api.test/", "--once")
	testkit.Contains(t, shown, "saw *** and *** here")
}

func TestNoErrorRepeatsAPassword(t *testing.T) {
	for _, address := range []string{"http://ann:planted@localhost:1/x?token=planted2", "ann:planted/#x@localhost:1", "https://ann:planted" + strings.Repeat("0", 80) + "@localhost:1"} {
		for _, start := range []string{"", "serve", "demo", "policies", "report", "version", "run -f", "run --rate", "run --fault", "run --retry", "run localhost:1 --targets", "run localhost:1 --threshold"} {
			_, stderr := stampede(t, exitUsage, append(strings.Fields(start), address)...)
			checkLacks(t, start, stderr, "planted")
		}
	}
	for args, want := range map[string]string{"localhost:1 --rate 5": "stampede run URL", "compar": "did you mean compare?", "--rate 5": "unknown flag"} {
		_, stderr := stampede(t, exitUsage, strings.Fields(args)...)
		testkit.Contains(t, stderr, want)
	}
}

func TestTheCommandInAResultRepeatsTheRun(t *testing.T) {
	onlyComputes(t)
	t.Setenv("JWT", "t0ken")
	for _, c := range []struct {
		flags     []string
		variables map[string]string
	}{
		{
			[]string{"/a;jsessionid=abc?q=x%20y&n={{seq}}", "-H", "Authorization: Bearer {{env.JWT}}", "-H", "X-Id: order-{{seq}}", "--body", `{"a": 1}`, "--check", "body!~bad"},
			map[string]string{"PATH_TOKEN": "abc", "QUERY_Q": "x y", "HEADER_X_ID": "order-", "BODY": `{"a": 1}`, "CHECK_BODY": "bad"},
		},
		{[]string{"/", "--body", `{"n": 7, "to": "a\"b", "jwt": "{{env.JWT}}", "id": {{seq}}, "ok": true}`}, map[string]string{"BODY_N": "7", "BODY_TO": `a"b`}},
		{[]string{"/", "--body", "user=ann&id={{seq}}"}, map[string]string{"BODY_USER": "ann"}},
		{[]string{"/", "--body", `<a id = "7"><b>{{seq}}</b> <c>x</c><![CDATA[y]]><!--z--></a>`}, map[string]string{"BODY": "7", "BODY_2": "x", "BODY_3": "y", "BODY_4": "z"}},
		{[]string{"/", "-f", testkit.File(t, "s.yaml", "{body: private, location: true, threshold: amplification>5}"), "--threshold", "amplification<5", "--location=false"}, nil},
	} {
		server := newTarget(t, answering(200))
		first, _ := measured(t, 0, slices.Concat([]string{"run", "-n", "1", server.URL + c.flags[0]}, c.flags[1:])...)
		for name, value := range c.variables {
			t.Setenv(name, value)
		}
		for name := range c.variables {
			testkit.Contains(t, strings.Join(first.Scenario.Command, " "), "{{env."+name+"}}")
		}
		again, _ := measured(t, 0, first.Scenario.Command[1:]...)
		testkit.Equal(t, "the command, repeated", slices.Sorted(slices.Values(again.Scenario.Command)), slices.Sorted(slices.Values(first.Scenario.Command)))
		requests, bodies := server.seen()
		for _, r := range requests {
			r.Header.Del("Stampede-Call")
		}
		testkit.Equal(t, fmt.Sprint(first.Scenario.Command), []any{requests[1].RequestURI, requests[1].Header, bodies[1]}, []any{requests[0].RequestURI, requests[0].Header, bodies[0]})
	}
	pages := saveAll(t, 0, "run", "--fault", "delay:time=0s", "-n", "1", "-H", "A: {{env.JWT}}", "-H", "X-B: b")
	testkit.Contains(t, pages[".html"], "Set JWT and HEADER_X_B in the environment first.")
	advice, _ := tuned(t, 0, "--no-confirm --seeds 2"+smallHerd)
	testkit.Contains(t, strings.Join(advice.Scenario.Command, " "), "--seeds 2 --no-confirm")
}
