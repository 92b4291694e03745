package kube

import (
	"slices"
	"strings"
	"time"

	"stampede/internal/fleet"
)

// How long an obstacle may last before stampede gives up.
const (
	// hopeless is for what waiting will not cure.
	hopeless time.Duration = 0
	// doubtful is for what may pass. It gives the kubelet time for two more tries.
	doubtful = time.Minute
	// startLimit is for what is known to pass. Any longer, and the first pods to start would give up.
	startLimit = fleet.Patience - time.Minute
)

// The cluster has one reason for every failed pull, and one for every pod that
// it will not make, so only the message tells them apart. Each phrase has a
// space in it, which the name of an image cannot have.
var (
	passingPhrases = []string{
		"qps exceeded", "too many requests", "toomanyrequests: ", "rate limit", "rate exceeded",
		"i/o timeout", "handshake timeout", "request timeout", "timeout exceeded", "timed out", "deadline exceeded",
		"internal server error", "bad gateway", "service unavailable", "gateway timeout", "gateway time-out",
		"registry is unavailable", "connection reset", "unexpected eof", "server misbehaving",
		"error looking up service account", "status unknown for quota", // in a namespace that is seconds old
	}
	hopelessPhrases = []string{
		"not found", "manifest unknown", "name unknown", "no such host", "no match for platform",
		"access denied", "denied: ", "401 unauthorized", "unauthorized: ", "403 forbidden",
		"authorization failed", "no basic auth credentials", "x509: ", "http response to https client",
		"is forbidden", "is invalid", "denied the request", "denied request",
	}
)

// patienceFor judges a failure by the cluster's message.
func patienceFor(message string) time.Duration {
	message = strings.ToLower(message)
	said := func(phrase string) bool { return strings.Contains(message, phrase) }
	switch {
	case slices.ContainsFunc(passingPhrases, said): // first, since a message may list several tries
		return startLimit
	case slices.ContainsFunc(hopelessPhrases, said):
		return hopeless
	}
	return doubtful
}
