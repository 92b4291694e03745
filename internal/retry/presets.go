package retry

import (
	"time"

	"stampede/internal/backoff"
)

const (
	ms = time.Millisecond
	// anyError is every failure that is not a status.
	anyError  = "timeout+connection+tls+malformed"
	awsErrors = "timeout+refused+unreachable+reset+closed+tls+malformed"

	resendsPOSTs = "Retries POSTs with no idempotency key, even when a 200's body breaks, " +
		"but never a stream that has begun. "
)

// What more than one library does with hints and writes.
var (
	ignoresHints  = Hints{Mode: IgnoreHint, Max: noLimit}
	openAIHeaders = []hintHeader{{"retry-after-ms", ms}, retryAfter}
	anyRequest    = Repeats{All: true}
)

// fetchSilence is how long Node's fetch waits for the headers, and for each part of a body.
const fetchSilence = 5 * time.Minute

// What more than one library does with a response's body.
var (
	anyFailure = on(anyError)
	awsBodies  = bodyHandling{plain: bodyRule{visible: on("timeout+reset")}, errorBody: byEither}
	// pythonBodies is that of urllib3 and httpx, whose timeouts are the socket's.
	pythonBodies = bodyHandling{
		plain:  bodyRule{visible: anyFailure, timeout: eachSilence},
		stream: bodyRule{timeout: eachSilence},
	}
	// tenacityBodies is that of a function which reads all of the response with one of those.
	tenacityBodies = bodyHandling{
		plain:  bodyRule{visible: anyFailure, timeout: eachSilence},
		stream: bodyRule{visible: anyFailure, timeout: eachSilence},
	}
	axiosBodies = bodyHandling{
		plain:     bodyRule{visible: on("timeout+reset+malformed"), timeout: eachSilence},
		stream:    bodyRule{timeout: eachSilence},
		errorBody: byEither,
	}
)

