package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

func TestTheLivePageShowsAHerdBesideJitter(t *testing.T) {
	url, page := harness.Serve(t, "--lane", "fixed", "--lane", "jittered", "--fault", "status:for=2.5s")
	harness.Stampede(t, "run", url+"/jittered", "--herd", "400", "--retry", "full:base=2s,cap=2s,retries=9")
	harness.Stampede(t, "run", url+"/fixed", "--herd", "400", "--retry", "fixed")
	b := open(t, page)
	headings := evaluate[[]string](b, `[...document.querySelectorAll("h2, .mood")].map(e => e.textContent)`)
	testkit.Equal(t, "headings", headings, []string{"fixed", "retries come back in step", "jittered", "retries are spread out"})
	testkit.Equal(t, "rows of bars", evaluate[int](b, `document.querySelectorAll(".plot .bars").length`), 4)
	b.checkAppearance("live")
}

func TestTheButtonsInjectFaults(t *testing.T) {
	_, page := harness.Serve(t, "--token", "sesame")
	b := open(t, page)
	b.do(chromedp.Click("#burst-500"))
	b.waitForText("the controls need the token")

	evaluate[string](b, `location.hash = "token=sesame"`)
	// With no request yet, the faults' clock has not started, so none of them runs out.
	for button, fault := range map[string]string{
		"#burst-500": "status:code=500",
		"#burst-429": "status:code=429",
		"#stall":     "stall:for=3s",
	} {
		b.do(chromedp.Click(button))
		b.waitForText(fault)
	}
	b.do(chromedp.Click("#reset"))
	b.waitForText("no faults")
}

func TestAnotherSitesPageCannotInjectFaults(t *testing.T) {
	url, page := harness.Serve(t)
	const otherSite = `<!doctype html><body><script>
		fetch(%q, {method: "POST", mode: "no-cors", body: '{"faults":["status"]}'})
			.finally(() => document.body.append("sent"))</script>`
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, otherSite, page+"api/faults")
	}))
	defer site.Close()
	open(t, site.URL).waitForText("sent")
	run := harness.Measure(t, "run", url, "-n", "1").Runs[0]
	testkit.Equal(t, "outcomes", run.Attempts.Outcomes, map[string]int64{"200": 1})
}
