package audit

import (
	"net/http"
	"slices"
	"time"

	"stampede/internal/human"
	"stampede/internal/outcome"
)

const (
	// copies is how many runs get the same failure, to show how the waits are spread.
	copies = 10
	// hangWatch is how long a client gets to show that it has a timeout, within the default limit.
	hangWatch    = 12 * time.Second
	slowResponse = 2 * time.Second
)

// survey decides which probes to run. It has no clock or process of its own.
type survey struct {
	command   []string
	limit     time.Duration
	start     func(...probe) (wait func() observations)
	readNoise func() time.Duration
	progress  func(line string)

	seen evidence
}

// gather runs the probes in rounds. Each round depends on what the earlier ones showed.
func (s *survey) gather() (*evidence, error) {
	s.progress("checking that the program sends a request")
	if err := s.findSubjects(); err != nil {
		return nil, err
	}

	s.progress("running it against each kind of failure")
	// Slow responses take longest, so they start first and are read last.
	slow := s.start(s.slowProbes()...)
	s.run(s.firstProbes())
	if err := s.checkReadable(); err != nil {
		slow()
		return nil, err
	}
	s.runMore(s.timingProbes())
	s.runMore(slices.Concat(s.moreWriteProbes(), s.doubtProbes()))
	s.add(slow())
	s.runMore(slices.Concat(s.timingProbes(), s.chanceProbes()))
	return &s.seen, nil
}

// findSubjects lets the program succeed, once as a GET and once as a POST, to learn which call to fail.
func (s *survey) findSubjects() error {
	healthy := s.start(
		probe{response: http.StatusOK, method: http.MethodGet, retries: untilItEnds},
		probe{response: http.StatusOK, method: http.MethodPost, retries: untilItEnds},
	)()
	get := healthy[0]
	post := healthy[1]
	s.seen = evidence{command: s.command, limit: s.limit, cpuPerCall: get.cpu, subject: chooseSubject(get, post, "")}
	if s.seen.subject == nil {
		return whyNoSubject(get, s.limit)
	}
	if s.seen.subject.writes {
		return nil // it writes whichever method it is asked for, so no separate runs are needed
	}
	switch write := chooseSubject(post, get, s.seen.subject.path); {
	case write == nil && post.repeated():
		s.seen.noWrite = Repeats
	case write == nil || !write.writes:
		s.seen.noWrite = NoPOST
	default:
		s.seen.write = write
	}
	return nil
}

// checkReadable refuses a program whose first runs show that its arrivals cannot be read as attempts.
func (s *survey) checkReadable() error {
	if _, most := s.seen.timedRuns().attempts(); most == 0 {
		return NotCalled.asError(s.limit)
	}
	if s.seen.runs.any(observation.mayBeJobs) {
		return RetriesOrJobs.asError(s.limit)
	}
	return nil
}

func (s *survey) run(probes []probe) { s.add(s.start(probes...)()) }

func (s *survey) add(runs observations) {
	s.seen.runs = append(s.seen.runs, runs...)
	// Noise is how far a wait may be from its usual length, which is half of its range.
	s.seen.noise = s.readNoise() + s.seen.cpuContention()/2
}

func (s *survey) runMore(probes []probe) {
	if len(probes) > 0 {
		s.progress("running it " + human.Plural(len(probes), "more time") + " to settle open questions")
		s.run(probes)
	}
}

// failing returns a probe that watches the call fail to its end.
func (s *survey) failing(failure outcome.Outcome) probe {
	return probe{response: failure, method: http.MethodGet, subject: s.seen.subject, retries: untilItEnds}
}

// hinting returns a probe that watches what a Retry-After does to the first wait.
func (s *survey) hinting(status outcome.Outcome, hint time.Duration) probe {
	p := s.failing(status)
	p.hint = hint
	p.retries = 1
	return p
}

// asWrites returns the same probes for a POST, if the program makes one only when asked to.
func (s *survey) asWrites(probes ...probe) []probe {
	if s.seen.write == nil {
		return nil
	}
	writes := slices.Clone(probes)
	for i := range writes {
		writes[i].method = http.MethodPost
		writes[i].subject = s.seen.write
	}
	return writes
}

