package config

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"time"

	"stampede/internal/human"
	"stampede/internal/message"
	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/spec"
)

// Cluster is how to run a scenario on Kubernetes.
type Cluster struct {
	Pods               int
	Image              string
	Context, Namespace string // empty for the kubeconfig's
	CPU, Memory        string // that each pod asks for
	// NodeWait is how long a pod may go without a node that fits it.
	NodeWait time.Duration
}

const (
	maxPods         = 200
	longestNodeWait = 8 * time.Minute
	// farthestStart catches a wrong date, which would otherwise look like a hang.
	farthestStart = 24 * time.Hour
)

var clusterOptions = []string{"kubernetes", "image", "context", "namespace", "pod-cpu", "pod-memory", "node-wait"}

// Shards is how many parts the load is split into, or zero if it is not.
func (s *Config) Shards() int {
	if s.Cluster != nil {
		return s.Cluster.Pods
	}
	return s.Load.Shard.Count
}

func (s *Config) readShards(r *reader) {
	s.Load.Shard, s.StartAt = get(r, "shard", schedule.Shard{}, schedule.ParseShard), get(r, "start-at", time.Time{}, parseStart)
	option := "shard"
	if s.readCluster(r); s.Cluster != nil {
		option = "kubernetes"
	} else if r.has("shard") && !r.has("seed") { // each shard must come to the same one
		s.Seed = uint64(max(0, s.StartAt.Unix())) % seeds
	}
	if _, known := s.Load.Length(); !known && r.has("start-at") && r.has("shard") && len(s.Policies) > 1 {
		r.refuse("start-at", "the shards cannot tell when to start each policy, since the load has no set length; add --duration")
	}
	if r.has("shard") && !s.DryRun && !s.SavesJSON() {
		s.Cautions = append(s.Cautions, "without -o FILE.json, this shard cannot be merged or held to thresholds")
	}
	if s.Shards() > 0 {
		r.fail(r.last(option), s.checkSplit(s.Shards()))
	}
}

func (s *Config) readCluster(r *reader) {
	if !r.has("kubernetes") {
		for _, name := range clusterOptions {
			r.refuseIfGiven(name, "this is for --kubernetes N")
		}
		return
	}
	s.Cluster = &Cluster{
		Pods:    get(r, "kubernetes", 1, spec.Int(1, maxPods)),
		Image:   get(r, "image", "", matching(`^\w[\w.:/@-]*$`, "an image, such as registry.example.com/stampede:1")),
		Context: get(r, "context", "", matching(`.`, "the name of a context")), Namespace: get(r, "namespace", "", matching(`^[a-z0-9-]+$`, "the name of a namespace")),
		CPU:      get(r, "pod-cpu", "250m", matching(`^\d+(\.\d+)?m?$`, "an amount of CPU, such as 500m or 2")),
		Memory:   get(r, "pod-memory", "128Mi", matching(`^\d+(\.\d+)?[MG]i?$`, "an amount of memory, such as 256Mi or 1Gi")),
		NodeWait: get(r, "node-wait", 5*time.Second, spec.Duration),
	}
	if s.Cluster.NodeWait > longestNodeWait {
		r.refuse("node-wait", "pods that have started wait only so long for the others; use %s or less", spec.FormatDuration(longestNodeWait))
	}
	if !r.has("image") {
		r.refuse("kubernetes", "add --image, with an image of this stampede that the cluster can pull")
	}
	r.refuseIfGiven("shard", "--kubernetes gives each pod its shard; leave this out")
	r.refuseIfGiven("start-at", "--kubernetes starts the pods as soon as all are ready; leave this out")
	r.refuseIfGiven("log", "pods send back their figures, not each attempt; for a log, run with --shard")
	r.refuseIfGiven("unix-socket", "pods cannot reach a socket on this machine")
	if !s.Bundled && len(s.Transport.ConnectTo) == 0 && slices.ContainsFunc(s.Requests.Origins, isLoopback) {
		s.Cautions = append(s.Cautions, "in a pod, localhost is the pod itself; give an address that pods can reach")
	}
}

func isLoopback(o message.Origin) bool {
	return o.Host == "localhost" || net.ParseIP(o.Host).IsLoopback()
}

// checkSplit refuses what would behave differently in so many parts.
func (s *Config) checkSplit(shards int) error {
	if s.Once {
		return errors.New("--once sends a single call, which cannot be split")
	}
	if shards == 1 {
		return nil
	}
	for _, f := range s.Faults {
		if f.Shared() {
			return fmt.Errorf("the fault %s has state that all requests share, so it cannot be split; run one stampede serve --fault %s, and give its URL as the target", f.Name, f)
		}
	}
	if at := slices.IndexFunc(s.Policies, func(p retry.Policy) bool { return p.SharesState() }); at >= 0 {
		if s.Load.Shard.Clients = s.Clients; s.Clients < shards {
			return fmt.Errorf("under %s each client has a budget or breaker of its own, and %s cannot be split over %d shards; use --clients %[3]d or more, or fewer shards",
				s.Policies[at].Label, human.Plural(s.Clients, "client"), shards)
		}
	}
	for _, limit := range []struct {
		flag  string
		total int64
	}{{"-c", int64(max(s.InFlight, s.Load.Loops))}, {"--connections", int64(s.Transport.Connections)}, {"--max-attempts", s.MaxAttempts / int64(len(s.Policies))}} {
		if limit.total > 0 && limit.total < int64(shards) {
			return fmt.Errorf("%s is shared out among the shards, and leaves some of the %d with none; raise it, or use fewer shards", limit.flag, shards)
		}
	}
	return nil
}

func parseStart(text string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339Nano, text)
	switch wait := time.Until(at); {
	case err != nil:
		return at, fmt.Errorf("%q is not an RFC 3339 time with a zone; write it as %s", text, time.Now().Add(time.Minute).UTC().Format(time.RFC3339))
	case wait < 0:
		return at, fmt.Errorf("that time passed %s ago by this machine's clock; choose a later one", human.Duration(-wait))
	case wait > farthestStart:
		return at, fmt.Errorf("that is %s from now, and the limit is %s", human.Duration(wait), spec.FormatDuration(farthestStart))
	}
	return at.UTC(), nil
}

func matching(pattern, what string) func(string) (string, error) {
	return func(text string) (string, error) {
		if !regexp.MustCompile(pattern).MatchString(text) {
			return "", fmt.Errorf("%q is not %s", text, what)
		}
		return text, nil
	}
}
