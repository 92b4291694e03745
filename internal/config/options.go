package config

import "slices"

// Option is one setting. Its name is both a flag and a key of scenario files.
type Option struct {
	Name  string
	Short string
	// Value names what it takes. A switch has none.
	Value   string
	Repeats bool
	Group   string
	Help    string
}

// The groups under which help lists options.
const (
	GroupRequest    = "Request"
	GroupConnection = "Connections"
	GroupLoad       = "Load"
	GroupRetry      = "Retries and faults"
	GroupLimits     = "Gates and safety"
	GroupOutput     = "Output"
	GroupSimulation = "Simulation"
	GroupMachines   = "Several machines"
	// GroupFile holds the keys that have no flag.
	GroupFile = "File"
)

// Options lists every setting of a load test.
var Options = []Option{
	{Name: "name", Value: "TEXT", Group: GroupFile, Help: "a title for reports"},
	{Name: "description", Value: "TEXT", Group: GroupFile, Help: "what the scenario shows"},
	{Name: "url", Value: "URL", Group: GroupFile, Help: "where to send requests"},
	{Name: "requests", Value: "LIST", Repeats: true, Group: GroupFile, Help: "several requests, each with its own keys"},

	{Name: "method", Short: "X", Value: "METHOD", Group: GroupRequest, Help: "GET, or POST if there is a body"},
	{Name: "header", Short: "H", Value: "HEADER", Repeats: true, Group: GroupRequest, Help: "'Name: value'"},
	{Name: "body", Value: "TEXT", Group: GroupRequest, Help: "the body, or @FILE to send a file"},
	{Name: "idempotency-key", Group: GroupRequest, Help: "send a key that is the same on all attempts of a call"},
	{Name: "targets", Value: "FILE", Group: GroupRequest, Help: "many requests: URLs, vegeta's formats, curl commands or HAR; - for stdin"},
	{Name: "har-host", Value: "HOST", Repeats: true, Group: GroupRequest, Help: "which of a recording's hosts to keep, or all (default: the page's own)"},
	{Name: "har-keep", Value: "WHAT", Repeats: true, Group: GroupRequest, Help: "also replay a recording's deletes or its conditionals, or send its credentials to another host"},
	{Name: "data", Value: "FILE", Group: GroupRequest, Help: "a CSV whose columns fill {{data.column}}"},
	{Name: "check", Value: "CHECK", Repeats: true, Group: GroupRequest, Help: "what success takes: status=201, header:Name~text, body~text, json:a.b=1"},
	{Name: "location", Short: "L", Group: GroupRequest, Help: "follow redirects"},

	{Name: "http", Value: "VERSION", Group: GroupConnection, Help: "1.1 (default) or 2, which on an http:// URL is h2c"},
	{Name: "connections", Value: "N", Group: GroupConnection, Help: "HTTP/2 connections to each server (default: as many as the load needs)"},
	{Name: "streams", Value: "N", Group: GroupConnection, Help: "the most requests at once on each of those (default 100)"},
	{Name: "no-keepalive", Group: GroupConnection, Help: "open a new connection for each attempt"},
	{Name: "connect-to", Value: "RULE", Repeats: true, Group: GroupConnection, Help: "HOST:PORT:TO-HOST:TO-PORT, as in curl"},
	{Name: "unix-socket", Value: "PATH", Group: GroupConnection, Help: "connect to this socket, whatever the URL's host"},
	{Name: "cacert", Value: "FILE", Group: GroupConnection, Help: "trust these certificate authorities, in place of the system's"},
	{Name: "cert", Value: "FILE", Group: GroupConnection, Help: "a client certificate"},
	{Name: "key", Value: "FILE", Group: GroupConnection, Help: "its private key, if that is in another file"},
	{Name: "insecure", Short: "k", Group: GroupConnection, Help: "accept any TLS certificate"},

	{Name: "rate", Value: "N", Group: GroupLoad, Help: "new calls a second, or N/m, whatever the target does (default 50)"},
	{Name: "arrivals", Value: "KIND", Group: GroupLoad, Help: "even (default) or poisson"},
	{Name: "ramp", Value: "STAGES", Group: GroupLoad, Help: "a rate in from:to:time stages, as in 0:100:30s,100:100:1m"},
	{Name: "herd", Value: "N", Group: GroupLoad, Help: "calls at one instant, on top of any rate"},
	{Name: "herd-every", Value: "TIME", Group: GroupLoad, Help: "repeat the herd, as cron would"},
	{Name: "cold", Group: GroupLoad, Help: "do not open a herd's connections beforehand"},
	{Name: "concurrency", Short: "c", Value: "N", Group: GroupLoad, Help: "alone, a closed loop of N clients; with a rate or herd, the most attempts in flight (default 10,000)"},
	{Name: "think", Value: "TIME", Group: GroupLoad, Help: "a closed loop's pause between calls"},
	{Name: "calls", Short: "n", Value: "N", Group: GroupLoad, Help: "stop starting calls after this many"},
	{Name: "duration", Short: "d", Value: "TIME", Group: GroupLoad, Help: "stop starting calls after this long (default 10s)"},
	{Name: "warmup", Value: "TIME", Group: GroupLoad, Help: "send load for this long first, and leave it out of the figures"},
	{Name: "drain", Value: "TIME", Group: GroupLoad, Help: "how long calls under way may take after that (default 2m)"},
	{Name: "settle", Value: "TIME", Group: GroupLoad, Help: "the pause between policies that share a real target (default 3s)"},

	{Name: "retry", Value: "POLICY", Repeats: true, Group: GroupRetry, Help: "as in full:base=200ms,retries=3; see stampede policies"},
	{Name: "timeout", Value: "TIME", Group: GroupRetry, Help: "the limit for one attempt (default 10s, or a preset's own)"},
	{Name: "deadline", Value: "TIME", Group: GroupRetry, Help: "the limit for one call, with all its waits"},
	{Name: "clients", Value: "N", Group: GroupRetry, Help: "how many clients share the calls, each with its own budget and breaker (default: the herd, else -c, else 1)"},
	{Name: "fault", Value: "FAULT", Repeats: true, Group: GroupRetry, Help: "as in status:code=500,at=2s,for=3s; see stampede serve --help"},
	{Name: "seed", Value: "N", Group: GroupRetry, Help: "fix every random draw (default: a new seed, always printed)"},

	{Name: "threshold", Value: "EXPR", Repeats: true, Group: GroupLimits, Help: "exit 1 unless this holds: 'p99<250ms', 'success>=99.9%'"},
	{Name: "abort-if", Value: "EXPR", Repeats: true, Group: GroupLimits, Help: "stop and exit 1 once this holds of the last ten seconds: 'success<90%'"},
	{Name: "max-attempts", Value: "N", Group: GroupLimits, Help: "never send more requests than this, all policies together"},
	{Name: "dry-run", Group: GroupLimits, Help: "print the plan and the requests, and send nothing"},
	{Name: "once", Group: GroupLimits, Help: "send a single call, and show each attempt and answer"},

	{Name: "simulate", Group: GroupSimulation, Help: "run in virtual time against the faults alone, and send nothing"},
	{Name: "rtt", Value: "TIME", Group: GroupSimulation, Help: "the network's round trip (default 200µs, as on loopback)"},
	{Name: "spread", Value: "TIME", Group: GroupSimulation, Help: "how long a herd takes to set out (default 25µs a call, up to 100ms)"},

	{Name: "shard", Value: "I/N", Group: GroupMachines, Help: "send only slice I, from 0, of N; stampede report merges their results"},
	{Name: "start-at", Value: "INSTANT", Group: GroupMachines, Help: "start at this RFC 3339 time"},
	{Name: "kubernetes", Value: "N", Group: GroupMachines, Help: "run N shards as pods, through kubectl, and report once"},
	{Name: "image", Value: "NAME", Group: GroupMachines, Help: "the pods' image, whose entry point is stampede"},
	{Name: "context", Value: "NAME", Group: GroupMachines, Help: "the kubeconfig's context (default: the current one)"},
	{Name: "namespace", Value: "NAME", Group: GroupMachines, Help: "the pods' namespace (default: the context's)"},
	{Name: "pod-cpu", Value: "AMOUNT", Group: GroupMachines, Help: "the CPU that each pod asks for (default 250m)"},
	{Name: "pod-memory", Value: "SIZE", Group: GroupMachines, Help: "the memory that each pod asks for (default 128Mi)"},
	{Name: "node-wait", Value: "TIME", Group: GroupMachines, Help: "how long a pod may find no node, as while a cluster scales up (default 5s)"},

	{Name: "price", Value: "AMOUNT", Group: GroupOutput, Help: "the cost of one attempt, to show each policy's spend"},
	{Name: "out", Short: "o", Value: "FILE", Repeats: true, Group: GroupOutput, Help: "save the result as .json, .html, .svg, .md, .csv, .xml (JUnit) or .hlog"},
	{Name: "log", Value: "FILE", Group: GroupOutput, Help: "write one JSON line per attempt"},
	{Name: "metrics", Value: "ADDR", Group: GroupOutput, Help: "serve Prometheus metrics there during the run"},
	{Name: "quiet", Short: "q", Group: GroupOutput, Help: "show no plan and no progress, only the summary"},
}

// RequestOptions lists the keys of an entry of requests.
var RequestOptions = append([]Option{
	{Name: "name", Value: "TEXT", Help: "what results call the request"},
	{Name: "weight", Value: "N", Help: "its share of the calls, against the others' weights (default 1)"},
	{Name: "url", Value: "URL", Help: "a URL, or a path under the scenario's"},
}, slices.DeleteFunc(slices.Clone(Options), func(o Option) bool {
	return !slices.Contains([]string{"method", "header", "body", "check"}, o.Name)
})...)

// OptionsIn names the options of some groups.
func OptionsIn(groups ...string) []string {
	return optionNames(slices.DeleteFunc(slices.Clone(Options), func(o Option) bool { return !slices.Contains(groups, o.Group) }))
}

func optionNames(options []Option) []string {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = option.Name
	}
	return names
}
