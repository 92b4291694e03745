// Package config turns flags and YAML into a validated scenario.
package config

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"stampede/internal/fault"
	"stampede/internal/files"
	"stampede/internal/request/check"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/spec"
	"stampede/internal/threshold"
)

// Config is a scenario, and the settings that say where to run it and where its output goes.
type Config struct {
	scenario.Scenario

	Notes    []string // on how the requests were read
	Cautions []string // which even a quiet run shows
	DryRun   bool
	Cluster  *Cluster // nil to run here

	Out     []string
	Log     string
	Metrics string // an address
	Quiet   bool

	// Files were read to make the scenario, so no output may replace them.
	Files []string

	parcel parcel
}

// Mode is the command that a scenario is built for.
type Mode string

// The modes.
const (
	Run     Mode = "run"
	Compare Mode = "compare"
	Tune    Mode = "tune" // which is simulated, and whose first policy is the user's current one
)

// Build checks in and fills in the defaults. An error names its place.
func Build(in Input, mode Mode) (*Config, error) {
	s, r := new(Config), &reader{in: in, read: files.ReadBytes}
	if r.has("kubernetes") {
		r.read = s.parcel.keep
	}
	if err := s.build(r, mode); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Config) build(r *reader, mode Mode) error {
	*s = Config{
		Scenario: scenario.Scenario{
			Name:           r.last("name").Text,
			Description:    r.last("description").Text,
			IdempotencyKey: get(r, "idempotency-key", false, spec.Bool),
			Timeout:        get(r, "timeout", 0, spec.PositiveDuration),
			Deadline:       get(r, "deadline", 0, spec.PositiveDuration),
			Drain:          get(r, "drain", 2*time.Minute, spec.PositiveDuration),
			Settle:         get(r, "settle", 3*time.Second, spec.Duration),
			Faults:         getAll(r, "fault", quoting(fault.Parse)),
			Seed:           get(r, "seed", NewSeed(), ParseSeed),
			Thresholds:     getAll(r, "threshold", threshold.Parse),
			AbortIf:        getAll(r, "abort-if", threshold.ParseAbort),
			MaxAttempts:    int64(get(r, "max-attempts", 0, spec.Int(1, maxCalls))),
			Once:           get(r, "once", false, spec.Bool),
		},
		parcel:  parcel{Input: r.in, Mode: mode},
		DryRun:  get(r, "dry-run", false, spec.Bool),
		Out:     getAll(r, "out", parsePath),
		Metrics: get(r, "metrics", "", parsePath),
		Quiet:   get(r, "quiet", false, spec.Bool),
		Log:     get(r, "log", "", parsePath),
	}
	if r.has("price") {
		s.Price = new(get(r, "price", 0, spec.Amount))
	}
	s.readLoad(r)
	if s.readRequests(r); r.err == nil {
		s.readPolicies(r, mode)
		s.checkGates(r)
	}
	if r.err == nil {
		s.readShards(r)
		s.readSimulation(r, mode)
	}
	if r.err != nil {
		return r.err
	}
	s.Files, s.Command = slices.Concat(r.files, []string{r.last(source).Text}), s.repeatCommand(r.in, mode)
	return nil
}

// BuildSide builds one side of a diff, which shares --max-attempts among so
// many runs. If brief, its runs are short by default, each with a moment to
// open its connections.
func BuildSide(in Input, brief bool, runs int) (*Config, error) {
	if brief && len(in["calls"])+len(in["ramp"])+len(in["herd"]) == 0 {
		in = Input{"duration": {{Text: "2s"}}, "warmup": {{Text: "200ms"}}}.Override(in)
	}
	s, err := Build(in, Run)
	if err == nil && s.MaxAttempts > 0 {
		if s.MaxAttempts /= int64(runs); s.MaxAttempts == 0 {
			return nil, errors.New("--max-attempts: that is less than one attempt for each run")
		}
	}
	return s, err
}

func (s *Config) checkGates(r *reader) {
	for i, c := range s.Thresholds {
		r.fail(r.in["threshold"][i], c.CheckRequest(s.Requests.Names))
	}
	for _, v := range r.in[replaced] {
		text := strings.TrimSpace(v.Text)
		if c, err := check.ParseAsWritten(text); err == nil {
			text = c.String() // its value may be secret
		}
		s.Cautions = append(s.Cautions, v.Place+": "+text+" is replaced by a flag on the same figure")
	}
	if s.MaxAttempts > 0 && s.MaxAttempts < int64(len(s.Policies)) {
		r.refuse("max-attempts", "that is less than one attempt for each policy")
	}
}

// SavesJSON reports whether an output is one that can later be compared or merged.
func (s *Config) SavesJSON() bool { return slices.ContainsFunc(s.Out, result.IsJSON) }

// seeds keeps the ones that stampede picks short enough to type.
const seeds = 1_000_000_000

// NewSeed returns a random seed.
func NewSeed() uint64 { return rand.Uint64N(seeds) }

// ParseSeed reads a seed.
func ParseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a seed; use a whole number from 0 up", text)
	}
	return seed, nil
}

func parsePath(text string) (string, error) {
	if text == "" {
		return "", errors.New("the file name is empty; is a variable unset?")
	}
	return text, nil
}
