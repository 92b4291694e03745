// Package config turns flags and YAML into a validated scenario. It is the only package that parses a scenario's text.
//
// Flags and scenario files both become an Input, which is still text. Build reads an Input into a Config.
// The package never reads the environment itself: its caller passes an Environment.
package config

import (
	"fmt"
	"slices"

	"stampede/internal/fault"
	"stampede/internal/files"
	"stampede/internal/scenario"
	"stampede/internal/spec"
)

// Config is a scenario, and the settings that say where to run it and where its output goes.
type Config struct {
	scenario.Scenario
	Output

	DryRun  bool     // show the plan and the requests, and send nothing
	Cluster *Cluster // nil to run on this machine

	// Notes tell the user how the settings were understood. The plan shows them.
	Notes []string
	// Cautions are warnings that even a quiet run shows.
	Cautions []string

	// Files were read to make the scenario, so no output may replace them.
	Files []string

	packed packedScenario
}

// Mode is the command that a scenario is built for.
type Mode string

// The modes.
const (
	Run     Mode = "run"
	Compare Mode = "compare"
	Tune    Mode = "tune" // always simulated; its first policy is the user's current one
)

// Build validates in and fills in the defaults. An error starts with the flag, or the file and line, that caused it.
func Build(in Input, mode Mode, env Environment) (*Config, error) {
	c := new(Config)
	r := &reader{in: in, env: env, read: files.ReadBytes}
	if r.has("kubernetes") {
		r.read = c.packed.readAndKeep
	}
	if err := c.read(r, mode); err != nil {
		return nil, err
	}
	return c, nil
}

// read fills c in. Each stage rests on those before it, and so runs only if they found no error.
func (c *Config) read(r *reader, mode Mode) error {
	c.packed.Input = r.in
	c.packed.Mode = mode

	c.readGeneral(r)
	c.readGates(r)
	c.Output = readOutput(r)
	c.readLoad(r)
	c.readRequests(r)
	if r.err != nil {
		return r.err
	}

	c.readPolicies(r, mode)
	c.checkGates(r)
	if r.err != nil {
		return r.err
	}

	c.readShards(r)
	c.readSimulation(r, mode)
	if r.err != nil {
		return r.err
	}

	c.Files = slices.Concat(r.files, []string{r.last(sourceKey).Text})
	c.Command = c.repeatCommand(r.in, mode)
	return nil
}

// readGeneral reads the settings that depend on no other.
func (c *Config) readGeneral(r *reader) {
	c.Name = r.last("name").Text
	c.Description = r.last("description").Text
	c.IdempotencyKey = get(r, "idempotency-key", false, spec.Bool)
	c.Timeout = get(r, "timeout", 0, spec.PositiveDuration)
	c.Deadline = get(r, "deadline", 0, spec.PositiveDuration)
	c.Faults = getAll(r, "fault", quoting(fault.Parse))
	c.Seed = get(r, "seed", NewSeed(), ParseSeed)
	c.Once = get(r, "once", false, spec.Bool)
	c.DryRun = get(r, "dry-run", false, spec.Bool)
	if r.has("price") {
		c.Price = new(get(r, "price", 0, spec.Amount))
	}
}

// note adds a line to the plan.
func (c *Config) note(text string) { c.Notes = append(c.Notes, text) }

// caution adds a warning that even a quiet run shows.
func (c *Config) caution(format string, args ...any) {
	c.Cautions = append(c.Cautions, fmt.Sprintf(format, args...))
}

// BuildSide builds one side of a diff, and divides --max-attempts among the diff's runs.
// If brief is set, a run lasts two seconds by default, after a short warm-up that opens its connections.
func BuildSide(in Input, brief bool, runs int, env Environment) (*Config, error) {
	hasOwnLength := in.has("calls") || in.has("ramp") || in.has("herd")
	if brief && !hasOwnLength {
		defaults := Input{
			"duration": {{Text: "2s"}},
			"warmup":   {{Text: "200ms"}},
		}
		in = defaults.Override(in)
	}
	c, err := Build(in, Run, env)
	if err != nil || c.MaxAttempts == 0 {
		return c, err
	}
	c.MaxAttempts /= int64(runs)
	if c.MaxAttempts == 0 {
		return nil, fmt.Errorf("--max-attempts: the limit is divided among %d runs, and each needs at least one attempt; "+
			"raise it", runs)
	}
	return c, nil
}
