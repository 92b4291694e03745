package kube

import (
	"errors"
	"fmt"
	"time"

	"stampede/internal/human"
)

// startup follows the pods until all are ready, and decides when to give up. It has no clock of its own.
type startup struct {
	wanted   int
	nodeWait time.Duration
	tell     func(news string)

	ready      int
	current    []obstacle
	since      map[obstacle]time.Duration // when each current obstacle was first seen, whatever its cause
	told       map[string]bool            // by obstacle.what, so that 200 pods make one line
	pullCauses map[string]string          // by pod and container
}

func newStartup(wanted int, nodeWait time.Duration, tell func(news string)) *startup {
	return &startup{wanted: wanted, nodeWait: nodeWait, tell: tell, told: map[string]bool{}, pullCauses: map[string]string{}}
}

// see takes in the pods, and any obstacles to the whole Job, at a time since it
// was made. It returns an error once an obstacle has outlasted its patience.
func (s *startup) see(at time.Duration, pods []pod, ofJob ...obstacle) error {
	ready := 0
	s.current = ofJob
	for _, p := range pods {
		if p.ready() {
			ready++
		} else {
			s.current = append(s.current, s.obstacles(&p)...)
		}
	}
	if ready > s.ready {
		s.tell(fmt.Sprintf("%d of %d pods ready", ready, s.wanted))
	}
	s.ready = ready

	earlier := s.since
	s.since = map[obstacle]time.Duration{}
	for _, o := range s.current {
		key := obstacle{pod: o.pod, what: o.what, patience: o.patience}
		first, seen := earlier[key]
		if !seen {
			first = at
		}
		if at-first >= o.patience {
			return o.failure()
		}
		s.since[key] = first
		if o.what != stillStarting && !s.told[o.what] {
			s.told[o.what] = true
			s.tell(human.Plain("still trying: " + o.String()))
		}
	}
	return nil
}

// foremost is the current obstacle that says the most.
func (s *startup) foremost() obstacle {
	for _, o := range s.current {
		if o.what != stillStarting {
			return o
		}
	}
	if len(s.current) > 0 {
		return s.current[0]
	}
	return obstacle{what: "the cluster has not made them all"}
}

func (o obstacle) failure() error {
	text := human.Plain(o.String())
	if o.advice != "" {
		text += "\n" + o.advice
	}
	return errors.New(text)
}
