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

// inquiryWait bounds what is asked of the cluster while a result is still unsaved.
const inquiryWait = 5 * time.Second

// pod is the little of a Pod that stampede reads.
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
	if said := lastLine(t.Message); said != "" && !strings.HasSuffix(said, "}") { // which was meant for the leader
		text += ": " + said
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
	running := p.ending() == "" && p.container(ownContainer).State.Running != nil
	return running && !slices.ContainsFunc(p.containers(), unreadySidecar) && p.condition("Ready").Status != "False"
}

// ending says how stampede ended in the pod, or is empty if it has not. A sidecar may outlive it.
func (p *pod) ending() string {
	switch ended := p.container(ownContainer).State.Terminated; {
	case p.Status.Reason != "":
		return p.Status.Reason + ": " + p.Status.Message
	case p.Metadata.DeletionTimestamp != "":
		return "it was deleted"
	case ended != nil:
		return "it " + ended.String()
	}
	return ""
}

// whyLost says what became of a pod that stopped answering, if the cluster knows.
func (j *Job) whyLost(name, heard string) string {
	ctx, cancel := context.WithTimeout(context.Background(), inquiryWait)
	defer cancel()
	var ending string
	for range 4 { // the cluster hears a moment after the link breaks
		pods, err := j.pods(ctx)
		if err != nil {
			break
		}
		ending = "it was deleted"
		if p := findPod(pods, name); p != nil {
			ending = p.ending()
		}
		if ending != "" {
			break
		}
		time.Sleep(2 * pollEvery)
	}
	return "the pod " + name + ": " + cmp.Or(ending, heard, "it stopped answering")
}
