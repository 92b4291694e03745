package main

import (
	"fmt"
	"strings"

	"stampede/internal/human"
)

func protocols(r *rig) {
	r.need("nginx", "wrk", "vegeta", "h2load")
	r.nginx()
	url := r.secureURL + "/"
	rates := medians(r.viaStampede(url, "-k"), r.viaWrk(url), r.viaVegeta(url, "-insecure", "-http2=false"))
	r.show("TLS: stampede, requests per CPU-second", "%s", human.Number(rates[0]))
	r.against("wrk", rates[0], rates[1], 1.2)
	r.against("vegeta", rates[0], rates[2], 2.5)

	rates = medians(
		r.viaStampede(url, "-k", "--http", "2"),
		r.viaVegeta(url, "-insecure"),
		r.viaH2load(url),
		r.viaClientConn(url),
	)
	r.show("HTTP/2, 64 streams on one connection: stampede", "%s", human.Number(rates[0]))
	r.against("vegeta", rates[0], rates[1], 1.3)
	r.against("a bare http.ClientConn", rates[0], rates[3], 1.5)
	r.show(fmt.Sprintf("against h2load (%s)", human.Number(rates[2])), "%.2f×", rates[0]/rates[2])
}

func (r *rig) viaH2load(url string) func() float64 {
	return func() float64 {
		used := measure(pinned(generatorCore, "h2load", "-c1", "-m64", "-D", fmt.Sprint(length.Seconds()), url))
		return findNumber(`(\d+) 2xx`, used.output) / used.cpu
	}
}

func payloads(r *rig) {
	r.need("nginx", "wrk")
	url := r.nginx()
	var rows strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&rows, "%d,\"User \"\"%[1]d\"\"\"\n", i)
	}
	data := r.file("d.csv", "id,name\n"+rows.String())
	templated := r.viaStampede(url+"/users/{{data.id}}?n={{seq}}",
		"--data", data,
		"-H", "X-Request-Id: {{uuid}}",
		"--body", `{"name": "{{data.name}}", "amount": {{random 1 500}}}`)
	rates := medians(r.viaStampede(url), templated)
	r.atLeast("a templated POST with CSV data, against a plain GET", rates[1]/rates[0], 0.8, "×")

	r.file("large", strings.Repeat("x", 1_000_000))
	rates = medians(r.viaStampede(url+"/large"), r.viaWrk(url+"/large"))
	r.show("bodies of 1 MB: stampede, requests per CPU-second", "%s", human.Number(rates[0]))
	r.against("wrk", rates[0], rates[1], 0.8)
}

func presets(r *rig) {
	url := r.nginx()
	rates := medians(r.viaStampede(url, "--retry", "full"), r.viaStampede(url, "--retry", "aws-2026"))
	r.atMost("the cost of aws-2026, which has the most state, against full", 100*(1-rates[1]/rates[0]), 3, "%")
}

// targetFormats says how to write a file of targets in each format. An entry takes its own number.
var targetFormats = []struct{ name, start, entry, between, end string }{
	{
		name:    "http",
		entry:   "GET http://127.0.0.1:1/items/%d?q=1\nX-Request: %[1]d\n",
		between: "\n",
	},
	{
		name:    "json",
		entry:   `{"method":"POST","url":"http://127.0.0.1:1/items/%d","body":"e30=","header":{"X-Request":["%[1]d"]}}`,
		between: "\n",
	},
	{
		name:    "curl",
		entry:   "curl 'http://127.0.0.1:1/items/%d' -H 'X-Request: %[1]d'",
		between: "\n",
	},
	{
		name:  "HAR",
		start: `{"log":{"entries":[`,
		entry: `{"request":{"method":"GET","url":"http://127.0.0.1:1/items/%d",` +
			`"headers":[{"name":"X-Request","value":"%[1]d"}]}}`,
		between: ",",
		end:     "]}}",
	},
}

func targetFiles(r *rig) {
	for _, format := range targetFormats {
		load := func(n int) func() float64 {
			entries := make([]string, n)
			for i := range entries {
				entries[i] = fmt.Sprintf(format.entry, i)
			}
			path := r.file(fmt.Sprint("targets", n), format.start+strings.Join(entries, format.between)+format.end)
			return func() float64 {
				return measure(pinned(bothCores, *stampede, "run", "--targets", path, "--dry-run")).wall
			}
		}
		seconds := medians(load(100_000), load(1_000_000))
		r.atMost("loading 100,000 requests as "+format.name, seconds[0], 1, " s")
		r.atMost("and ten times as many", seconds[1]/seconds[0], 13, "×")
	}
}
