package scenario

import (
	"sync"

	"stampede/internal/result"
)

// Fingerprints covers what makes two runs comparable. It leaves out the origin,
// the seed and credentials, which differ between a baseline and its candidate.
// It is slow on purpose, so ask for it only to save it or to compare it.
func (s *Scenario) Fingerprints() result.Fingerprints {
	prints := s.conditions()
	outline, _ := s.Requests.Shape()
	prints.Add(result.PartOutline, outline)
	prints.PathsMasked = s.Requests.HasPathTokens()
	if len(s.Requests.Rows) > 0 {
		prints.Parts[result.PartData] = result.Fingerprint(s.Requests.DataDigest(), true)
	}
	if s.FromTargets && s.Requests.Len() > 1 {
		digest := s.Requests.Digest()
		prints.Targets = result.Fingerprint(digest.Sum, digest.Private)
		return prints
	}
	digests := s.Requests.Digests()
	prints.Requests = make([]result.RequestPrint, len(digests))
	var hashing sync.WaitGroup
	for i, digest := range digests {
		hashing.Go(func() {
			prints.Requests[i] = result.RequestPrint{
				Hash:   result.Fingerprint(digest.Sum, digest.Private),
				Weight: digest.Weight,
			}
		})
	}
	hashing.Wait()
	return prints
}

// conditions is the part of Fingerprints that is not about the requests. Saved results hold hashes of
// these values as text, so neither their order nor the way that they print may change.
func (s *Scenario) conditions() result.Fingerprints {
	load := s.Load
	connection := s.Transport
	prints := result.NewFingerprints()
	prints.Add(result.PartLoad, load.Stages, load.Poisson, load.Herd, load.HerdEvery, load.Loops, load.Think,
		load.Calls, load.Duration, load.Warmup, s.MaxInFlight, s.Cold, s.Clients)
	prints.Add(result.PartTimeLimits, s.Timeout, s.Deadline)
	prints.Add(result.PartProtocol,
		connection.HTTP2, connection.Connections, connection.Streams, connection.NoKeepAlive, s.FollowRedirects)
	prints.Add(result.PartFaults, s.Faults)
	prints.Add(result.PartIdempotencyKeys, s.IdempotencyKey)
	prints.Add(result.PartSimulatedNetwork, s.RoundTrip, load.HerdSpread)
	return prints
}
