package audit

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// writeRuns returns the runs in which the call was a POST or a PATCH.
func (e *evidence) writeRuns() observations {
	return e.runs.where(func(o observation) bool { return o.subject.writes })
}

// keyUse says what became of the idempotency key of a call that was repeated.
func (o observation) keyUse() KeyUse {
	first := o.arrivals[0].parts[partKey]
	switch {
	case slices.ContainsFunc(o.arrivals, func(a arrival) bool { return a.parts[partKey] != first }):
		return KeyChanged
	case first == "":
		return KeyNone
	}
	return KeyKept
}

// unsafe reports whether the call was sent again with no key that marks it as the same.
func (o observation) unsafe() bool { return o.repeated() && o.keyUse() != KeyKept }

// resentStep is a write that came before the watched call, and came again after that had failed.
type resentStep struct {
	label   string
	key     KeyUse
	keyText string
	altered bool // in its query or body, so that it may be another write
}

// resentSteps finds the writes that a program makes again when it starts a job over.
func (o observation) resentSteps() []resentStep {
	if len(o.arrivals) == 0 {
		return nil
	}
	first := o.arrivals[0].came
	last := o.arrivals[len(o.arrivals)-1].came
	var earlier []arrival
	var steps []resentStep
	for _, a := range o.otherWrites {
		switch {
		case a.came <= first:
			earlier = append(earlier, a)
		case o.subject.exits || a.came <= last: // a worker's later writes belong to its next job
			if step, resent := asResentStep(a, earlier); resent {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// asResentStep compares a write with earlier ones. It returns false if none had its method and path.
func asResentStep(a arrival, earlier []arrival) (resentStep, bool) {
	otherRoute := func(b arrival) bool { return b.parts[partRoute] != a.parts[partRoute] }
	sameRoute := slices.DeleteFunc(slices.Clone(earlier), otherRoute)
	step := resentStep{
		label:   a.label(),
		key:     KeyChanged,
		keyText: a.parts[partKey],
		altered: !slices.ContainsFunc(sameRoute, func(b arrival) bool { return b.call(partBody) == a.call(partBody) }),
	}
	switch {
	case step.keyText == "":
		step.key = KeyNone
	case slices.ContainsFunc(sameRoute, func(b arrival) bool { return b.parts[partKey] == step.keyText }):
		step.key = KeyKept
	}
	return step, len(sameRoute) > 0
}

func (e *evidence) judgeWrites(r *Report) {
	writes := e.writeRuns()
	var steps []resentStep
	var stepKeys []string
	for _, o := range e.runs {
		resent := o.resentSteps()
		steps = append(steps, resent...)
		stepKeys = append(stepKeys, distinctKeys(resent)...)
	}
	sharedByCalls := sharedKeys(writes.firstKeys())
	sharedBySteps := sharedKeys(stepKeys)
	r.KeyShared = len(sharedByCalls)+len(sharedBySteps) > 0
	// Report the worst that was seen.
	if unsafe := writes.where(observation.unsafe); len(unsafe) > 0 {
		r.noteRepeat(unsafe)
		return
	}
	for _, step := range steps {
		if step.key != KeyKept && !step.altered {
			r.noteResentStep(step)
			return
		}
	}
	var cause Cause
	if repeated := writes.where(observation.repeated); len(repeated) > 0 {
		r.noteRepeat(repeated)
		if !e.commandGives(sharedByCalls) {
			cause = SharedKey
		}
	} else {
		// The long hint outlasts every watch, so a silence after it says nothing.
		cause = cmp.Or(e.noWrite, e.doubtOfNoRetry(writes.where(func(o observation) bool { return o.hint != longHint })))
	}
	if !e.commandGives(sharedBySteps) {
		cause = SharedKey
	}
	if slices.ContainsFunc(steps, func(step resentStep) bool { return step.key != KeyKept }) {
		cause = MovedOn
	}
	switch {
	case cause != "":
		r.doubt(AboutPOST, "", cause)
	case r.RetriesPOST != nil:
	case len(steps) > 0:
		r.noteResentStep(steps[0])
	default:
		r.RetriesPOST = new(false)
	}
}

func (r *Report) noteResentStep(step resentStep) {
	r.RetriesPOST = new(true)
	r.IdempotencyKey = new(step.key)
	r.ResentStep = step.label
}

// noteRepeat reports one of the runs that repeated a write. It prefers one that needed no hint to do so.
func (r *Report) noteRepeat(runs observations) {
	o := slices.Concat(runs.where(func(o observation) bool { return o.hint == 0 }), runs)[0]
	r.RetriesPOST = new(true)
	r.IdempotencyKey = new(o.keyUse())
	r.POSTAfter = o.trigger()
	r.HedgesPOST = o.hedges()
}

// firstKeys lists the idempotency key that each run's call began with.
func (all observations) firstKeys() (keys []string) {
	for _, o := range all {
		if len(o.arrivals) > 0 {
			keys = append(keys, o.arrivals[0].parts[partKey])
		}
	}
	return keys
}

func distinctKeys(steps []resentStep) (keys []string) {
	for _, step := range steps {
		if !slices.Contains(keys, step.keyText) {
			keys = append(keys, step.keyText)
		}
	}
	return keys
}

// sharedKeys returns the keys that several runs sent. The list must hold a key once for each run that sent it.
func sharedKeys(keys []string) (shared []string) {
	seen := map[string]bool{}
	for _, key := range keys {
		if key != "" && seen[key] {
			shared = append(shared, key)
		}
		seen[key] = true
	}
	return shared
}

// commandGives reports whether every one of the keys is on the command line, where it stands in for those of real calls.
func (e *evidence) commandGives(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !hasWords(e.command, key) })
}

// hasWords reports whether text is in a command as whole words, so that a key of "k" is not found in "make".
func hasWords(command []string, text string) bool {
	spaced := func(s string) string {
		words := strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`:="'`, r) })
		return " " + strings.Join(words, " ") + " "
	}
	return strings.Contains(spaced(strings.Join(command, " ")), spaced(text))
}
