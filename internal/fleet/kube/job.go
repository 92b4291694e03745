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
	// podsAppearWithin is how long the Job has to make its pods before its events are read.
	podsAppearWithin = 2 * time.Second
)

// Start makes the Job, and returns a link to each pod once all are ready.
// tell is given lines of progress. Whatever it returns, Remove must follow.
func (j *Job) Start(ctx context.Context, tell func(news string)) ([]fleet.Link, error) {
	// Not to be interrupted, or Remove could run before the Job has appeared.
	steady := context.WithoutCancel(ctx)
	var made struct{ Metadata struct{ UID string } }
	if err := j.run(steady, j.manifest(), &made, "create", "--filename=-", "--output=json"); err != nil {
		return nil, err
	}
	for _, secret := range j.secrets(made.Metadata.UID) {
		// kubectl's own validation can quote the object in its errors.
		if err := j.run(steady, secret, nil, "create", "--filename=-", "--validate=false"); err != nil {
			return nil, err
		}
	}
	pods, err := j.awaitPods(ctx, tell)
	if err != nil {
		return nil, err
	}
	j.started = pods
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

// awaitPods returns the pods in the order of their shards, once all are ready.
func (j *Job) awaitPods(ctx context.Context, tell func(news string)) ([]pod, error) {
	progress := newStartup(j.Pods, j.NodeWait, tell)
	for began := time.Now(); ; time.Sleep(pollEvery) {
		pods, ofJob := j.look(ctx, time.Since(began))
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		waited := time.Since(began)
		switch err := progress.see(waited, pods, ofJob...); {
		case err != nil:
			return nil, err
		case progress.ready == j.Pods:
			return slices.SortedFunc(slices.Values(pods), func(a, b pod) int { return a.index() - b.index() }), nil
		case waited >= j.startLimit:
			return nil, j.tooSlow(ctx, progress)
		}
	}
}

// look returns the pods, and what keeps any from being made or seen.
func (j *Job) look(ctx context.Context, waited time.Duration) ([]pod, []obstacle) {
	pods, err := j.pods(ctx)
	var refusal string
	if err == nil && len(pods) < j.Pods && waited > podsAppearWithin {
		refusal, err = j.lastWarning(ctx, j.Name)
	}
	switch {
	case err != nil:
		return pods, []obstacle{{what: "the pods cannot be watched", cause: err.Error(), patience: doubtful}}
	case refusal != "":
		return pods, []obstacle{{what: "the cluster will not make the pods", cause: refusal, patience: patienceFor(refusal)}}
	}
	return pods, nil
}

// tooSlow gives the last known cause. That of a failed mount or probe is only in the pod's events.
func (j *Job) tooSlow(ctx context.Context, progress *startup) error {
	o := progress.foremost()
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
	ctx, doomed := context.Background(), []string{"delete", "--ignore-not-found", "--wait=false", "job/" + j.Name}
	for _, name := range j.secretNames() {
		doomed = append(doomed, "secret/"+name)
	}
	if err := j.run(ctx, nil, nil, doomed...); err != nil {
		return fmt.Errorf("the Job %s could not be removed, and will expire by itself: %w", j.Name, err)
	}
	for began := time.Now(); time.Since(began) < removalWait; time.Sleep(pollEvery) {
		if pods, _ := j.pods(ctx); len(pods) == 0 { // or there is no telling
			break
		}
	}
	return nil
}
