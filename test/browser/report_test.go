package browser

import (
	"path/filepath"
	"testing"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

func TestTheReportOpensOfflineAndKeepsNamesAsText(t *testing.T) {
	const name = `<img src=x onerror="document.title='run'"> & <script>alert(1)</script>`
	scenario := testkit.File(t, "s.yaml", "name: >-\n  "+name+`
herd: 300
fault: status:for=1.2s
threshold: success>50%
requests: [{url: /a}, {url: /a/very/long/path/that/does/not/fit/a/phone/at/all/and/has/no/spaces/in/it}]`)
	for page, args := range map[string][]string{
		"report": {"compare", "--retry", "fixed", "--retry", "equal"},
		"single": {"run", "--retry", "full:retries=9"},
	} {
		path := filepath.Join(t.TempDir(), "report.html")
		file := harness.Measure(t, append(args, "-f", scenario, "-o", path)...)
		b := open(t, "file://"+path)
		testkit.Equal(t, "title", evaluate[string](b, `document.title`), name)
		testkit.Equal(t, "heading", evaluate[string](b, `document.querySelector("h1").textContent`), file.Finding)
		plots := evaluate[int](b, `[...document.querySelectorAll(".plot")]
			.filter(p => p.querySelector("path:not(.shade)")).length`)
		testkit.Equal(t, "plots with marks", plots, 5*len(file.Runs))
		testkit.Equal(t, "fetched resources", evaluate[int](b, `performance.getEntriesByType("resource").length`), 0)
		testkit.Equal(t, "images and scripts", evaluate[int](b, `document.querySelectorAll("img, script").length`), 0)
		b.checkAppearance(page)
	}
}
