package diff

import (
	"cmp"
	"slices"

	"stampede/internal/human"
	"stampede/internal/result"
)

// The sides, as indexes.
const (
	baseline = iota
	candidate
)

// trial is a run, and those of its requests that every run of the diff has, in one order.
type trial struct {
	*result.Run
	shared []*result.Request
	whole  sample // the calls of those requests together
}

// spoiled reports whether a run's figures are not those of the whole load that was asked for.
func (t *trial) spoiled() bool { return t.Flawed() || t.CutShort() }

// whySpoiled is a sentence for a note.
func (t *trial) whySpoiled() string { return cmp.Or(t.Flaw(), t.Stopped) }

// down reports whether it was the target that spoiled the run.
func (t *trial) down() bool { return t.EndsTheTest() && !t.HasShortfall() }

// trials is the runs of one policy, sorted by what each can be used for.
type trials struct {
	// timed are the runs whose latency is compared. None is spoiled, nor is its partner if runs are paired.
	timed [2][]*trial
	// counted are those whose failures count. A candidate that was down has no latency, but its calls failed.
	counted [2][]*trial
	all     [2][]*trial
	wasDown bool // the candidate, in some run
	notes   human.Lines
}

func sortTrials(all [2][]*trial, paired bool) trials {
	t := trials{all: all}
	for side, name := range [...]string{"baseline", "candidate"} {
		var down, leftOut []*trial
		for i, run := range all[side] {
			switch {
			case !run.spoiled():
				t.counted[side] = append(t.counted[side], run)
				if !paired || !all[1-side][i].spoiled() {
					t.timed[side] = append(t.timed[side], run)
				}
			case side == candidate && run.down():
				t.counted[side] = append(t.counted[side], run)
				down = append(down, run)
			default:
				leftOut = append(leftOut, run)
			}
		}
		runs := human.Plural(len(all[side]), "run")
		if down != nil {
			t.wasDown = true
			t.notes.Add(true, "The candidate was down in %d of its %s: %s.", len(down), runs, down[0].whySpoiled())
		}
		if leftOut != nil {
			t.notes.Add(true, "The comparison leaves out %d of the %s's %s: %s.",
				len(leftOut), name, runs, leftOut[0].whySpoiled())
		}
	}
	return t
}

// mostlyTimed reports whether over half of each side's runs are timed. If not, a regression may be what spoiled the rest.
func (t *trials) mostlyTimed() bool {
	return 2*len(t.timed[baseline]) > len(t.all[baseline]) && 2*len(t.timed[candidate]) > len(t.all[candidate])
}

// scope picks the calls of a run over which a figure is computed.
type scope func(*trial) sample

var allShared scope = func(t *trial) sample { return t.whole }

func nthShared(n int) scope {
	return func(t *trial) sample { return oneRequest(t.Run, t.shared[n]) }
}

// samples returns a sample for each run that has calls in the scope.
func (pick scope) samples(runs [2][]*trial) (samples [2][]sample) {
	for side := range runs {
		for _, run := range runs[side] {
			s := pick(run)
			if side == candidate && run.down() && len(samples[baseline]) > 0 {
				s = s.extendedTo(total(samples[baseline]).calls / float64(len(samples[baseline])))
			}
			if s.calls > 0 {
				samples[side] = append(samples[side], s)
			}
		}
	}
	return samples
}

// timedSamples is like samples, but leaves out runs in which none of those calls has a latency.
func (pick scope) timedSamples(runs [2][]*trial) [2][]sample {
	samples := pick.samples(runs)
	for side := range samples {
		samples[side] = slices.DeleteFunc(samples[side], func(s sample) bool { return s.timed == 0 })
	}
	return samples
}

func bothHaveSome(samples [2][]sample) bool {
	return len(samples[baseline]) > 0 && len(samples[candidate]) > 0
}
