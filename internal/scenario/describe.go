package scenario

import (
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/schedule"
	"stampede/internal/spec"
)

// Describe returns what a result file says of the scenario, less its Fingerprints. It holds no secret.
func (s *Scenario) Describe() result.Scenario {
	faults := []string{}
	for _, f := range s.Faults {
		faults = append(faults, f.String())
	}
	var thresholds []string
	for _, c := range s.Thresholds {
		thresholds = append(thresholds, c.String())
	}
	return result.Scenario{
		Simulated: s.Simulated(), Thresholds: thresholds,
		Name: s.Name, Description: strings.TrimSpace(s.Description),
		Target: s.describeTarget(), Load: s.describeLoad(), Clients: s.Clients, Faults: faults,
		Price: s.Price, Command: s.Command, Fingerprints: result.NewFingerprints(),
	}
}

func (s *Scenario) describeTarget() string {
	text := s.Requests.String()
	if s.Simulated() {
		text, _, _ = strings.Cut(strings.Replace(text, " "+BundledURL, " to ", 1), " to ")
		return text + " to a modelled server " + spec.FormatDuration(s.RoundTrip) + " away"
	}
	if s.Bundled {
		text = strings.TrimSuffix(strings.Replace(text, BundledURL, "", 1), " to ")
		text = strings.TrimSpace(text) + " to the bundled fault server"
	}
	if s.Transport.HTTP2 {
		text += " over HTTP/2"
	}
	return text
}

func (s *Scenario) describeLoad() string {
	if s.Once {
		return "one call"
	}
	load := s.Load
	var parts []string
	if load.Closed() {
		parts = append(parts, "a closed loop of "+human.Plural(load.Loops, "client"))
	}
	if len(load.Stages) > 0 {
		parts = append(parts, describeStages(load))
	}
	if load.Herd > 0 {
		parts = append(parts, "a herd of "+human.Plural(load.Herd, "call"))
	}
	text := strings.Join(parts, " and ")
	add := func(applies bool, more string) {
		if applies {
			text += more
		}
	}
	add(load.HerdSpread > 0, " spread over "+spec.FormatDuration(load.HerdSpread))
	add(load.HerdEvery > 0, " every "+spec.FormatDuration(load.HerdEvery))
	add(load.Timed(), " for "+spec.FormatDuration(load.Duration))
	add(load.Calls > 0, ", up to "+human.Plural(load.Calls, "call"))
	add(load.Think > 0, ", thinking "+spec.FormatDuration(load.Think)+" between calls")
	add(s.InFlight > 0, ", at most "+human.Count(s.InFlight)+" in flight")
	add(load.Warmup > 0, ", after a warm-up of "+spec.FormatDuration(load.Warmup))
	return text
}

func describeStages(load schedule.Load) string {
	rates := []string{human.Short(load.Stages[0].From)}
	for _, stage := range load.Stages {
		for _, rate := range []string{human.Short(stage.From), human.Short(stage.To)} {
			if rate != rates[len(rates)-1] {
				rates = append(rates, rate)
			}
		}
	}
	text := strings.Join(rates, " to ") + " calls a second"
	if text == "1 calls a second" {
		text = "1 call a second"
	}
	if load.Poisson {
		text += " (Poisson)"
	}
	return text
}
