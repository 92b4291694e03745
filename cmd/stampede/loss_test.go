package main

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"stampede/internal/testkit"
)

func TestNoCommandWritesOverWhatItReads(t *testing.T) {
	url := testkit.ClosedAddress()
	input := testkit.File(t, "order.json", `{"url": "/x", "method": "GET"}`)
	saved := testkit.File(t, "r.json", testkit.Read(t, format1))
	scenarioThatReadsInput := testkit.File(t, "s.yaml", "body: '@"+input+"'")
	for _, args := range [][]string{
		{"run", url, "--body", "@" + input, "--log", input},
		{"compare", url, "--targets", input, "-o", input},
		{"tune", "--fault", "status", "-f", scenarioThatReadsInput, "-o", input},
		{"diff", url, url, "--body", "@" + input, "-o", input},
		{"diff", url, url, "-f", input, "-o", input},
		{"diff", url, url, "-f", scenarioThatReadsInput, "-o", input},
		{"diff", saved, saved, "--body", "@" + input, "-o", input},
		{"diff", saved, saved, "-o", saved},
		{"report", saved, "-o", saved},
		{"audit", "-o", input, "--", "curl", "--data", "@" + input, "{url}"},
	} {
		_, stderr := stampede(t, exitUsage, args...)
		testkit.Contains(t, stderr, "already reads or writes")
	}
}

func TestARunThatNeverStartsLeavesTheLogAlone(t *testing.T) {
	log := testkit.File(t, "log", "earlier")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var out output
	inAnHour := time.Now().Add(time.Hour).Format(time.RFC3339)
	args := []string{"run", testkit.ClosedAddress(), "--log", log, "--start-at", inAnHour}
	exitCode := make(chan int)
	go func() { exitCode <- execute(ctx, args, &out, &out) }()
	testkit.Eventually(t, "the plan", func() bool { return strings.Contains(out.String(), "seed") })
	cancel()
	testkit.Equal(t, "exit code", <-exitCode, exitInterrupted)
	testkit.Equal(t, "log", testkit.Read(t, log), "earlier")
}

// harWithCredentials has a credential, "recorded" and a digit, in each place where a browser may put one.
// Its last three requests delete something.
const harWithCredentials = `{"log": {"entries": [
	{"request": {"method": "GET", "url": "ORIGIN/cart;jsessionid=recorded1?access_token=recorded2&page=2", "headers": [
		{"name": "Cookie", "value": "s=recorded3"},
		{"name": "authorization", "value": "Bearer recorded4"},
		{"name": "X-CSRF-Token", "value": "recorded5"},
		{"name": "Referer", "value": "ORIGIN/?token=recorded6"},
		{"name": "X-Tenant", "value": "demo"}]}},
	{"request": {"method": "POST", "url": "ORIGIN/login", "postData": {
		"mimeType": "application/json",
		"text": "{\"user\":\"ann\",\"password\":\"recorded7\",\"pin\":1234}"}}},
	{"request": {"method": "POST", "url": "ORIGIN/cart/3", "postData": {"text": "{\"_method\": \"DELETE\"}"}}},
	{"request": {"method": "DELETE", "url": "ORIGIN/cart/1"}},
	{"request": {"method": "POST", "url": "ORIGIN/cart/2", "postData": {"text": "_method=delete"}}}]}}`

func TestARecordingDeletesNothingAndKeepsItsCredentialsToItsHost(t *testing.T) {
	replay := func(sameHost bool, flags ...string) (sent, stderr string) {
		server := newTarget(t, answering(200))
		origin := "https://user:recorded8@prod.test"
		if sameHost {
			origin = server.URL
		}
		har := testkit.File(t, "r.har", strings.ReplaceAll(harWithCredentials, "ORIGIN", origin))
		args := append([]string{"run", server.URL, "--targets", har, "-c", "1", "-n", "6"}, flags...)
		_, stderr = stampede(t, 0, args...)
		requests, bodies := server.seen()
		for i, r := range requests {
			sent += fmt.Sprintln(r.Method, r.RequestURI, r.Header, bodies[i])
		}
		return sent, stderr
	}
	sent, stderr := replay(false, "-H", "X-Api-Key: own")
	testkit.Contains(t, sent,
		"/cart;jsessionid=0?access_token=0&page=2",
		"X-Tenant:[demo]",
		"X-Api-Key:[own]",
		`{"user":"ann","password":"0","pin":0}`)
	testkit.Contains(t, stderr,
		"methods GET ×1, POST ×1",
		"3 DELETE requests", "add --har-keep deletes",
		"left out of 2 requests",
		"--har-keep credentials")
	for _, unwanted := range []string{"recorded", "Authorization", "/cart/"} {
		testkit.Equal(t, unwanted+" was sent", strings.Contains(sent, unwanted), false)
	}
	sent, _ = replay(true)
	testkit.Equal(t, "credentials sent to their own host, in three rounds", strings.Count(sent, "recorded"), 21)
	sent, stderr = replay(false, "--har-keep", "deletes", "--har-keep", "credentials")
	testkit.Contains(t, sent+stderr, "DELETE /cart/1", "_method=delete", "s=recorded3", "POST ×3, DELETE ×1, GET ×1")
}
