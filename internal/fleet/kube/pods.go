package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// diagnosisTimeout limits questions to the cluster about a failure, because the result is not yet saved.
const diagnosisTimeout = 5 * time.Second

// pod is the part of a Pod that stampede reads.
type pod struct {
	Metadata struct {
		Name              string
		Annotations       map[string]string
		DeletionTimestamp string
	}
	Status struct {
		Phase, Reason, Message string
		NominatedNodeName      string
		Conditions             []condition
		InitContainerStatuses  []containerStatus // native sidecars are among these
		ContainerStatuses      []containerStatus
	}
}

type condition struct{ Type, Status, Reason, Message string }

type containerStatus struct {
	Name, Image      string
	Ready            bool
	RestartCount     int
	State, LastState containerState
}

type containerState struct {
	Running    *struct{}
	Waiting    *struct{ Reason, Message string }
	Terminated *termination
}

type termination struct {
	Reason, Message string
	ExitCode        int
	FinishedAt      time.Time
}

func (t *termination) String() string {
	text := fmt.Sprintf("exited with code %d (%s)", t.ExitCode, t.Reason)
	line := lastLine(t.Message)
	forLeader := strings.HasSuffix(line, "}") // the log also holds the JSON messages
	if line != "" && !forLeader {
		text += ": " + line
	}
	return text
}

func (j *Job) pods(ctx context.Context) ([]pod, error) {
	var list struct{ Items []pod }
	err := j.run(ctx, nil, &list, "get", "pods", "--selector="+runLabel+"="+j.Name, "--output=json")
	return list.Items, err
}

// lastWarning is the message of the latest warning about a Job or a pod, or is empty.
func (j *Job) lastWarning(ctx context.Context, name string) (string, error) {
	var events struct{ Items []struct{ Message string } }
	selector := "--field-selector=type=Warning,involvedObject.name=" + name
	err := j.run(ctx, nil, &events, "get", "events", selector, "--sort-by=.lastTimestamp", "--output=json")
	if len(events.Items) == 0 {
		return "", err
	}
	return events.Items[len(events.Items)-1].Message, nil
}

func findPod(pods []pod, name string) *pod {
	if at := slices.IndexFunc(pods, func(p pod) bool { return p.Metadata.Name == name }); at >= 0 {
		return &pods[at]
	}
	return nil
}

func (p *pod) index() int {
	index, _ := strconv.Atoi(p.Metadata.Annotations["batch.kubernetes.io/job-completion-index"])
	return index
}

func (p *pod) condition(kind string) condition {
	for _, c := range p.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return condition{}
}

func (p *pod) containers() []containerStatus {
	return slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)
}

func (p *pod) isInit(c containerStatus) bool {
	return slices.ContainsFunc(p.Status.InitContainerStatuses, func(other containerStatus) bool { return other.Name == c.Name })
}

// container finds one by name, since a mesh may put its own anywhere among them.
func (p *pod) container(name string) containerStatus {
	for _, c := range p.containers() {
		if c.Name == name {
			return c
		}
	}
	return containerStatus{}
}

// ready reports whether stampede is running, and every sidecar is ready for its traffic.
func (p *pod) ready() bool {
	unreadySidecar := func(c containerStatus) bool { return c.Name != ownContainer && !c.Ready }
	running := !p.hasEnded() && p.container(ownContainer).State.Running != nil
	return running && !slices.ContainsFunc(p.containers(), unreadySidecar) && p.condition("Ready").Status != "False"
}

// hasEnded reports whether stampede has stopped in the pod, or is being stopped. A sidecar may outlive it.
func (p *pod) hasEnded() bool {
	return p.Status.Reason != "" || p.Metadata.DeletionTimestamp != "" || p.container(ownContainer).State.Terminated != nil
}

const wasDeleted = "it was deleted"

// lossReason says what became of a pod whose link broke. If the cluster does not know,
// it falls back on attachError, the last thing that kubectl attach said.
func (j *Job) lossReason(name, attachError string) string {
	return "the pod " + name + ": " + cmp.Or(j.awaitEndReason(name), attachError, "it stopped responding")
}

// awaitEndReason asks a few times, because the cluster learns that a pod has ended a moment after its link breaks.
func (j *Job) awaitEndReason(name string) string {
	ctx, cancel := context.WithTimeout(context.Background(), diagnosisTimeout)
	defer cancel()
	for range 4 {
		pods, err := j.pods(ctx)
		if err != nil {
			break
		}
		p := findPod(pods, name)
		if p == nil {
			return wasDeleted
		}
		if p.hasEnded() {
			return p.endReason()
		}
		time.Sleep(2 * pollEvery)
	}
	return ""
}

// endReason says how stampede ended in a pod for which hasEnded is true.
func (p *pod) endReason() string {
	switch {
	case p.Status.Reason != "":
		return p.Status.Reason + ": " + p.Status.Message
	case p.Metadata.DeletionTimestamp != "":
		return wasDeleted
	}
	return "it " + p.container(ownContainer).State.Terminated.String()
}
