package kube

import (
	"fmt"
	"time"

	"stampede/internal/human"
)

// startup follows the pods until all are ready, and decides when to give up. It has no clock of its own.
type startup struct {
	wanted   int
	nodeWait time.Duration
	notify   func(line string)

	ready      int
	current    []obstacle
	since      map[obstacleKey]time.Duration // when each current obstacle was first seen
	notified   map[string]bool               // by obstacle.what, so that 200 pods make one line
	pullCauses map[string]string             // by pod and container
}

func newStartup(wanted int, nodeWait time.Duration, notify func(line string)) *startup {
	return &startup{
		wanted:     wanted,
		nodeWait:   nodeWait,
		notify:     notify,
		notified:   map[string]bool{},
		pullCauses: map[string]string{},
	}
}

// obstacleKey identifies an obstacle from one poll to the next, even if the cluster rewords its cause.
type obstacleKey struct {
	pod, what string
	timeout   time.Duration
}

// update records the pods, and any obstacles to the whole Job. at is the time since the Job
// was created. It returns an error once an obstacle has outlasted its timeout.
func (s *startup) update(at time.Duration, pods []pod, ofJob ...obstacle) error {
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
		s.notify(fmt.Sprintf("%d of %d pods ready", ready, s.wanted))
	}
	s.ready = ready

	earlier := s.since
	s.since = map[obstacleKey]time.Duration{}
	for _, o := range s.current {
		key := obstacleKey{pod: o.pod, what: o.what, timeout: o.timeout}
		first, seen := earlier[key]
		if !seen {
			first = at
		}
		if at-first >= o.timeout {
			return o.failure()
		}
		s.since[key] = first
		if !o.routine && !s.notified[o.what] {
			s.notified[o.what] = true
			s.notify(human.Plain("still trying: " + o.String()))
		}
	}
	return nil
}

// mainObstacle returns the most informative of the current obstacles.
func (s *startup) mainObstacle() obstacle {
	for _, o := range s.current {
		if !o.routine {
			return o
		}
	}
	if len(s.current) > 0 {
		return s.current[0]
	}
	return obstacle{what: "the cluster has not created them all"}
}
