package scenario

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
	GroupOutput     = "Output"
	// GroupFile holds the keys that have no flag.
	GroupFile = "File"
)

// Options lists every setting of a load test.
var Options = []Option{
	{Name: "name", Value: "TEXT", Group: GroupFile, Help: "a title for reports"},
	{Name: "description", Value: "TEXT", Group: GroupFile, Help: "what the scenario shows"},
	{Name: "url", Value: "URL", Group: GroupFile, Help: "where to send requests"},

	{Name: "method", Short: "X", Value: "METHOD", Group: GroupRequest, Help: "GET, or POST if there is a body"},
	{Name: "header", Short: "H", Value: "HEADER", Repeats: true, Group: GroupRequest, Help: "'Name: value'"},
	{Name: "body", Value: "TEXT", Group: GroupRequest, Help: "the body, or @FILE to send a file"},
	{Name: "idempotency-key", Group: GroupRequest, Help: "send a key that is the same on all attempts of a call"},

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
	{Name: "timeout", Value: "TIME", Group: GroupRetry, Help: "the limit for one attempt (default 10s)"},
	{Name: "deadline", Value: "TIME", Group: GroupRetry, Help: "the limit for one call, with all its waits"},
	{Name: "clients", Value: "N", Group: GroupRetry, Help: "how many clients share the calls, each with its own budget and breaker (default: the herd, else -c, else 1)"},
	{Name: "fault", Value: "FAULT", Repeats: true, Group: GroupRetry, Help: "as in status:code=500,at=2s,for=3s; see stampede serve --help"},
	{Name: "seed", Value: "N", Group: GroupRetry, Help: "fix every random draw (default: a new seed, always printed)"},

	{Name: "price", Value: "AMOUNT", Group: GroupOutput, Help: "the cost of one attempt, to show each policy's spend"},
	{Name: "out", Short: "o", Value: "FILE", Repeats: true, Group: GroupOutput, Help: "save the result as .json"},
	{Name: "log", Value: "FILE", Group: GroupOutput, Help: "write one JSON line per attempt"},
	{Name: "quiet", Short: "q", Group: GroupOutput, Help: "show no plan and no progress, only the summary"},
}

func optionNames(options []Option) []string {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = option.Name
	}
	return names
}
