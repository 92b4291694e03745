package result

import (
	"crypto/sha256"
	"encoding/hex"
)

// Fingerprints tell whether two results had the same workload, without saying
// what it was.
type Fingerprints struct {
	Salt  string            `json:"salt"`
	Parts map[string]string `json:"parts"`
}

// salt is the same for every file of this format, since two files can be
// compared only under one salt. Credentials never enter a fingerprint, and its
// 32 bits are too few to give back anything long that does.
const salt = "stampede-workload-1"

// NewFingerprints hashes each named part of a workload.
func NewFingerprints(parts map[string]string) Fingerprints {
	prints := Fingerprints{Salt: salt, Parts: map[string]string{}}
	for name, text := range parts {
		sum := sha256.Sum256([]byte(salt + "\x00" + name + "\x00" + text))
		prints.Parts[name] = hex.EncodeToString(sum[:4])
	}
	return prints
}