// Presets lists every preset, in the order that users see them. Parsing, help,
// shell completion, audit and tune all follow this table.
var Presets = []Preset{
	{
		Name:    "aws-classic",
		Library: "AWS SDK for Go v2 1.36.3, standard mode",
		Checked: true,
		Notes: "Does not retry a bare 429. From the fifth retry it waits exactly 20s, with no jitter. " +
			"One client's quota allows 100 retries in an outage.",
		curve: backoff.Curve{
			Base:    2 * time.Second,
			Factor:  2,
			High:    1,
			Cap:     20 * time.Second,
			Capping: backoff.CapEndsJitter,
		},
		defaults: Policy{
			Retries: 2,
			On:      on("500+502+503+504+" + awsErrors),
			Hints:   ignoresHints,
			Repeats: anyRequest,
			Timeout: noLimit,
			Budget: &Budget{
				size:              500 * token,
				cost:              5 * token,
				timeoutCost:       10 * token,
				earn:              token,
				refunds:           true,
				earnsAfterRetries: true,
			},
		},
		bodies:       awsBodies,
		Capabilities: Capabilities{Language: "Go"},
	},
	{
		Name:    "aws-2026",
		Library: "AWS SDK for Go v2 1.51.2, standard mode",
		Checked: true,
		Notes: "Its first retry is within 50ms, or within 1s after a 429. Reads x-amz-retry-after, not Retry-After. " +
			"One client's quota allows 35 retries in an outage.",
		curve: backoff.Curve{Base: 50 * ms, Factor: 2, High: 1, Cap: 20 * time.Second},
		defaults: Policy{
			Retries:      2,
			On:           on("429+500+502+503+504+" + awsErrors),
			Repeats:      anyRequest,
			Timeout:      noLimit,
			baseAfter429: time.Second,
			Hints: Hints{
				Mode:            clampedHint,
				headers:         []hintHeader{{"x-amz-retry-after", ms}},
				Max:             noLimit,
				ignoresFraction: true,
			},
			Budget: &Budget{
				size:      500 * token,
				cost:      14 * token,
				costOf429: 5 * token,
				earn:      token,
				refunds:   true,
			},
		},
		bodies:       awsBodies,
		Capabilities: Capabilities{Language: "Go"},
	},
	{
		Name:    "google-cloud",
		Library: "google-api-core 2.29.0, Retry()",
		Notes:   "Has no limit on attempts, and retries for two minutes. Does not retry 502 or 504.",
		curve:   backoff.Curve{Base: time.Second, Factor: 2, High: 1, Cap: time.Minute},
		defaults: Policy{
			Retries:    Unlimited,
			On:         on("429+500+503+connection"),
			Hints:      ignoresHints,
			Repeats:    anyRequest,
			Timeout:    noLimit,
			maxElapsed: 2 * time.Minute,
		},
		bodies: bodyHandling{
			plain:          bodyRule{visible: anyFailure, timeout: eachSilence},
			stream:         bodyRule{timeout: eachSilence},
			timeoutIsReset: true,
		},
		Capabilities: Capabilities{
			Language:     "Python",
			Adjusts:      CurveTimes{Base: true, Cap: true},
			NoRetryCount: true,
			NoTimeout:    true,
		},
	},
	{
		Name:    "stripe-node",
		Library: "stripe-node 23.4.0",
		Checked: true,
		Notes:   "Both retries wait exactly 500ms, since a floor cancels the jitter. Does not retry 429 or read Retry-After.",
		curve: backoff.Curve{
			Base:        500 * ms,
			Factor:      2,
			Lag:         1,
			Low:         0.5,
			High:        1,
			Cap:         5 * time.Second,
			AtLeastBase: true,
		},
		defaults: Policy{
			Retries:           2,
			On:                on("409+5xx+" + anyError),
			Hints:             ignoresHints,
			Repeats:           anyRequest,
			Keys:              KeyWrites,
			Timeout:           80 * time.Second,
			shouldRetryHeader: "stripe-should-retry",
		},
		bodies: bodyHandling{
			plain:     bodyRule{timeout: eachSilence},
			stream:    bodyRule{timeout: eachSilence},
			errorBody: byStatusAtHeaders,
		},
		Capabilities: Capabilities{Language: "JavaScript"},
	},
	{
		Name:    "stripe-go",
		Library: "stripe-go 86.2.0",
		Notes: "Retries every 4xx and 5xx whose body is not a Stripe error, which is what this preset assumes. " +
			"Its first wait is always 500ms.",
		curve: backoff.Curve{
			Base:        500 * ms,
			Quadratic:   true,
			Low:         0.75,
			High:        1,
			Cap:         5 * time.Second,
			AtLeastBase: true,
		},
		defaults: Policy{
			Retries: 2,
			On:      on("4xx+5xx+timeout+connection+malformed"),
			Hints:   ignoresHints,
			Repeats: anyRequest,
			Keys:    KeyWrites,
			Timeout: 80 * time.Second,
		},
		bodies:       bodyHandling{plain: bodyRule{visible: anyFailure}},
		Capabilities: Capabilities{Language: "Go"},
	},
	{
		Name:    "openai",
		Library: "openai 6.49.0 for Node.js",
		Checked: true,
		Notes: "Retries POSTs with no idempotency key. " +
			"Obeys Retry-After exactly, however long it is, so clients that hit a quota return together. " +
			"Its retries and its timeout end when the headers arrive.",
		curve:    openAICurve,
		defaults: openAIDefaults(Hints{Mode: ExactHint, headers: openAIHeaders, Max: noLimit}),
		bodies: bodyHandling{
			plain:      bodyRule{timeout: headersOnly},
			stream:     bodyRule{timeout: headersOnly},
			errorBody:  byStatusAtHeaders,
			maxSilence: fetchSilence,
		},
		Capabilities: Capabilities{Language: "JavaScript"},
	},
	{
		Name:    "openai-python",
		Library: "openai 2.52 and later for Python",
		Checked: true,
		Notes: resendsPOSTs +
			"Gives up on a Retry-After above two minutes. That rule is from the source of 3.3.1: " +
			"the version that was run, 2.29.0, ignores one above a minute, as anthropic-python does.",
		curve: openAICurve,
		defaults: openAIDefaults(Hints{
			Mode:        ExactHint,
			headers:     openAIHeaders,
			Max:         2 * time.Minute,
			ignoresZero: true,
		}),
		bodies:       pythonBodies,
		Capabilities: Capabilities{Language: "Python"},
	},
	{
		Name:    "anthropic",
		Library: "@anthropic-ai/sdk 1.25.0 for Node.js",
		Checked: true,
		Notes: resendsPOSTs +
			"Obeys Retry-After exactly, so clients that hit a quota return together.",
		curve: openAICurve,
		defaults: openAIDefaults(Hints{
			Mode:        ExactHint,
			headers:     openAIHeaders,
			Max:         noLimit,
			ignoresZero: true,
		}),
		bodies: bodyHandling{
			plain:      bodyRule{visible: anyFailure},
			stream:     bodyRule{timeout: headersOnly},
			errorBody:  byStatusAtHeaders,
			maxSilence: fetchSilence,
		},
		Capabilities: Capabilities{Language: "JavaScript"},
	},
	{
		Name:    "anthropic-python",
		Library: "anthropic 1.4.0 for Python",
		Checked: true,
		Notes: resendsPOSTs +
			"Ignores a Retry-After above a minute, and so comes back within a second.",
		curve: openAICurve,
		defaults: openAIDefaults(Hints{
			Mode:        ExactHint,
			headers:     openAIHeaders,
			Max:         time.Minute,
			ignoresLong: true,
			ignoresZero: true,
		}),
		bodies:       pythonBodies,
		Capabilities: Capabilities{Language: "Python"},
	},
	{
		Name:    "urllib3",
		Library: "urllib3 2.8.0, Retry()",
		Checked: true,
		Notes: "Never waits by default, and retries no status but a 413, 429 or 503 that has Retry-After. " +
			"base is backoff_factor, slack is backoff_jitter, and the first retry is at once even then.",
		curve: backoff.Curve{Factor: 2, Cap: 2 * time.Minute, Capping: backoff.CapLast, FirstAtOnce: true},
		defaults: Policy{
			Retries: 10,
			On:      on(anyError),
			Repeats: Repeats{Unsent: true},
			Timeout: noLimit,
			Hints: Hints{
				Mode:            ExactHint,
				Max:             6 * time.Hour,
				clampsLong:      true,
				ignoresFraction: true,
				ignoresZero:     true,
				Unlock:          on("413+429+503"),
			},
		},
		bodies: pythonBodies,
		Capabilities: Capabilities{
			Language:            "Python",
			Adjusts:             CurveTimes{Base: true, Cap: true, Slack: true},
			SetsTriggers:        true,
			NeedsStatuses:       true,
			AlwaysRetriesErrors: true,
			Writes:              WritesByMethod,
		},
	},
	{
		Name:    "tenacity",
		Library: "tenacity 9.2.1, @retry",
		Checked: true,
		Notes: "Retries any exception, at once and for ever. " +
			"This preset assumes a function that reads all of the response, and raises on 4xx and 5xx.",
		curve:    backoff.Curve{Factor: 1},
		defaults: tenacityDefaults,
		bodies:   tenacityBodies,
		Capabilities: Capabilities{
			Language:            "Python",
			Strategies:          StatelessStrategies,
			SetsTriggers:        true,
			NeedsStatuses:       true,
			AlwaysRetriesErrors: true,
			AddsRetryAfter:      true,
			Writes:              WritesByWrapper,
		},
	},
	{
		Name:      "tenacity-jitter",
		Library:   "tenacity 9.2.1, wait_random_exponential()",
		Checked:   true,
		Notes:     "Full jitter, with no cap and no limit on attempts.",
		curve:     backoff.Curve{Base: time.Second, Factor: 2, High: 1},
		defaults:  tenacityDefaults,
		bodies:    tenacityBodies,
		VariantOf: "tenacity",
	},
	{
		Name:    "axios-retry",
		Library: "axios-retry 4.5.0",
		Checked: true,
		Notes: "Waits only for Retry-After. Does not retry its own timeout, which spans all attempts. " +
			"Retries a POST whose connection was refused, reset, or closed before the headers.",
		curve:    backoff.Curve{Factor: 1},
		defaults: axiosDefaults(ExactHint),
		bodies:   axiosBodies,
		Capabilities: Capabilities{
			Language:       "JavaScript",
			Strategies:     StatelessStrategies,
			SetsTriggers:   true,
			NeedsStatuses:  true,
			AddsRetryAfter: true,
			Writes:         WritesByKey,
		},
	},
	{
		Name:      "axios-retry-exp",
		Library:   "axios-retry 4.5.0, exponentialDelay",
		Checked:   true,
		Notes:     "Adds only up to a fifth as jitter, to Retry-After too.",
		curve:     backoff.Curve{Base: 200 * ms, Factor: 2, Low: 1, High: 1.2},
		defaults:  axiosDefaults(floorHint),
		bodies:    axiosBodies,
		VariantOf: "axios-retry",
	},
	{
		Name:    "got",
		Library: "got 14.6.6",
		Checked: true,
		Notes: "Its jitter is only 100ms. Never retries a POST, even one that was not sent. " +
			"Gives up on a Retry-After above its timeout.",
		curve: backoff.Curve{Base: time.Second, Factor: 2, Slack: 100 * ms},
		defaults: Policy{
			Retries: 2,
			On:      on("408+429+500+502+503+504+521+522+524+timeout+connection"),
			Timeout: noLimit,
			Hints: Hints{
				Mode:         ExactHint,
				Max:          noLimit,
				maxIsTimeout: true,
				ignoresZero:  true,
				Unlock:       on("413"),
			},
		},
		bodies: bodyHandling{plain: bodyRule{visible: anyFailure}, errorBody: byEither},
		Capabilities: Capabilities{
			Language:       "JavaScript",
			Strategies:     StatelessStrategies,
			SetsTriggers:   true,
			AddsRetryAfter: true,
			Writes:         WritesByMethod,
		},
	},
	{
		Name:    "grpc",
		Library: "gRPC's retry design (A6, August 2024), its example policy and throttle",
		Notes: "Retries the HTTP statuses and errors that gRPC reads as UNAVAILABLE. " +
			"A client stops retrying after five more failures than its successes make up for. " +
			"Reads grpc-retry-pushback-ms, not Retry-After.",
		curve: backoff.Curve{Base: 100 * ms, Factor: 2, Low: 0.8, High: 1.2, Cap: time.Second},
		defaults: Policy{
			Retries:          3,
			On:               on("429+502+503+504+refused+unreachable+dns+reset+closed"),
			Repeats:          anyRequest,
			Timeout:          noLimit,
			timeoutSpansCall: true,
			Hints: Hints{
				Mode:            ExactHint,
				headers:         []hintHeader{{"grpc-retry-pushback-ms", ms}},
				Max:             noLimit,
				ignoresFraction: true,
				stopsIfInvalid:  true,
				restartsBackoff: true,
			},
			Budget: &Budget{
				size:              10 * token,
				cost:              token,
				earn:              token / 10,
				earnsAfterRetries: true,
				throttles:         true,
			},
		},
		bodies: bodyHandling{errorBody: byStatusAtHeaders},
		Capabilities: Capabilities{
			Language:    "JSON",
			Adjusts:     CurveTimes{Base: true, Cap: true},
			MaxRetries:  4,
			HasDeadline: true,
		},
	},
	{
		Name:    "envoy",
		Library: "Envoy's router (2026), retry_on: 5xx",
		Notes: "One retry within 25ms, and 15s for the whole call. " +
			"Each Envoy allows three retries at a time, so say how many there are with --clients.",
		curve: backoff.Curve{Base: 25 * ms, Factor: 2, High: 1, Cap: 250 * ms, RoundTo: ms},
		defaults: Policy{
			Retries:              1,
			On:                   on("5xx+timeout+refused+unreachable+reset+closed"),
			Hints:                ignoresHints,
			Repeats:              anyRequest,
			Timeout:              noLimit,
			Deadline:             15 * time.Second,
			maxConcurrentRetries: 3,
		},
		bodies: bodyHandling{
			plain:      bodyRule{timeout: headersOnly},
			stream:     bodyRule{timeout: headersOnly},
			errorBody:  byStatusAtHeaders,
			maxSilence: 5 * time.Minute, // its stream_idle_timeout
		},
		Capabilities: Capabilities{
			Language:    "YAML",
			Adjusts:     CurveTimes{Base: true, Cap: true},
			HasDeadline: true,
		},
	},
	{
		Name:    "go-retryablehttp",
		Library: "go-retryablehttp 0.7.8",
		Checked: true,
		Notes:   "Has no jitter. Retries POSTs with no idempotency key.",
		curve:   backoff.Curve{Base: time.Second, Factor: 2, Cap: 30 * time.Second},
		defaults: Policy{
			Retries: 4,
			On:      on("429+5xx+-501+timeout+refused+unreachable+dns+reset+closed+malformed"),
			Repeats: anyRequest,
			Timeout: noLimit,
			Hints: Hints{
				Mode:            ExactHint,
				Max:             noLimit,
				ignoresFraction: true,
				statuses:        on("429+503"),
			},
		},
		bodies: bodyHandling{errorBody: byStatus},
		Capabilities: Capabilities{
			Language:       "Go",
			Strategies:     StatelessStrategies,
			SetsTriggers:   true,
			AddsRetryAfter: true,
			Writes:         WritesByWrapper,
		},
	},
	{
		Name:    "cenkalti-backoff",
		Library: "cenkalti/backoff 7.1.4, Retry()",
		Checked: true,
		Notes: "Has no limit on attempts, and retries for 15 minutes. " +
			"This preset assumes an operation that reads all of the response, " +
			"returns an error for 4xx and 5xx, and never returns Permanent or RetryAfter.",
		curve: backoff.Curve{Base: 500 * ms, Factor: 1.5, Low: 0.5, High: 1.5, Cap: time.Minute},
		defaults: Policy{
			Retries:    Unlimited,
			On:         on("4xx+5xx+" + anyError),
			Hints:      ignoresHints,
			Repeats:    anyRequest,
			Timeout:    noLimit,
			maxElapsed: 15 * time.Minute,
		},
		bodies: bodyHandling{plain: bodyRule{visible: anyFailure}, stream: bodyRule{visible: anyFailure}},
		Capabilities: Capabilities{
			Language:      "Go",
			Adjusts:       CurveTimes{Base: true, Cap: true},
			SetsTriggers:  true,
			NeedsStatuses: true,
			Writes:        WritesByWrapper,
		},
	},
	{
		Name:    "polly",
		Library: "Polly 8.7.0, RetryStrategyOptions",
		Notes: "Waits exactly 2s. " +
			"Retries exceptions only, and HttpClient throws none for a 503; add on=5xx+connection if your code does. " +
			"The timeout is HttpClient's, and is not retried.",
		curve: backoff.Curve{Base: 2 * time.Second, Factor: 1},
		defaults: Policy{
			Retries: 3,
			On:      on("connection+tls+malformed"),
			Hints:   ignoresHints,
			Repeats: anyRequest,
			Timeout: 100 * time.Second,
		},
		bodies: bodyHandling{plain: bodyRule{visible: anyFailure}, stream: bodyRule{timeout: headersOnly}},
		Capabilities: Capabilities{
			Language:      "C#",
			Strategies:    StatelessStrategies,
			SetsTriggers:  true,
			NeedsStatuses: true,
			Writes:        WritesByWrapper,
		},
	},
	{
		Name:    "curl",
		Library: "curl 7.88.1, --retry 5",
		Checked: true,
		Notes: "Has no jitter, and retries nothing without --retry. " +
			"Does not retry a refused or reset connection. Retries POSTs with no idempotency key.",
		curve: backoff.Curve{Base: time.Second, Factor: 2, Cap: 10 * time.Minute},
		defaults: Policy{
			Retries: 5,
			On:      on("408+429+500+502+503+504+timeout+dns"),
			Repeats: anyRequest,
			Timeout: noLimit,
			Hints: Hints{
				Mode:          ExactHint,
				Max:           noLimit,
				ignoresZero:   true,
				pausesBackoff: true,
			},
		},
		bodies: bodyHandling{plain: bodyRule{visible: on("timeout")}, stream: bodyRule{visible: on("timeout")}},
		Capabilities: Capabilities{
			Language:     "shell",
			Strategies:   []*Kind{OwnFormula, Fixed},
			WholeSeconds: true,
		},
	},
}

var (
	openAICurve      = backoff.Curve{Base: 500 * ms, Factor: 2, Low: 0.75, High: 1, Cap: 8 * time.Second}
	tenacityDefaults = Policy{
		Retries: Unlimited,
		On:      on("4xx+5xx+" + anyError),
		Hints:   ignoresHints,
		Repeats: anyRequest,
		Timeout: noLimit,
	}
)

func openAIDefaults(hints Hints) Policy {
	return Policy{
		Retries:           2,
		On:                on("408+409+429+5xx+" + anyError),
		Hints:             hints,
		Repeats:           anyRequest,
		Timeout:           10 * time.Minute,
		shouldRetryHeader: "x-should-retry",
	}
}

func axiosDefaults(mode HintMode) Policy {
	return Policy{
		Retries:          3,
		On:               on("429+5xx+refused+unreachable+dns+reset+closed+tls+malformed"),
		Hints:            Hints{Mode: mode, Max: noLimit},
		Repeats:          Repeats{After: on("refused+reset+closed+malformed")},
		Timeout:          noLimit,
		timeoutSpansCall: true,
	}
}
