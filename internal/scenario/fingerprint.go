package scenario

import (
	"fmt"

	"stampede/internal/result"
)

// fingerprints covers what makes two runs comparable. It leaves out the
// origin, the seed and credentials, which differ between a baseline and its candidate.
func (s *Scenario) fingerprints() result.Fingerprints {
	load := s.Load
	return result.NewFingerprints(map[string]string{
		"requests": s.Request.Shape(),
		"load": fmt.Sprint(load.Stages, load.Poisson, load.Herd, load.HerdEvery, load.Loops, load.Think,
			load.Calls, load.Duration, load.Warmup, s.InFlight, s.Cold, s.Clients),
		"limits": fmt.Sprint(s.Timeout, s.Deadline),
		"faults": fmt.Sprint(s.Faults),
	})
}
