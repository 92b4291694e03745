package config

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

// seedLimit keeps the seeds that stampede picks short enough to type.
const seedLimit = 1_000_000_000

// NewSeed returns a random seed.
func NewSeed() uint64 { return rand.Uint64N(seedLimit) }

// ParseSeed reads a seed.
func ParseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a seed; use a whole number from 0 up", text)
	}
	return seed, nil
}
