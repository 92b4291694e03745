package result

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Fingerprints tell whether two results had the same workload, without saying
// what it was.
type Fingerprints struct {
	Salt  string            `json:"salt"`
	Parts map[string]string `json:"parts"`
}

// salt is the same for every file of this format, since two files can be compared only under one.
const salt = "stampede-workload-1"

// NewFingerprints returns an empty set.
func NewFingerprints() Fingerprints { return Fingerprints{Salt: salt, Parts: map[string]string{}} }

// Add takes in a part that holds no secret.
func (f Fingerprints) Add(name string, part ...any) { f.Parts[name] = f.hash(name, part)[:16] }

// AddSecret takes in a part that may hold one. Eight bits notice 255 changes in
// 256, and are too few to confirm a guess at even a short secret.
func (f Fingerprints) AddSecret(name string, part ...any) { f.Parts[name] = f.hash(name, part)[:2] }

func (f Fingerprints) hash(name string, part []any) string {
	sum := sha256.Sum256(fmt.Appendln([]byte(f.Salt+name), part...))
	return hex.EncodeToString(sum[:])
}
