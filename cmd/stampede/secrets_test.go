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

// echoing sends back the whole request, escaped in several ways.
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

// checkLacks checks that text does not hold word.
func checkLacks(t *testing.T, what, text, word string) {
	t.Helper()
	if at := strings.Index(text, word); at >= 0 {
		t.Errorf("%s shows %q", what, text[max(0, at-60):min(len(text), at+40)])
	}
}

// In these tests, a value with "planted" in it is a credential, and must appear nowhere.
// A value with "private" in it may be shown on the terminal, but must not be saved in a file.
func TestNoOutputHoldsASecret(t *testing.T) {
	echoes := newTarget(t, echoing).Listener.Addr().String()
	echoesInStatusLine := strings.TrimPrefix(testkit.RawServer(t, func(c testkit.Conn) {
		if r := c.Next(); r != nil {
			c.Say("HTTP/1.1 " + r.RequestURI + "\r\n\r\n")
		}
	}), "http://")
	t.Setenv("STAMPEDE_TEST_TOKEN", "planted/env")
	data := testkit.File(t, "d.csv", "v,password\nprivate data,planted <data>\n")
	for _, host := range []string{echoes, testkit.ClosedAddress(), echoesInStatusLine} {
		for _, source := range requestsWithSecrets(t, host) {
			for _, mode := range []string{"--quiet=false", "--once", "--dry-run"} {
				args := []string{"run", mode, "--data", data, "--herd", "2", "--retry", "fixed:delay=0s,retries=1,unsafe=true"}
				withJSON := mode != "--once" && host == echoes // only some runs save JSON, whose fingerprints are slow to make
				checkKeepsSecrets(t, mode+" "+source[0], append(args, source...), withJSON)
			}
		}
	}
}

// requestsWithSecrets returns the arguments that give a request full of secrets as flags, as a curl command and as a scenario.
func requestsWithSecrets(t *testing.T, host string) [][]string {
	address := "http://private:planted2@" + host + "/{{env.STAMPEDE_TEST_TOKEN}}/{{data.v}}/{{data.password}}" +
		"/reset/planted3/9Xq7Tz4Kd8planted1Vb6W;jsessionid=planted4?a=private&sig=planted5&private#private"
	flags := []string{
		address,
		"-H", "X-Key: planted6",
		"-H", "X-A: private",
		"-H", "X-Token: {{choice planted8 planted9}}",
		"--body", `{"a": "private", "secret": "planted \"7\""}`,
		"--check", "body~private",
		"--fault", "delay:time=0s",
	}
	command := testkit.File(t, "t", "curl '"+address+"' -b a=planted6 -d 'a=private&user[password]=planted7'")
	scenario := testkit.File(t, "s.yaml", `requests:
- url: `+address+`
  header: {X-Key: planted6}
  body: private
- url: http://`+host+`/?private`)
	return [][]string{flags, {"--targets", command}, {"-f", scenario}}
}

