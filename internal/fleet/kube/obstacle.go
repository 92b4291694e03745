package kube

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"stampede/internal/human"
)

// obstacle is one thing that keeps the load from starting.
type obstacle struct {
	pod     string // empty if it concerns the whole Job
	what    string // must stay the same for as long as the obstacle lasts
	cause   string // in the cluster's words
	advice  string
	timeout time.Duration // how long it may last
	routine bool          // nothing is known to be wrong, so it is not worth a line of progress
}

func (o obstacle) String() string {
	text := o.what
	if o.pod != "" {
		text = "the pod " + o.pod + " " + text
	}
	if o.cause != "" {
		text += ": " + o.cause
	}
	return text
}

// failure is the error for an obstacle that has lasted too long.
func (o obstacle) failure() error {
	text := human.Plain(o.String())
	if o.advice != "" {
		text += "\n" + o.advice
	}
	return errors.New(text)
}

// obstacles says why a pod is not ready. There is at least one.
func (s *startup) obstacles(p *pod) []obstacle {
	var all []obstacle
	for _, c := range p.containers() {
		if o, found := s.containerObstacle(p, c); found {
			all = append(all, o)
		}
	}
	switch scheduled := p.condition("PodScheduled"); {
	case p.hasEnded():
		all = []obstacle{earlyEnding(p)}
	case scheduled.Status == "False":
		all = []obstacle{s.unscheduled(p, scheduled)}
	case all != nil:
	case p.container(ownContainer).State.Running != nil: // as under a readiness gate
		all = []obstacle{{what: "is not ready", cause: p.condition("Ready").Message, timeout: startLimit}}
	default:
		all = []obstacle{{what: "has not started", routine: true, timeout: startLimit}}
	}
	for i := range all {
		all[i].pod = p.Metadata.Name
	}
	return all
}

func earlyEnding(p *pod) obstacle {
	o := obstacle{what: "ended before the test began", cause: p.endReason(), timeout: noWait}
	if p.Status.Reason == "" && p.Metadata.DeletionTimestamp == "" {
		o.advice = "Check that the image's entry point is this version of stampede"
	}
	return o
}

func (s *startup) unscheduled(p *pod, scheduled condition) obstacle {
	o := obstacle{what: "cannot be scheduled (" + scheduled.Reason + ")", cause: scheduled.Message, timeout: startLimit}
	// A pod that is in a queue, or that others are making room for, will get its node.
	if scheduled.Reason != "SchedulingGated" && p.Status.NominatedNodeName == "" {
		o.timeout = s.nodeWait
		o.advice = "Use fewer pods or a lower --pod-cpu or --pod-memory; if the cluster adds nodes, raise --node-wait"
	}
	return o
}

// containerObstacle says how a container holds up its pod, if it does.
func (s *startup) containerObstacle(p *pod, c containerStatus) (o obstacle, found bool) {
	awaited := obstacle{what: "is waiting for its container " + c.Name, timeout: startLimit}
	switch ended := c.State.Terminated; {
	case c.Ready: // an init container that has succeeded is ready too
		return obstacle{}, false
	case c.State.Running != nil:
		awaited.cause = "it is running, but not ready"
		return awaited, c.Name != ownContainer
	case ended != nil:
		awaited.cause = "it " + ended.String()
		// Only a native sidecar is ever restarted.
		if p.Status.Phase == "Failed" || !p.isInit(c) {
			awaited.what = "has lost its container " + c.Name
			awaited.timeout = noWait
		}
		return awaited, true
	case c.State.Waiting == nil:
		return obstacle{}, false
	}
	switch waiting := c.State.Waiting; waiting.Reason {
	case "ContainerCreating", "PodInitializing":
		return obstacle{}, false
	case "CrashLoopBackOff":
		awaited.cause = waiting.Message
		if ended := c.LastState.Terminated; ended != nil {
			awaited.cause = "it " + ended.String()
		}
		return awaited, true
	case "InvalidImageName", "ErrImageNeverPull":
		return failedPull(c, waiting.Message, noWait), true
	case "ErrImagePull", "ImagePullBackOff", "RegistryUnavailable":
		cause := s.pullCause(p, c)
		return failedPull(c, cause, timeoutFor(cause)), true
	default: // such as CreateContainerConfigError, which a slow API server can cause
		cause := strings.TrimSuffix(waiting.Reason+": "+waiting.Message, ": ")
		return obstacle{what: "cannot start its container " + c.Name, cause: cause, timeout: briefWait}, true
	}
}

func failedPull(c containerStatus, cause string, timeout time.Duration) obstacle {
	what := "cannot pull its image, " + c.Image
	if c.Name != ownContainer {
		what = fmt.Sprintf("cannot pull the image of its container %s, %s", c.Name, c.Image)
	}
	return obstacle{what: what, cause: cause, timeout: timeout}
}

// pullCause is why c's last pull failed. Older kubelets leave that out while they back off, so it is remembered.
func (s *startup) pullCause(p *pod, c containerStatus) string {
	key := p.Metadata.Name + "/" + c.Name
	waiting := c.State.Waiting
	if waiting.Reason != "ImagePullBackOff" || strings.Contains(waiting.Message, "ErrImagePull: ") {
		s.pullCauses[key] = waiting.Message
	}
	return cmp.Or(s.pullCauses[key], waiting.Message)
}
