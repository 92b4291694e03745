package result

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Fingerprints tell whether two results had the same workload, without saying
// what it was. They leave out origins and credentials.
type Fingerprints struct {
	Salt  string            `json:"salt"`
	Parts map[string]string `json:"parts"`
	// Requests has an entry for each of a run's requests, in the same order. A file of targets has the single
	// fingerprint Targets instead. Rough fingerprints have neither.
	Requests []RequestPrint `json:"requests,omitempty"`
	Targets  string         `json:"targets,omitempty"`
	// PathsMasked says that PartOutline leaves out tokens in paths. A rough outline of the same requests includes them.
	PathsMasked bool `json:"paths_masked,omitempty"`
}

// RequestPrint is the fingerprint of the requests of one name.
type RequestPrint struct {
	Hash   string `json:"hash"`
	Weight int64  `json:"weight"`
}

// The keys of Fingerprints.Parts that say what work was asked for. They are saved and hashed, so they cannot change.
const (
	PartLoad    = "load"
	PartOutline = "requests"       // methods, paths, weights, and the names of headers, parameters and checks
	PartValues  = "request values" // eight bits for bodies and values, in rough fingerprints only
)

// The keys that say under what conditions the work was done. They cannot change either.
const (
	PartFaults           = "faults"
	PartTimeLimits       = "time limits"
	PartProtocol         = "protocol"
	PartData             = "data"
	PartIdempotencyKeys  = "idempotency keys"
	PartSimulatedNetwork = "simulated network"
)

// salt is the same in every file of every format, since fingerprints with different salts cannot be compared.
const salt = "stampede-workload-1"

// NewFingerprints returns an empty set.
func NewFingerprints() Fingerprints { return Fingerprints{Salt: salt, Parts: map[string]string{}} }

// Rough reports whether there are no exact fingerprints of the requests, as in some results that were first saved in
// format 1. Migration cannot add them, because a result does not hold its requests.
func (f Fingerprints) Rough() bool { return len(f.Requests) == 0 && f.Targets == "" }

// Add hashes a part that holds no secret.
func (f Fingerprints) Add(name string, part ...any) { f.Parts[name] = f.hash(name, part)[:16] }

// AddValues makes f comparable with a Rough result in its values too. It must
// not then be saved: those eight bits would rule out 255 of 256 guesses for free.
func (f Fingerprints) AddValues(values []byte) {
	f.Parts[PartValues] = f.hash(PartValues, []any{values})[:2]
}

func (f Fingerprints) hash(name string, part []any) string {
	sum := sha256.Sum256(fmt.Appendln([]byte(f.Salt+name), part...))
	return hex.EncodeToString(sum[:])
}

// privateRounds makes each guess at a body cost some tens of milliseconds, and
// keeps the fingerprints of fifty requests to a second or two.
const privateRounds = 200_000

// Fingerprint turns a digest into what is saved. For a private digest it is slow on purpose, which makes guessing slow too.
func Fingerprint(digest []byte, private bool) string {
	rounds := 1
	if private {
		rounds = privateRounds
	}
	key, _ := pbkdf2.Key(sha256.New, string(digest), []byte(salt), rounds, 16) // cannot fail with these lengths
	return hex.EncodeToString(key)
}
