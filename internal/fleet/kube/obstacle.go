package kube

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// obstacle is one thing that keeps the load from starting.
type obstacle struct {
	pod      string // empty if it concerns the whole Job
	what     string // stays the same for as long as the obstacle lasts
	cause    string // in the cluster's words
	advice   string
	patience time.Duration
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

// stillStarting is the obstacle of a pod with nothing wrong to show.
const stillStarting = "has not started"

// obstacles says why a pod is not ready. There is at least one.
func (s *startup) obstacles(p *pod) []obstacle {
	var all []obstacle
	for _, c := range p.containers() {
		if o, found := s.containerObstacle(p, c); found {
			all = append(all, o)
		}
	}
	switch scheduled := p.condition("PodScheduled"); {
	case p.ending() != "":
		all = []obstacle{earlyEnding(p)}
	case scheduled.Status == "False":
		all = []obstacle{s.unscheduled(p, scheduled)}
	case all != nil:
	case p.container(ownContainer).State.Running != nil: // as under a readiness gate
		all = []obstacle{{what: "is not ready", cause: p.condition("Ready").Message, patience: startLimit}}
	default:
		all = []obstacle{{what: stillStarting, patience: startLimit}}
	}
	for i := range all {
		all[i].pod = p.Metadata.Name
	}
	return all
}

func earlyEnding(p *pod) obstacle {
	o := obstacle{what: "ended before the test began", cause: p.ending(), patience: hopeless}
	if p.Status.Reason == "" && p.Metadata.DeletionTimestamp == "" {
		o.advice = "The image's entry point must be this version of stampede"
	}
	return o
}

func (s *startup) unscheduled(p *pod, scheduled condition) obstacle {
	o := obstacle{what: "cannot be scheduled (" + scheduled.Reason + ")", cause: scheduled.Message, patience: startLimit}
	// A pod that is in a queue, or that others are making room for, will get its node.
	if scheduled.Reason != "SchedulingGated" && p.Status.NominatedNodeName == "" {
		o.patience = s.nodeWait
		o.advice = "Use fewer pods or a lower --pod-cpu or --pod-memory; if the cluster adds nodes, raise --node-wait"
	}
	return o
}

func (s *startup) containerObstacle(p *pod, c containerStatus) (o obstacle, found bool) {
	awaited := obstacle{what: "is waiting for its container " + c.Name, patience: startLimit}
	switch ended := c.State.Terminated; {
	case c.Ready: // as is an init container that has done its work
		return obstacle{}, false
	case c.State.Running != nil:
		awaited.cause = "it is running, but not ready"
		return awaited, c.Name != ownContainer
	case ended != nil:
		awaited.cause = "it " + ended.String()
		// Only a native sidecar is ever restarted.
		if p.Status.Phase == "Failed" || !p.isInit(c) {
			awaited.what, awaited.patience = "has lost its container "+c.Name, hopeless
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
		return failedPull(c, waiting.Message, hopeless), true
	case "ErrImagePull", "ImagePullBackOff", "RegistryUnavailable":
		cause := s.pullCause(p, c)
		return failedPull(c, cause, patienceFor(cause)), true
	default: // such as CreateContainerConfigError, which a slow API server can cause
		cause := strings.TrimSuffix(waiting.Reason+": "+waiting.Message, ": ")
		return obstacle{what: "cannot start its container " + c.Name, cause: cause, patience: doubtful}, true
	}
}

func failedPull(c containerStatus, cause string, patience time.Duration) obstacle {
	what := "cannot pull its image, " + c.Image
	if c.Name != ownContainer {
		what = fmt.Sprintf("cannot pull the image of its container %s, %s", c.Name, c.Image)
	}
	return obstacle{what: what, cause: cause, patience: patience}
}

// pullCause is why c's last pull failed. Older kubelets leave that out while they back off, so it is remembered.
func (s *startup) pullCause(p *pod, c containerStatus) string {
	key, waiting := p.Metadata.Name+"/"+c.Name, c.State.Waiting
	if waiting.Reason != "ImagePullBackOff" || strings.Contains(waiting.Message, "ErrImagePull: ") {
		s.pullCauses[key] = waiting.Message
	}
	return cmp.Or(s.pullCauses[key], waiting.Message)
}
