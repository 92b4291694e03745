package kube

import (
	"context"
	"fmt"
	"slices"

	"stampede/internal/human"
)

// meshAnnotations ask a mesh that injects a proxy to make it a native sidecar,
// which the kubelet stops when stampede exits. Any other kind would keep the
// Job going. They neither ask for a proxy nor refuse one.
var meshAnnotations = object{
	"sidecar.istio.io/nativeSidecar":                      "true",
	"config.alpha.linkerd.io/proxy-enable-native-sidecar": "true",
	"config.beta.linkerd.io/proxy-enable-native-sidecar":  "true",
}

// sidecars are the containers that are running beside stampede.
func (p *pod) sidecars() []containerStatus {
	return slices.DeleteFunc(p.containers(), func(c containerStatus) bool {
		return c.Name == ownContainer || c.State.Running == nil
	})
}

// StoppedSidecar describes a sidecar that stopped during the test. It returns an
// empty string if the cluster reports none.
func (j *Job) StoppedSidecar() string {
	if !slices.ContainsFunc(j.started, func(p pod) bool { return len(p.sidecars()) > 0 }) {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), diagnosisTimeout)
	defer cancel()
	pods, _ := j.pods(ctx)
	for _, before := range j.started {
		after := findPod(pods, before.Metadata.Name)
		if after == nil || after.Metadata.DeletionTimestamp != "" { // the whole pod was lost, which is reported elsewhere
			continue
		}
		for _, sidecar := range before.sidecars() {
			if stop := after.earlyStop(sidecar); stop != nil {
				return human.Plain(fmt.Sprintf("the sidecar %s of the pod %s %s", sidecar.Name, before.Metadata.Name, stop))
			}
		}
	}
	return ""
}

// earlyStop is how a sidecar that was running stopped before stampede did, or is nil.
func (p *pod) earlyStop(before containerStatus) *termination {
	sidecar := p.container(before.Name)
	if sidecar.RestartCount > before.RestartCount || sidecar.State.Waiting != nil {
		return sidecar.LastState.Terminated
	}
	stop := sidecar.State.Terminated
	ownStop := p.container(ownContainer).State.Terminated
	switch {
	case stop == nil, ownStop == nil, stop.FinishedAt.Before(ownStop.FinishedAt):
		return stop
	case !p.isInit(sidecar) && stop.ExitCode != 0: // the kubelet stops only native sidecars after stampede
		return stop
	}
	return nil
}
