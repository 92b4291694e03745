package config

import (
	"strings"

	"stampede/internal/request/check"
	"stampede/internal/spec"
	"stampede/internal/threshold"
)

// readGates reads the conditions that fail or stop a test.
func (c *Config) readGates(r *reader) {
	c.Thresholds = getAll(r, "threshold", threshold.Parse)
	c.AbortIf = getAll(r, "abort-if", threshold.ParseAbort)
	c.MaxAttempts = int64(get(r, "max-attempts", 0, spec.Int(1, maxCalls)))
}

// checkGates holds the gates against the requests and the policies, and warns of each one that a flag replaced.
func (c *Config) checkGates(r *reader) {
	for i, condition := range c.Thresholds {
		r.fail(r.in["threshold"][i], condition.CheckRequest(c.Requests.Names))
	}
	for _, v := range r.in[replacedKey] {
		text := strings.TrimSpace(v.Text)
		if parsed, err := check.ParseAsWritten(text); err == nil {
			text = parsed.String() // which masks the value, since that may be secret
		}
		c.caution("%s: %s is replaced by a flag that tests the same thing", v.Place, text)
	}
	if policies := len(c.Policies); c.MaxAttempts > 0 && c.MaxAttempts < int64(policies) {
		r.refuse("max-attempts", "the limit is divided among %d policies, and each needs at least one attempt; raise it",
			policies)
	}
}
