package config

import "slices"

// Option is one setting. Its name is both a flag and a key of scenario files.
type Option struct {
	Name    string
	Short   string   // its one-letter flag, if it has one
	Value   string   // what help calls its value, such as TIME; empty for a switch
	Repeats bool     // it may be given more than once
	Choices []string // the only values that it takes, if they are few
	Group   string
	Help    string
}

// IsSwitch reports whether the option's flag takes no value.
func (o Option) IsSwitch() bool { return o.Value == "" }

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
var Options = slices.Concat(
	inGroup(GroupFile, fileOptions),
	inGroup(GroupRequest, requestOptions),
	inGroup(GroupConnection, connectionOptions),
	inGroup(GroupLoad, loadOptions),
	inGroup(GroupRetry, retryOptions),
	inGroup(GroupLimits, limitOptions),
	inGroup(GroupSimulation, simulationOptions),
	inGroup(GroupMachines, machineOptions),
	inGroup(GroupOutput, outputOptions),
)

var (
	httpVersions   = []string{"1.1", "2"}
	arrivalKinds   = []string{"even", "poisson"}
	harKeepChoices = []string{"deletes", "credentials", "conditionals"}
)

var fileOptions = []Option{
	{Name: "name", Value: "TEXT", Help: "a title for reports"},
	{Name: "description", Value: "TEXT", Help: "a paragraph on what the scenario shows"},
	{Name: "url", Value: "URL", Help: "where to send requests"},
	{
		Name: "requests", Value: "LIST", Repeats: true,
		Help: "several requests, each with its own URL, method, headers, body and checks",
	},
}

var requestOptions = []Option{
	{Name: "method", Short: "X", Value: "METHOD", Help: "the HTTP method (default GET, or POST if there is a body)"},
	{Name: "header", Short: "H", Value: "HEADER", Repeats: true, Help: "add a header, written as 'Name: value'"},
	{Name: "body", Value: "TEXT", Help: "the request body, or @FILE to send a file"},
	{
		Name: "idempotency-key",
		Help: "send an Idempotency-Key header that is new for each call, and the same on its retries",
	},
	{
		Name: "targets", Value: "FILE",
		Help: "read many requests from a file of URLs, vegeta targets, curl commands or a HAR recording; - reads standard " +
			"input",
	},
	{
		Name: "har-host", Value: "HOST", Repeats: true,
		Help: "replay a HAR recording's requests to this host; 'all' keeps every host (default: the page's own)",
	},
	{
		Name: "har-keep", Value: "WHAT", Repeats: true, Choices: harKeepChoices,
		Help: "replay what is otherwise left out of a HAR recording: 'deletes', 'conditionals' (such as If-None-Match), or " +
			"'credentials' when the target is another host",
	},
	{Name: "data", Value: "FILE", Help: "a CSV file whose rows fill {{data.COLUMN}} in the URL, headers and body"},
	{
		Name: "check", Value: "CHECK", Repeats: true,
		Help: "a call succeeds only if its response passes this: status=201, header:Name~text, body~text or json:a.b=1",
	},
	{Name: "location", Short: "L", Help: "follow redirects"},
}

var connectionOptions = []Option{
	{
		Name: "http", Value: "VERSION", Choices: httpVersions,
		Help: "the HTTP version, 1.1 (default) or 2; HTTP/2 to an http:// URL is sent without TLS (h2c)",
	},
	{
		Name: "connections", Value: "N",
		Help: "how many HTTP/2 connections to use for each server (default: as many as the load needs)",
	},
	{Name: "streams", Value: "N", Help: "the most requests in flight on one HTTP/2 connection (default 100)"},
	{Name: "no-keepalive", Help: "open a new connection for each attempt"},
	{
		Name: "connect-to", Value: "RULE", Repeats: true,
		Help: "connect to another address than the URL's, written HOST:PORT:TO-HOST:TO-PORT as in curl",
	},
	{Name: "unix-socket", Value: "PATH", Help: "connect to this Unix socket instead of the URL's host"},
	{Name: "cacert", Value: "FILE", Help: "trust the certificate authorities in this PEM file instead of the system's"},
	{Name: "cert", Value: "FILE", Help: "present the client certificate in this PEM file"},
	{Name: "key", Value: "FILE", Help: "the certificate's private key, if it is in a separate file"},
	{Name: "insecure", Short: "k", Help: "do not verify the server's TLS certificate"},
}

var loadOptions = []Option{
	{
		Name: "rate", Value: "N",
		Help: "start N calls a second, however slow the target is; write N/m for calls a minute (default 50)",
	},
	{
		Name: "arrivals", Value: "KIND", Choices: arrivalKinds,
		Help: "space the calls evenly ('even', the default) or at random ('poisson')",
	},
	{
		Name: "ramp", Value: "STAGES",
		Help: "change the rate in stages, each written FROM:TO:TIME, as in 0:100:30s,100:100:1m",
	},
	{Name: "herd", Value: "N", Help: "start N calls at the same instant, in addition to any --rate or --ramp"},
	{Name: "herd-every", Value: "TIME", Help: "repeat the herd at this interval"},
	{Name: "cold", Help: "do not open the herd's connections in advance"},
	{
		Name: "concurrency", Short: "c", Value: "N",
		Help: "run N clients that each make one call after another (a closed loop); with --rate, --ramp or --herd, the most " +
			"attempts in flight instead (default 10,000)",
	},
	{Name: "think", Value: "TIME", Help: "how long each client of a closed loop pauses between its calls"},
	{Name: "calls", Short: "n", Value: "N", Help: "stop starting calls after this many"},
	{Name: "duration", Short: "d", Value: "TIME", Help: "stop starting calls after this long (default 10s)"},
	{Name: "warmup", Value: "TIME", Help: "send load for this long first, and leave it out of the results"},
	{
		Name: "drain", Value: "TIME",
		Help: "when the load ends, wait this long for unfinished calls before cancelling them (default 2m)",
	},
	{
		Name: "settle", Value: "TIME",
		Help: "when comparing policies against a URL, pause this long between them (default 3s)",
	},
}

