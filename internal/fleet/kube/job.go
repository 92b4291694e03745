package kube

import (
	"context"
	"fmt"
	"slices"
	"time"

	"stampede/internal/fleet"
	"stampede/internal/human"
	"stampede/internal/spec"
)

const (
	pollEvery   = 250 * time.Millisecond
	removalWait = 20 * time.Second
	// podsAppearWithin is how long the Job has to create its pods before its events are read.
	podsAppearWithin = 2 * time.Second
)

// Start creates the Job, and returns a link to each pod once all are ready. notify is
// given lines of progress. The caller must call Remove afterwards, even if Start fails.
func (j *Job) Start(ctx context.Context, notify func(line string)) ([]fleet.Link, error) {
	// Creating must not be interrupted, or Remove could run before the Job has appeared.
	if err := j.create(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	pods, err := j.awaitPods(ctx, notify)
	if err != nil {
		return nil, err
	}
	j.started = pods
	return j.attachAll(pods)
}

func (j *Job) create(ctx context.Context) error {
	var created struct{ Metadata struct{ UID string } }
	if err := j.run(ctx, j.manifest(), &created, "create", "--filename=-", "--output=json"); err != nil {
		return err
	}
	for _, secret := range j.secrets(created.Metadata.UID) {
		// kubectl's own validation can quote the object in its errors.
		if err := j.run(ctx, secret, nil, "create", "--filename=-", "--validate=false"); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) attachAll(pods []pod) ([]fleet.Link, error) {
	var links []fleet.Link
	for _, p := range pods {
		link, err := j.attach(p.Metadata.Name)
		if err != nil {
			for _, link := range links {
				_ = link.Close()
			}
			return nil, err
		}
		links = append(links, link)
	}
	return links, nil
}

// poll returns the pods, and any obstacle that keeps them from being created or listed.
func (j *Job) poll(ctx context.Context, waited time.Duration) ([]pod, []obstacle) {
	pods, err := j.pods(ctx)
	var refusal string
	if err == nil && len(pods) < j.Pods && waited > podsAppearWithin {
		refusal, err = j.lastWarning(ctx, j.Name)
	}
	switch {
	case err != nil:
		return pods, []obstacle{{what: "the pods cannot be listed", cause: err.Error(), timeout: briefWait}}
	case refusal != "":
		return pods, []obstacle{{what: "the cluster will not make the pods", cause: refusal, timeout: timeoutFor(refusal)}}
	}
	return pods, nil
}

// awaitPods returns the pods in the order of their shards, once all are ready.
func (j *Job) awaitPods(ctx context.Context, notify func(line string)) ([]pod, error) {
	progress := newStartup(j.Pods, j.NodeWait, notify)
	for began := time.Now(); ; time.Sleep(pollEvery) {
		pods, ofJob := j.poll(ctx, time.Since(began))
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		waited := time.Since(began)
		err := progress.update(waited, pods, ofJob...)
		switch {
		case err != nil:
			return nil, err
		case progress.ready == j.Pods:
			return slices.SortedFunc(slices.Values(pods), func(a, b pod) int { return a.index() - b.index() }), nil
		case waited >= j.startLimit:
			return nil, j.timeoutError(ctx, progress)
		}
	}
}

// timeoutError gives the last known cause. It reads the pod's events, because only those explain a failed mount or probe.
func (j *Job) timeoutError(ctx context.Context, progress *startup) error {
	o := progress.mainObstacle()
	if o.pod != "" {
		if warning, _ := j.lastWarning(ctx, o.pod); warning != "" {
			o.advice = "Its last warning was: " + human.Plain(warning)
		}
	}
	limit := spec.FormatDuration(j.startLimit)
	return fmt.Errorf("only %d of %d pods were ready after %s; %w", progress.ready, j.Pods, limit, o.failure())
}

// Remove deletes the Job and its Secrets, and waits for the pods to go.
func (j *Job) Remove() error {
	ctx := context.Background()
	args := []string{"delete", "--ignore-not-found", "--wait=false", "job/" + j.Name}
	for _, name := range j.secretNames() {
		args = append(args, "secret/"+name)
	}
	if err := j.run(ctx, nil, nil, args...); err != nil {
		return fmt.Errorf("the Job %s could not be removed, and will expire by itself: %w", j.Name, err)
	}
	for began := time.Now(); time.Since(began) < removalWait; time.Sleep(pollEvery) {
		if pods, _ := j.pods(ctx); len(pods) == 0 { // or they cannot be listed, so waiting is of no use
			break
		}
	}
	return nil
}
