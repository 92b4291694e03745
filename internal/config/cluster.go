package config

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"time"

	"stampede/internal/message"
	"stampede/internal/spec"
)

// Cluster says how to run a scenario on Kubernetes.
type Cluster struct {
	Pods      int
	Image     string
	Context   string // empty for the kubeconfig's current one
	Namespace string // empty for the context's
	CPU       string // what each pod requests
	Memory    string // what each pod requests
	// NodeWait is how long a pod may wait for a node that has room for it.
	NodeWait time.Duration
}

const (
	maxPods         = 200
	defaultNodeWait = 5 * time.Second
	maxNodeWait     = 8 * time.Minute
)

var clusterOptions = []string{"kubernetes", "image", "context", "namespace", "pod-cpu", "pod-memory", "node-wait"}

func (c *Config) readCluster(r *reader) {
	if !r.has("kubernetes") {
		for _, name := range clusterOptions {
			r.refuseIfGiven(name, "this is for --kubernetes; add --kubernetes N, or leave this out")
		}
		return
	}
	c.Cluster = &Cluster{
		Pods:      get(r, "kubernetes", 1, spec.Int(1, maxPods)),
		Image:     get(r, "image", "", matching(`^\w[\w.:/@-]*$`, "an image, such as registry.example.com/stampede:1")),
		Context:   get(r, "context", "", matching(`.`, "the name of a context")),
		Namespace: get(r, "namespace", "", matching(`^[a-z0-9-]+$`, "the name of a namespace")),
		CPU:       get(r, "pod-cpu", "250m", matching(`^\d+(\.\d+)?m?$`, "an amount of CPU, such as 500m or 2")),
		Memory:    get(r, "pod-memory", "128Mi", matching(`^\d+(\.\d+)?[MG]i?$`, "an amount of memory, such as 256Mi or 1Gi")),
		NodeWait:  get(r, "node-wait", defaultNodeWait, spec.Duration),
	}
	if c.Cluster.NodeWait > maxNodeWait {
		r.refuse("node-wait", "the pods that have started would give up waiting for the rest; use %s or less",
			spec.FormatDuration(maxNodeWait))
	}
	if !r.has("image") {
		r.refuse("kubernetes", "the pods need an image; "+
			"add --image, with one of this version of stampede that the cluster can pull")
	}
	r.refuseIfGiven("shard", "--kubernetes gives each pod its shard; leave this out")
	r.refuseIfGiven("start-at", "--kubernetes starts the load as soon as all the pods are ready; leave this out")
	r.refuseIfGiven("log", "pods send back their figures, not each attempt; "+
		"for a log, run with --shard in place of --kubernetes")
	r.refuseIfGiven("unix-socket", "pods cannot reach a socket on this machine")

	connectsToURL := !c.Bundled && len(c.Transport.ConnectTo) == 0
	if connectsToURL && slices.ContainsFunc(c.Requests.Origins, isLoopback) {
		c.caution("in a pod, localhost is the pod itself; give an address that pods can reach")
	}
}

func isLoopback(origin message.Origin) bool {
	return origin.Host == "localhost" || net.ParseIP(origin.Host).IsLoopback()
}

// matching returns a parser that accepts only text that matches pattern. Its error says that the text is not what.
func matching(pattern, what string) func(string) (string, error) {
	return func(text string) (string, error) {
		if !regexp.MustCompile(pattern).MatchString(text) {
			return "", fmt.Errorf("%q is not %s", text, what)
		}
		return text, nil
	}
}
