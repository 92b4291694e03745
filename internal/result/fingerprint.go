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
	// Requests has an entry for each of a run's, in the same order. A file of
	// targets has one fingerprint in their place. The earliest results have neither.
	Requests []RequestPrint `json:"requests,omitempty"`
	Targets  string         `json:"targets,omitempty"`
	// PathsMasked says that PartOutline leaves out tokens that the earliest results have in theirs.
	PathsMasked bool `json:"paths_masked,omitempty"`
}

// RequestPrint is the fingerprint of the requests of one name.
type RequestPrint struct {
	Hash   string `json:"hash"`
	Weight int64  `json:"weight"`
}

// The parts that say what was asked for. Others say under what conditions.
const (
	PartLoad    = "load"
	PartOutline = "requests" // methods, paths, weights, and the names of headers, parameters and checks
	// PartValues is the eight bits that the earliest results have for bodies and values.
	PartValues = "request values"
)

// salt is the same for every file of this format, since two files can be compared only under one.
const salt = "stampede-workload-1"

// NewFingerprints returns an empty set.
func NewFingerprints() Fingerprints { return Fingerprints{Salt: salt, Parts: map[string]string{}} }

// Rough reports whether these are of a result that has no exact fingerprints of its requests.
func (f Fingerprints) Rough() bool { return len(f.Requests) == 0 && f.Targets == "" }

// Add takes in a part that holds no secret.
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

// Fingerprint turns a digest into what is saved. That of a private one is slow to make, and so to guess at.
func Fingerprint(digest []byte, private bool) string {
	rounds := 1
	if private {
		rounds = privateRounds
	}
	key, _ := pbkdf2.Key(sha256.New, string(digest), []byte(salt), rounds, 16) // fails only on lengths that these are not
	return hex.EncodeToString(key)
}
