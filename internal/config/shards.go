package config

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"stampede/internal/human"
	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/spec"
)

// maxStartDelay catches a wrong date in --start-at, which would otherwise look like a hang.
const maxStartDelay = 24 * time.Hour

// readShards reads how the load is split among processes, which the user starts or Kubernetes does.
func (c *Config) readShards(r *reader) {
	c.Load.Shard = get(r, "shard", schedule.Shard{}, schedule.ParseShard)
	c.StartAt = get(r, "start-at", time.Time{}, parseStart)
	c.readCluster(r)
	switch {
	case c.Cluster != nil:
		r.fail(r.last("kubernetes"), c.splitInto(c.Cluster.Pods))
	case c.Load.Shard.Count > 0:
		c.prepareShard(r)
		r.fail(r.last("shard"), c.splitInto(c.Load.Shard.Count))
	}
}

// prepareShard makes sure that shards that were started separately act as one test.
func (c *Config) prepareShard(r *reader) {
	if !r.has("seed") { // every shard must arrive at the same one
		c.Seed = uint64(max(0, c.StartAt.Unix())) % seedLimit
	}
	_, hasLength := c.Load.Length()
	if !hasLength && r.has("start-at") && len(c.Policies) > 1 {
		r.refuse("start-at", "the shards cannot tell when to start each policy, since the load has no set length; "+
			"add --duration")
	}
	if !c.DryRun && !c.SavesJSON() {
		c.caution("this shard's result is not saved, so it cannot be merged or checked against thresholds; add -o FILE.json")
	}
}

// splitInto prepares the scenario to run as so many shards. It refuses whatever would behave differently in parts.
func (c *Config) splitInto(shards int) error {
	if c.Once {
		return errors.New("--once sends a single call, which cannot be split")
	}
	if shards == 1 {
		return nil
	}
	for _, f := range c.Faults {
		if f.NeedsOneServer() {
			return fmt.Errorf("the fault %s has state that all requests share, so it cannot be split; "+
				"run one stampede serve --fault %s, and give its URL as the target", f.Name, f)
		}
	}
	if at := slices.IndexFunc(c.Policies, func(p retry.Policy) bool { return p.SharesState() }); at >= 0 {
		if c.Clients < shards {
			return fmt.Errorf("under %s each client has its own budget or breaker, so it must stay in one shard, "+
				"and %s cannot fill %d shards; use --clients %[3]d or more, or fewer shards",
				c.Policies[at].Label, human.Plural(c.Clients, "client"), shards)
		}
		c.Load.Shard.Clients = c.Clients
	}
	return c.checkSharedLimits(shards)
}

// checkSharedLimits refuses a limit that is too small to give each shard a part of it.
func (c *Config) checkSharedLimits(shards int) error {
	limits := []struct {
		flag  string
		total int64
	}{
		{"-c", int64(max(c.MaxInFlight, c.Load.Loops))},
		{"--connections", int64(c.Transport.Connections)},
		{"--max-attempts", c.MaxAttempts / int64(len(c.Policies))},
	}
	for _, limit := range limits {
		if limit.total > 0 && limit.total < int64(shards) {
			return fmt.Errorf("%s is shared out among %d shards, and some of them would get none; raise it, or use fewer shards",
				limit.flag, shards)
		}
	}
	return nil
}

func parseStart(text string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		example := time.Now().Add(time.Minute).UTC().Format(time.RFC3339)
		return at, fmt.Errorf("%q is not an RFC 3339 time with a zone; write it as %s", text, example)
	}
	switch wait := time.Until(at); {
	case wait < 0:
		return at, fmt.Errorf("that time passed %s ago by this machine's clock; choose a later one", human.Duration(-wait))
	case wait > maxStartDelay:
		return at, fmt.Errorf("that is %s from now, and the limit is %s",
			human.Duration(wait), spec.FormatDuration(maxStartDelay))
	}
	return at.UTC(), nil
}
