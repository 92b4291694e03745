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

// pod is the little of a Pod that stampede reads.
type pod struct {
	Metadata struct {
		Name              string
		Annotations       map[string]string
		DeletionTimestamp string
	}
	Status struct {
		Phase, Reason, Message string
		Conditions             []struct{ Type, Status, Reason, Message string }
		ContainerStatuses      []containerStatus
	}
}

type containerStatus struct {
	Name  string
	State struct {
		Running             *struct{}
		Waiting, Terminated *struct {
			Reason, Message string
			ExitCode        int
		}
	}
}

func (j *Job) pods(ctx context.Context) ([]pod, error) {
	var list struct{ Items []pod }
	err := j.run(ctx, nil, &list, "get", "pods", "--selector="+runLabel+"="+j.Name, "--output=json")
	return list.Items, err
}

func (p *pod) index() int {
	index, _ := strconv.Atoi(p.Metadata.Annotations["batch.kubernetes.io/job-completion-index"])
	return index
}

// own leaves out any sidecars.
func (p *pod) own() containerStatus {
	if at := slices.IndexFunc(p.Status.ContainerStatuses, func(c containerStatus) bool { return c.Name == container }); at >= 0 {
		return p.Status.ContainerStatuses[at]
	}
	return containerStatus{}
}

// ending says how the pod ended, or is empty if it has not.
func (p *pod) ending() string {
	switch ended := p.own().State.Terminated; {
	case p.Status.Reason != "":
		return p.Status.Reason + ": " + p.Status.Message
	case p.Metadata.DeletionTimestamp != "":
		return "it was deleted"
	case ended != nil:
		text := fmt.Sprintf("it exited with code %d (%s)", ended.ExitCode, ended.Reason)
		if said := lastLine(ended.Message); said != "" && !strings.HasSuffix(said, "}") { // which was meant for the leader
			text += ": " + said
		}
		return text
	}
	return ""
}

// hopeless are the reasons for waiting that waiting will not cure.
var hopeless = map[string]string{
	"ErrImagePull": "cannot pull its image", "ImagePullBackOff": "cannot pull its image", "ErrImageNeverPull": "cannot pull its image",
	"InvalidImageName": "cannot pull its image", "CreateContainerConfigError": "cannot start", "CreateContainerError": "cannot start",
}

// obstacle says why a pod that was made so long ago will not start, or is nil.
func (j *Job) obstacle(p *pod, waited time.Duration) error {
	if ending := p.ending(); ending != "" {
		return fmt.Errorf("the pod %s ended before the test began: %s; the image's entry point must be this version of stampede", p.Metadata.Name, ending)
	}
	if waiting := p.own().State.Waiting; waiting != nil && hopeless[waiting.Reason] != "" {
		return fmt.Errorf("the pod %s %s, %s (%s): %s", p.Metadata.Name, hopeless[waiting.Reason], j.Image, waiting.Reason, waiting.Message)
	}
	for _, c := range p.Status.Conditions {
		if c.Type == "PodScheduled" && c.Status == "False" && waited > j.NodeWait {
			return fmt.Errorf("the pod %s cannot be scheduled (%s): %s\nUse fewer pods or a lower --pod-cpu or --pod-memory; if the cluster adds nodes, raise --node-wait", p.Metadata.Name, c.Reason, c.Message)
		}
	}
	return nil
}

// refusal says why the Job cannot make its pods, as under a quota, or is nil.
func (j *Job) refusal(ctx context.Context) error {
	var events struct{ Items []struct{ Message string } }
	err := j.run(ctx, nil, &events, "get", "events", "--field-selector=reason=FailedCreate,involvedObject.name="+j.Name, "--output=json")
	if len(events.Items) > 0 {
		return fmt.Errorf("the cluster will not make the pods: %s", events.Items[0].Message)
	}
	return err
}

// whyLost says what became of a pod that stopped answering, if the cluster knows.
func (j *Job) whyLost(name, heard string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second) // the result is not saved yet
	defer cancel()
	var ending string
	for range 4 { // the cluster hears a moment after the link breaks
		pods, err := j.pods(ctx)
		if err != nil {
			break
		}
		ending = "it was deleted"
		if at := slices.IndexFunc(pods, func(p pod) bool { return p.Metadata.Name == name }); at >= 0 {
			ending = pods[at].ending()
		}
		if ending != "" {
			break
		}
		time.Sleep(2 * pollEvery)
	}
	return "the pod " + name + ": " + cmp.Or(ending, heard, "it stopped answering")
}