// slowProbes include the runs that follow a silent server and a hint to the end, since a client may count
// those retries apart from the rest, or not at all.
func (s *survey) slowProbes() []probe {
	hang := s.failing(outcome.Timeout)
	slow := s.failing(http.StatusOK)
	slow.delay = slowResponse
	slow.retries = 1
	if s.limit <= DefaultLimit {
		hang.idleLimit = hangWatch
	}
	probes := []probe{hang, slow}
	for _, status := range hintedStatuses {
		hinted := s.failing(status)
		hinted.hint = shortHint
		probes = append(probes, hinted)
	}
	return append(s.asWrites(probes...), probes...)
}

func (s *survey) firstProbes() []probe {
	// Most clients retry the first failure, so the copies that time it start with the rest.
	timing := s.failing(failures[0])
	probes := slices.Repeat([]probe{timing}, copies-1)
	for _, status := range hintedStatuses {
		long := s.hinting(status, longHint)
		long.idleLimit = longHintWatch
		probes = append(probes, long)
		probes = append(probes, s.hintProbes(status, firstHint, 2)...)
	}
	for _, failure := range failures[1:] {
		probes = append(probes, s.failing(failure))
	}
	cut := s.failing(outcome.Truncated)
	probes = append(probes, cut)
	probes = append(probes, s.asWrites(timing, s.failing(outcome.Reset), cut)...)
	// One copy comes last, to show whether a breaker or a budget that the runs share has stopped retries by then.
	return append(probes, timing)
}

func (s *survey) hintProbes(status outcome.Outcome, hint time.Duration, samples int) []probe {
	inSeconds := s.hinting(status, hint)
	dated := inSeconds
	dated.dated = true
	probes := slices.Repeat([]probe{inSeconds}, samples)
	if hint == firstHint {
		probes[0].retries = 2 // a client may obey only the first hint of a call
	}
	return slices.Concat(probes, []probe{dated}, s.asWrites(inSeconds))
}

// timingProbes are the copies that the failure to be timed still lacks.
func (s *survey) timingProbes() []probe {
	timed := s.seen.timedRuns()
	if !timed.any(observation.retried) {
		return nil
	}
	return slices.Repeat([]probe{s.failing(timed[0].response)}, max(0, copies-len(timed)))
}

// moreWriteProbes fail a POST in the remaining ways, unless it has been seen to be unsafe.
func (s *survey) moreWriteProbes() []probe {
	if s.seen.writeRuns().any(observation.unsafe) {
		return nil
	}
	var probes []probe
	for _, failure := range failures[1:] {
		if failure != outcome.Reset {
			probes = append(probes, s.failing(failure))
		}
	}
	return s.asWrites(probes...)
}

// doubtProbes gather more samples of whatever the first ones left open.
func (s *survey) doubtProbes() []probe {
	var probes []probe
	if timed := s.seen.timedRuns(); timed.any(observation.retried) && s.seen.jitter() == nil {
		probes = slices.Repeat([]probe{s.failing(timed[0].response)}, copies)
	}
	for _, status := range hintedStatuses {
		if hint, needed := s.seen.nextHint(status); needed {
			probes = append(probes, s.hintProbes(status, hint, hintSamples)...)
			lacking := max(0, hintSamples-len(s.seen.plainRuns(status)))
			probes = append(probes, slices.Repeat([]probe{s.failing(status)}, lacking)...)
		}
	}
	return probes
}

// chanceProbes repeat the runs that had no retry, if the number of attempts varies so much that it may at times be one.
func (s *survey) chanceProbes() []probe {
	const repeats = 5
	fewest, most := s.seen.timedRuns().attempts()
	if fewest == 1 || fewest-(most-fewest) > 1 {
		return nil
	}
	var probes []probe
	for _, run := range s.seen.runs {
		gaveUpAtOnce := run.response != http.StatusOK && !run.repeated() && run.doubt() == ""
		if gaveUpAtOnce && !slices.Contains(probes, run.probe) {
			probes = append(probes, run.probe)
		}
	}
	return slices.Repeat(probes, repeats)
}
