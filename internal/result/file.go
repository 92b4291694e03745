// Package result holds what a run measured, as plain data. It is also the form in which that is saved, read and merged.
package result

import "time"

// Format is the version of the result file. It changes only when a field is removed or changes its meaning.
//
// Adding a field, or a value of one of the reasons, does not change it. A reader ignores fields that it does not know,
// and takes a reason that it does not know for one that spoils the run. If a file would be gated wrongly by a reader
// that ignores a new field, its writer names that field in a top-level list called "requires", and Parse refuses it.
const Format = 2

// File is the result of one command: a run for each policy.
type File struct {
	Format   int       `json:"format"`
	Seed     uint64    `json:"seed"`
	Started  time.Time `json:"started"`
	Finding  string    `json:"finding"`
	Scenario Scenario  `json:"scenario"`
	Shards   *Shards   `json:"shards,omitempty"`
	Runs     []*Run    `json:"runs"`
	Skipped  []string  `json:"skipped,omitempty"` // the labels of policies that did not get to run
}

// Scenario says what was run, without its secrets.
type Scenario struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Simulated   bool   `json:"simulated"`
	// Target and Load are sentences for people. To tell workloads apart, use Fingerprints.
	Target     string   `json:"target"`
	Load       string   `json:"load"`
	Clients    int      `json:"clients"`
	Faults     []string `json:"faults"`
	Price      *float64 `json:"price"` // of one attempt
	Thresholds []string `json:"thresholds,omitempty"`
	// GatesSuccess says that one of Thresholds is on success.
	GatesSuccess bool `json:"gates_success,omitempty"`
	// Command repeats the run, once its placeholders are filled in.
	Command      []string     `json:"command"`
	Fingerprints Fingerprints `json:"fingerprints"`
}

// LabelOf returns run's label, or "" if there is no other run to tell it from.
func (f *File) LabelOf(run *Run) string {
	if len(f.Runs) == 1 {
		return ""
	}
	return run.Label
}

// RequestNames returns the names of the file's requests, which are the same in each of its runs.
func (f *File) RequestNames() []string {
	var names []string
	for _, request := range f.Runs[0].Requests {
		names = append(names, request.Name)
	}
	return names
}

// IsLoneShard reports whether the file is what one shard wrote, which is only a part of a run.
func (f *File) IsLoneShard() bool { return f.Shards != nil && !f.Shards.Merged }