var retryOptions = []Option{
	{
		Name: "retry", Value: "POLICY", Repeats: true,
		Help: "a retry policy, such as full:base=200ms,retries=3; 'stampede policies' lists them",
	},
	{
		Name: "timeout", Value: "TIME",
		Help: "the time limit for one attempt (default 10s, or the library's own if the policy is a preset)",
	},
	{Name: "deadline", Value: "TIME", Help: "the time limit for one call, including all its retries and waits"},
	{
		Name: "clients", Value: "N",
		Help: "how many clients the calls come from; each has its own retry budget and breaker (default: the value of " +
			"--herd, or else of -c, or else 1)",
	},
	{
		Name: "fault", Value: "FAULT", Repeats: true,
		Help: "inject a fault, such as status:code=503,at=2s,for=3s; 'stampede serve --help' lists them",
	},
	{
		Name: "seed", Value: "N",
		Help: "seed the random waits, arrivals and faults, to repeat a run (default: a new seed, which is printed)",
	},
}

var limitOptions = []Option{
	{
		Name: "threshold", Value: "EXPR", Repeats: true,
		Help: "exit 1 unless the result meets this condition, such as 'p99<250ms' or 'success>=99.9%'",
	},
	{
		Name: "abort-if", Value: "EXPR", Repeats: true,
		Help: "stop early and exit 1 if this is true of the last 10 seconds, such as 'success<90%'",
	},
	{
		Name: "max-attempts", Value: "N",
		Help: "send at most N requests in total, counting retries, redirects and all policies",
	},
	{Name: "dry-run", Help: "print the plan and the requests, but send nothing"},
	{Name: "once", Help: "make a single call, and print the response to each of its attempts"},
}

var simulationOptions = []Option{
	{Name: "simulate", Help: "send nothing, and simulate the test in virtual time; the faults describe the server"},
	{Name: "rtt", Value: "TIME", Help: "the simulated network's round-trip time (default 200µs, as on loopback)"},
	{
		Name: "spread", Value: "TIME",
		Help: "how long a simulated herd takes to start all its calls (default 25µs a call, up to 100ms)",
	},
}

var machineOptions = []Option{
	{
		Name: "shard", Value: "I/N",
		Help: "split the load into N parts and send only part I, counting from 0; 'stampede report' merges the results",
	},
	{Name: "start-at", Value: "INSTANT", Help: "wait until this RFC 3339 time, so that shards start together"},
	{
		Name: "kubernetes", Value: "N",
		Help: "split the load among N Kubernetes pods, started with kubectl, and merge their results",
	},
	{Name: "image", Value: "NAME", Help: "the pods' container image, whose entry point must be stampede"},
	{Name: "context", Value: "NAME", Help: "the kubeconfig context to use (default: the current one)"},
	{Name: "namespace", Value: "NAME", Help: "the namespace for the pods (default: the context's)"},
	{Name: "pod-cpu", Value: "AMOUNT", Help: "the CPU that each pod requests (default 250m)"},
	{Name: "pod-memory", Value: "SIZE", Help: "the memory that each pod requests (default 128Mi)"},
	{
		Name: "node-wait", Value: "TIME",
		Help: "how long a pod may wait for a node; raise it if the cluster must scale up first (default 5s)",
	},
}

var outputOptions = []Option{
	{
		Name: "price", Value: "AMOUNT",
		Help: "what one attempt costs, so that the report can show what each policy spends",
	},
	{
		Name: "out", Short: "o", Value: "FILE", Repeats: true,
		Help: "save the result; the extension picks the format",
	},
	{Name: "log", Value: "FILE", Help: "log each attempt to this file, as a line of JSON"},
	{Name: "metrics", Value: "ADDR", Help: "serve Prometheus metrics at this address during the run"},
	{Name: "quiet", Short: "q", Help: "print the summary without the plan or the progress"},
}

// entryOptions lists the keys of one entry of requests.
var entryOptions = append([]Option{
	{Name: "name", Value: "TEXT", Help: "the name of the request in results"},
	{Name: "weight", Value: "N", Help: "its share of the calls, relative to the other requests' weights (default 1)"},
	{Name: "url", Value: "URL", Help: "a URL, or a path that is added to the scenario's url"},
}, optionsNamed("method", "header", "body", "check")...)

func inGroup(group string, options []Option) []Option {
	grouped := slices.Clone(options)
	for i := range grouped {
		grouped[i].Group = group
	}
	return grouped
}

func optionsNamed(names ...string) []Option {
	return slices.DeleteFunc(slices.Clone(Options), func(o Option) bool { return !slices.Contains(names, o.Name) })
}

// OptionsIn names the options of some groups.
func OptionsIn(groups ...string) []string {
	var names []string
	for _, option := range Options {
		if slices.Contains(groups, option.Group) {
			names = append(names, option.Name)
		}
	}
	return names
}

func optionNames(options []Option) []string {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = option.Name
	}
	return names
}
