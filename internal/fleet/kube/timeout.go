package kube

import (
	"slices"
	"strings"
	"time"

	"stampede/internal/fleet"
)

// How long an obstacle may last before stampede gives up.
const (
	// noWait is for a failure that is permanent.
	noWait time.Duration = 0
	// briefWait is for a failure that may be transient. It gives the kubelet time for two more tries.
	briefWait = time.Minute
	// startLimit is for a failure that is known to be transient. With any longer, the first pods to start would give up.
	startLimit = fleet.StartTimeout - time.Minute
)

// The cluster has one reason for every failed pull, and one for every pod that
// it will not create, so only the message tells them apart. Each phrase has a
// space in it, which the name of an image cannot have.
var (
	transientPhrases = []string{
		"qps exceeded", "too many requests", "toomanyrequests: ", "rate limit", "rate exceeded",
		"i/o timeout", "handshake timeout", "request timeout", "timeout exceeded", "timed out", "deadline exceeded",
		"internal server error", "bad gateway", "service unavailable", "gateway timeout", "gateway time-out",
		"registry is unavailable", "connection reset", "unexpected eof", "server misbehaving",
		"error looking up service account", "status unknown for quota", // in a namespace that is seconds old
	}
	permanentPhrases = []string{
		"not found", "manifest unknown", "name unknown", "no such host", "no match for platform",
		"access denied", "denied: ", "401 unauthorized", "unauthorized: ", "403 forbidden",
		"authorization failed", "no basic auth credentials", "x509: ", "http response to https client",
		"is forbidden", "is invalid", "denied the request", "denied request",
	}
)

// timeoutFor returns how long to wait for a failure to pass, going by the cluster's message.
func timeoutFor(message string) time.Duration {
	message = strings.ToLower(message)
	mentions := func(phrase string) bool { return strings.Contains(message, phrase) }
	switch {
	case slices.ContainsFunc(transientPhrases, mentions): // first, since a message may list several tries
		return startLimit
	case slices.ContainsFunc(permanentPhrases, mentions):
		return noWait
	}
	return briefWait
}
