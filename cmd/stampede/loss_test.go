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
	url, input := testkit.ClosedAddress(), testkit.File(t, "order.json", `{"url": "/x", "method": "GET"}`)
	saved := testkit.File(t, "r.json", testkit.Read(t, format1))
	naming := testkit.File(t, "s.yaml", "body: '@"+input+"'")
	for _, args := range [][]string{
		{"run", url, "--body", "@" + input, "--log", input},
		{"compare", url, "--targets", input, "-o", input},
		{"tune", "--fault", "status", "-f", naming, "-o", input},
		{"diff", url, url, "--body", "@" + input, "-o", input},
		{"diff", url, url, "-f", input, "-o", input},
		{"diff", url, url, "-f", naming, "-o", input},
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
	done := make(chan int)
	go func() {
		done <- execute(ctx, []string{"run", testkit.ClosedAddress(), "--log", log, "--start-at", time.Now().Add(time.Hour).Format(time.RFC3339)}, &out, &out)
	}()
	testkit.Eventually(t, "the plan", func() bool { return strings.Contains(out.String(), "seed") })
	cancel()
	testkit.Equal(t, "exit code and log", []any{<-done, testkit.Read(t, log)}, []any{exitInterrupted, "earlier"})
}

func recording(t *testing.T, origin string) string {
	t.Helper()
	return testkit.File(t, "r.har", strings.ReplaceAll(`{"log": {"entries": [
		{"request": {"method": "GET", "url": "ORIGIN/cart;jsessionid=recorded1?access_token=recorded2&page=2", "headers": [
			{"name": "Cookie", "value": "s=recorded3"}, {"name": "authorization", "value": "Bearer recorded4"}, {"name": "X-CSRF-Token", "value": "recorded5"},
			{"name": "Referer", "value": "ORIGIN/?token=recorded6"}, {"name": "X-Tenant", "value": "demo"}]}},
		{"request": {"method": "POST", "url": "ORIGIN/login", "postData": {"mimeType": "application/json", "text": "{\"user\":\"ann\",\"password\":\"recorded7\",\"pin\":1234}"}}},
		{"request": {"method": "POST", "url": "ORIGIN/cart/3", "postData": {"text": "{\"_method\": \"DELETE\"}"}}},
		{"request": {"method": "DELETE", "url": "ORIGIN/cart/1"}},
		{"request": {"method": "POST", "url": "ORIGIN/cart/2", "postData": {"text": "_method=delete"}}}]}}`, "ORIGIN", origin))
}

func TestARecordingDeletesNothingAndKeepsItsCredentialsToItsHost(t *testing.T) {
	replay := func(sameHost bool, flags ...string) (sent, said string) {
		server, origin := newTarget(t, answering(200)), "https://user:recorded8@prod.test"
		if sameHost {
			origin = server.URL
		}
		_, said = stampede(t, 0, append([]string{"run", server.URL, "--targets", recording(t, origin), "-c", "1", "-n", "6"}, flags...)...)
		requests, bodies := server.seen()
		for i, r := range requests {
			sent += fmt.Sprintln(r.Method, r.RequestURI, r.Header, bodies[i])
		}
		return sent, said
	}
	sent, said := replay(false, "-H", "X-Api-Key: own")
	testkit.Contains(t, sent, "/cart;jsessionid=0?access_token=0&page=2", "X-Tenant:[demo]", "X-Api-Key:[own]", `{"user":"ann","password":"0","pin":0}`)
	testkit.Contains(t, said, "methods GET ×1, POST ×1", "3 DELETE requests; add --har-keep deletes", "left out of 2 requests", "--har-keep credentials")
	for _, unwanted := range []string{"recorded", "Authorization", "/cart/"} {
		testkit.Equal(t, unwanted+" was sent", strings.Contains(sent, unwanted), false)
	}
	sent, _ = replay(true)
	testkit.Equal(t, "credentials sent to their own host, in three rounds", strings.Count(sent, "recorded"), 21)
	sent, said = replay(false, "--har-keep", "deletes", "--har-keep", "credentials")
	testkit.Contains(t, sent+said, "DELETE /cart/1", "_method=delete", "s=recorded3", "POST ×3, DELETE ×1, GET ×1")
}
