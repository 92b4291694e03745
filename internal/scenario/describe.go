package scenario

import (
	"strconv"
	"strings"

	"stampede/internal/human"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/schedule"
	"stampede/internal/spec"
)

// Describe returns what a result file says of the scenario. It holds no secret.
func (s *Scenario) Describe() result.Scenario {
	faults := []string{}
	for _, f := range s.Faults {
		faults = append(faults, f.String())
	}
	return result.Scenario{
		Name: s.Name, Description: strings.TrimSpace(s.Description),
		Target: s.describeTarget(), Load: s.describeLoad(), Clients: s.Clients, Faults: faults,
		Price: s.Price, Command: s.Command, Fingerprints: s.fingerprints(),
	}
}

func (s *Scenario) describeTarget() string {
	if s.Bundled {
		return s.Request.Method + " to the bundled fault server"
	}
	return s.Request.Method + " " + request.MaskURL(s.Request.URL)
}

func (s *Scenario) describeLoad() string {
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
	add(load.HerdEvery > 0, " every "+spec.FormatDuration(load.HerdEvery))
	add(load.Duration != schedule.Forever && (len(load.Stages) > 0 || load.Closed() || load.HerdEvery > 0), " for "+spec.FormatDuration(load.Duration))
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
	if load.Poisson {
		text += " (Poisson)"
	}
	return text
}

// repeatCommand writes in as flags, with placeholders for its secrets.
func (s *Scenario) repeatCommand(in Input, mode Mode) []string {
	command := []string{"stampede", string(mode)}
	if !s.Bundled {
		command = append(command, request.MaskURL(s.Request.URL))
	}
	for _, option := range Options {
		for _, v := range in[option.Name] {
			flag, text := "--"+option.Name, strings.TrimSpace(v.Text)
			switch option.Name {
			case "name", "description", "url", "seed", "out", "log", "quiet":
			case "header":
				command = append(command, flag, headerName(v)+": "+request.Masked)
			case "body":
				command = append(command, flag, maskBody(v))
			default:
				command = append(command, flagWith(option, text)...)
			}
		}
	}
	return append(command, "--seed", strconv.FormatUint(s.Seed, 10))
}

func flagWith(option Option, text string) []string {
	if option.Value != "" {
		return []string{"--" + option.Name, text}
	}
	if on, _ := spec.Bool(text); on {
		return []string{"--" + option.Name}
	}
	return nil
}

func maskBody(v Value) string {
	if name, isFile := strings.CutPrefix(v.Text, "@"); isFile {
		return "@" + v.path(name)
	}
	return request.Masked
}
