package diff

import (
	"cmp"
	"fmt"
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
	whole  sample // of those requests
}

// spoiled says why a run's figures are not those of the load that was asked for, or is empty.
func (t *trial) spoiled() string {
	if t.CutShort() {
		return cmp.Or(t.Flaw(), t.Stopped)
	}
	return t.Flaw()
}

// down reports whether it was the target that spoiled the run.
func (t *trial) down() bool { return t.EndsTheTest() && t.Shortfall == "" }

// trials is the runs of one policy, sorted by what each can be used for.
type trials struct {
	// timed have figures of the load that was asked for. If they are paired, so has each one's partner.
	timed [2][]*trial
	// counted are those whose failures count. A candidate that was down has no latency, but its calls failed.
	counted [2][]*trial
	all     [2][]*trial
	wasDown bool // the candidate, in some run
	notes   []string
}

func sortTrials(all [2][]*trial, paired bool) trials {
	t := trials{all: all}
	for side, name := range [...]string{"baseline", "candidate"} {
		var down, left []string
		for i, run := range all[side] {
			switch cause := run.spoiled(); {
			case cause == "":
				if t.counted[side] = append(t.counted[side], run); !paired || all[1-side][i].spoiled() == "" {
					t.timed[side] = append(t.timed[side], run)
				}
			case side == candidate && run.down():
				t.counted[side], down = append(t.counted[side], run), append(down, cause)
			default:
				left = append(left, cause)
			}
		}
		if down != nil {
			t.wasDown = true
			t.notes = append(t.notes, fmt.Sprintf("The candidate was down in %d of its %s: %s.", len(down), human.Plural(len(all[side]), "run"), down[0]))
		}
		if left != nil {
			t.notes = append(t.notes, fmt.Sprintf("Left out %d of the %s's %s: %s.", len(left), name, human.Plural(len(all[side]), "run"), left[0]))
		}
	}
	return t
}

// mostlyTimed reports whether over half of each side's runs are. What spoiled the rest may be the very regression.
func (t *trials) mostlyTimed() bool {
	return 2*len(t.timed[baseline]) > len(t.all[baseline]) && 2*len(t.timed[candidate]) > len(t.all[candidate])
}

// scope picks the calls of a run that a figure is of.
type scope func(*trial) sample

var allShared scope = func(t *trial) sample { return t.whole }

func nthShared(n int) scope {
	return func(t *trial) sample { return oneRequest(t.Run, t.shared[n]) }
}

// samples returns the calls of each run that has any.
func (pick scope) samples(runs [2][]*trial) (samples [2][]sample) {
	for side := range runs {
		for _, run := range runs[side] {
			s := pick(run)
			if side == candidate && run.down() && len(samples[baseline]) > 0 {
				s = s.carriedOn(total(samples[baseline]).calls / float64(len(samples[baseline])))
			}
			if s.calls > 0 {
				samples[side] = append(samples[side], s)
			}
		}
	}
	return samples
}

// timedSamples returns the calls of each run that has any with a latency.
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
