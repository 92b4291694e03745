package scenario

import (
	"stampede/internal/result"
)

// fingerprints covers what makes two runs comparable. It leaves out the
// origin, the seed and credentials, which differ between a baseline and its candidate.
func (s *Scenario) fingerprints() result.Fingerprints {
	if s.Workload.Parts != nil {
		return s.Workload
	}
	load, connection, prints := s.Load, s.Transport, result.NewFingerprints()
	outline, values := s.Requests.Shape()
	prints.Add("requests", outline)
	prints.AddSecret("request values", values)
	if len(s.Requests.Rows) > 0 {
		prints.AddSecret("data", s.Requests.DataSum())
	}
	prints.Add("load", load.Stages, load.Poisson, load.Herd, load.HerdEvery, load.Loops, load.Think,
		load.Calls, load.Duration, load.Warmup, s.InFlight, s.Cold, s.Clients)
	prints.Add("time limits", s.Timeout, s.Deadline)
	prints.Add("protocol", connection.HTTP2, connection.Connections, connection.Streams, connection.NoKeepAlive, s.Follow)
	prints.Add("faults", s.Faults)
	return prints
}
