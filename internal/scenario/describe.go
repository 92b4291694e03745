package scenario

import (
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/schedule"
	"stampede/internal/spec"
	"stampede/internal/threshold"
)

// Describe returns what a result file says of the scenario, without its fingerprints, which are slow to make.
// It holds no secret.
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
		Name:         s.Name,
		Description:  strings.TrimSpace(s.Description),
		Simulated:    s.Simulated(),
		Target:       s.describeTarget(),
		Load:         s.describeLoad(),
		Clients:      s.Clients,
		Faults:       faults,
		Thresholds:   thresholds,
		GatesSuccess: threshold.GatesSuccess(s.Thresholds),
		Price:        s.Price,
		Command:      s.Command,
		Fingerprints: result.NewFingerprints(),
	}
}

func (s *Scenario) describeTarget() string {
	if s.Simulated() {
		return s.describeSimulatedRequests() + " to a modelled server " + spec.FormatDuration(s.RoundTrip) + " away"
	}
	text := s.Requests.String()
	if s.Bundled {
		text = s.describeBundledRequests() + " to the bundled fault server"
	}
	if s.Transport.HTTP2 {
		text += " over HTTP/2"
	}
	return text
}

func (s *Scenario) describeSimulatedRequests() string {
	count, method := s.Requests.Count(func(*request.Request) bool { return true })
	switch {
	case count > 1:
		return human.Plural(count, "request")
	case s.Bundled:
		return method
	}
	return s.Requests.String()
}

// describeBundledRequests leaves out BundledURL, which is not where the requests really go.
func (s *Scenario) describeBundledRequests() string {
	if count := s.Requests.Len(); count > 1 {
		return human.Plural(count, "request")
	}
	return strings.TrimSpace(strings.Replace(s.Requests.String(), BundledURL, "", 1))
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
	add(s.MaxInFlight > 0, ", at most "+human.Count(s.MaxInFlight)+" in flight")
	add(load.Warmup > 0, ", after a warm-up of "+spec.FormatDuration(load.Warmup))
	return text
}

// describeStages lists the rates that the load passes through, as in "0 to 100 to 20 calls a second".
func describeStages(load schedule.Load) string {
	rates := []string{human.Short(load.Stages[0].From)}
	for _, stage := range load.Stages {
		for _, rate := range []string{human.Short(stage.From), human.Short(stage.To)} {
			if rate != rates[len(rates)-1] {
				rates = append(rates, rate)
			}
		}
	}
	unit := " calls a second"
	if slices.Equal(rates, []string{"1"}) {
		unit = " call a second"
	}
	text := strings.Join(rates, " to ") + unit
	if load.Poisson {
		text += " (Poisson)"
	}
	return text
}
