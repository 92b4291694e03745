package report

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestMetricsAreThoseOfTheMomentOfTheScrape(t *testing.T) {
	var runs []result.Progress
	handler := Metrics(func() []result.Progress { return runs })
	scrape := func() string {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		testkit.Equal(t, "status", response.Code, http.StatusOK)
		return response.Body.String()
	}
	checkLacks(t, scrape(), "stampede_")

	runs = []result.Progress{progressAfter("full", 2), progressAfter(`"idle"`, 0)}
	metrics := scrape()
	testkit.Contains(t, metrics,
		`stampede_calls_scheduled_total{policy="full"} 200`,
		`stampede_calls_total{fate="succeeded",policy="full"} 160`,
		`stampede_calls_total{fate="failed",policy="full"} 10`,
		`stampede_calls_total{fate="dropped",policy="full"} 20`,
		`stampede_calls_total{fate="cancelled",policy="full"} 0`,
		`stampede_attempts_total{outcome="503",policy="full"} 30`,
		`stampede_retries_total{policy="full"} 20`,
		`stampede_call_latency_seconds{policy="full",quantile="0.99"} 0.02`,
		`stampede_calls_scheduled_total{policy="\"idle\""} 0`,
	)
	checkLacks(t, metrics, `idle\"",quantile`)
}
