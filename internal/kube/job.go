package kube

import (
	"context"
	"fmt"
	"slices"
	"time"

	"stampede/internal/fleet"
	"stampede/internal/spec"
)

const (
	pollEvery   = 250 * time.Millisecond
	removalWait = 20 * time.Second
)

// Start makes the Job, and returns a link to each pod once all are running.
// ready is told how many are. Whatever it returns, Remove must follow.
func (j *Job) Start(ctx context.Context, ready func(pods int)) ([]fleet.Link, error) {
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
	pods, err := j.awaitPods(ctx, ready)
	if err != nil {
		return nil, err
	}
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

func (j *Job) awaitPods(ctx context.Context, ready func(pods int)) ([]pod, error) {
	for began, told := time.Now(), 0; ; time.Sleep(pollEvery) {
		pods, err := j.pods(ctx)
		waited, running := time.Since(began), 0
		for i := 0; i < len(pods) && err == nil; i++ {
			if err = j.obstacle(&pods[i], waited); pods[i].own().State.Running != nil {
				running++
			}
		}
		if err == nil && len(pods) < j.Pods && waited > 2*time.Second {
			err = j.refusal(ctx)
		}
		if running != told {
			told = running
			ready(running)
		}
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			return nil, err
		case running == j.Pods:
			return slices.SortedFunc(slices.Values(pods), func(a, b pod) int { return a.index() - b.index() }), nil
		case waited > fleet.Patience-time.Minute: // the first to start would soon give up
			return nil, fmt.Errorf("only %d of %d pods were running after %s", running, j.Pods, spec.FormatDuration(waited.Round(time.Minute)))
		}
	}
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