// checkKeepsSecrets runs a command with every kind of output, and looks for secrets in each.
func checkKeepsSecrets(t *testing.T, what string, args []string, withJSON bool) {
	t.Helper()
	dir := t.TempDir()
	args = append(args, "--log", filepath.Join(dir, "log"))
	for extension := range report.ResultFormats {
		if extension != ".json" || withJSON {
			args = append(args, "-o", filepath.Join(dir, "r"+extension))
		}
	}
	var shown output
	testkit.Equal(t, "refused as bad input", execute(t.Context(), args, &shown, &shown) == exitUsage, false)
	checkLacks(t, what, shown.String(), "planted")
	saved, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range saved {
		checkLacks(t, path, testkit.Read(t, path), "planted")
		checkLacks(t, path, testkit.Read(t, path), "private")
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
	shown, _ := stampede(t, 0, "run", server.URL+"/x?type=options", "--once",
		"-H", "X-Mode: x", "--body", `{"title": "Title", "state": "Required"}`)
	testkit.Contains(t, shown, "X-Content-Type-Options: nosniff", "[Title]: Required", "is too short")
	testkit.Contains(t, shown, "/welcome/***?page=2#access_token=***", "sid=***; HttpOnly")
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
	addresses := []string{
		"http://ann:planted@localhost:1/x?token=planted2",
		"ann:planted/#x@localhost:1",
		"https://ann:planted" + strings.Repeat("0", 80) + "@localhost:1",
	}
	// After each of these, a URL is a mistake.
	starts := []string{
		"", "serve", "demo", "policies", "report", "version",
		"run -f", "run --rate", "run --fault", "run --retry", "run localhost:1 --targets", "run localhost:1 --threshold",
	}
	for _, address := range addresses {
		for _, start := range starts {
			_, stderr := stampede(t, exitUsage, append(strings.Fields(start), address)...)
			checkLacks(t, start, stderr, "planted")
		}
	}
}

func TestAMissingOrMistypedCommandIsExplained(t *testing.T) {
	for args, want := range map[string]string{
		"localhost:1 --rate 5": "stampede run URL",
		"compar":               "did you mean compare?",
		"--rate 5":             "unknown flag",
	} {
		_, stderr := stampede(t, exitUsage, strings.Fields(args)...)
		testkit.Contains(t, stderr, want)
	}
}

func TestTheCommandInAResultRepeatsTheRun(t *testing.T) {
	t.Setenv("JWT", "t0ken")
	scenario := testkit.File(t, "s.yaml", "{body: private, location: true, threshold: amplification>5}")
	for name, c := range map[string]struct {
		path      string
		flags     []string
		variables map[string]string // those that stand for the private values in the saved command
	}{
		"every part of a request": {
			path: "/a;jsessionid=abc?q=x%20y&n={{seq}}",
			flags: []string{
				"-H", "Authorization: Bearer {{env.JWT}}",
				"-H", "X-Id: order-{{seq}}",
				"--body", `{"a": 1}`,
				"--check", "body!~bad",
			},
			variables: map[string]string{
				"PATH_TOKEN":  "abc",
				"QUERY_Q":     "x y",
				"HEADER_X_ID": "order-",
				"BODY":        `{"a": 1}`,
				"CHECK_BODY":  "bad",
			},
		},
		"JSON": {
			path:      "/",
			flags:     []string{"--body", `{"n": 7, "to": "a\"b", "jwt": "{{env.JWT}}", "id": {{seq}}, "ok": true}`},
			variables: map[string]string{"BODY_N": "7", "BODY_TO": `a"b`},
		},
		"a form": {
			path:      "/",
			flags:     []string{"--body", "user=ann&id={{seq}}"},
			variables: map[string]string{"BODY_USER": "ann"},
		},
		"XML": {
			path:      "/",
			flags:     []string{"--body", `<a id = "7"><b>{{seq}}</b> <c>x</c><![CDATA[y]]><!--z--></a>`},
			variables: map[string]string{"BODY": "7", "BODY_2": "x", "BODY_3": "y", "BODY_4": "z"},
		},
		"a scenario with flags over it": {
			path:  "/",
			flags: []string{"-f", scenario, "--threshold", "amplification<5", "--location=false"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := newTarget(t, answering(200))
			first, _ := measured(t, 0, append([]string{"run", "-n", "1", server.URL + c.path}, c.flags...)...)
			command := first.Scenario.Command
			for name, value := range c.variables {
				testkit.Contains(t, strings.Join(command, " "), "{{env."+name+"}}")
				t.Setenv(name, value)
			}
			again, _ := measured(t, 0, command[1:]...)
			repeated := again.Scenario.Command
			testkit.Equal(t, "the command", slices.Sorted(slices.Values(repeated)), slices.Sorted(slices.Values(command)))

			requests, bodies := server.seen()
			for _, r := range requests {
				r.Header.Del("Stampede-Call")
			}
			testkit.Equal(t, "the target", requests[1].RequestURI, requests[0].RequestURI)
			testkit.Equal(t, "the header", requests[1].Header, requests[0].Header)
			testkit.Equal(t, "the body", bodies[1], bodies[0])
		})
	}
}

func TestAReportNamesTheVariablesThatItsCommandNeeds(t *testing.T) {
	t.Setenv("JWT", "t0ken")
	pages := saveAll(t, 0, "run", "--fault", "delay:time=0s", "-n", "1", "-H", "A: {{env.JWT}}", "-H", "X-B: b")
	testkit.Contains(t, pages[".html"], "Set JWT and HEADER_X_B in the environment first.")
}

func TestTheCommandInTunesAdviceKeepsItsOwnFlags(t *testing.T) {
	advice, _ := tuned(t, 0, "--no-confirm --seeds 2 --herd 1 --fault delay:time=0s")
	testkit.Contains(t, strings.Join(advice.Scenario.Command, " "), "--seeds 2 --no-confirm")
}
