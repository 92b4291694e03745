package report

import (
	"fmt"
	"slices"
	"time"

	"stampede/internal/human"
	"stampede/internal/result"
)

// scenarioLine says in one line what was run: the target, the load, the seed and any shards.
func scenarioLine(file *result.File) string {
	line := fmt.Sprintf("%s; %s; seed %d", file.Scenario.Target, file.Scenario.Load, file.Seed)
	if file.Shards != nil {
		line += "; " + describeShards(file.Shards, file.Runs)
	}
	return markIfSimulated(file, line)
}

// markIfSimulated keeps a reader from taking a simulated result for a measured one.
func markIfSimulated(file *result.File, text string) string {
	if file.Scenario.Simulated {
		return "SIMULATED: " + text
	}
	return text
}

func describeShards(shards *result.Shards, runs []*result.Run) string {
	if !shards.Merged {
		return fmt.Sprintf("only shard %d of %d", shards.Parts[0].Index, shards.Count)
	}
	text := fmt.Sprintf("%d of %s", len(shards.Parts), human.Plural(shards.Count, "shard"))
	if len(shards.Parts) == 1 {
		return text
	}
	var spread time.Duration
	for _, run := range runs {
		spread = max(spread, run.StartSpread())
	}
	text += ", started within " + human.Duration(spread) + " of each other"
	if clocks := describeClocks(shards.Parts); clocks != "" {
		text += "; " + clocks
	}
	return text
}

// describeClocks says how well the shards' clocks agreed. It is empty if that was not measured.
func describeClocks(parts []result.Part) string {
	var offsetsMS []float64
	var errorMS float64
	for _, part := range parts {
		if part.ClockOffsetMS != nil && part.ClockErrorMS != nil {
			offsetsMS = append(offsetsMS, *part.ClockOffsetMS)
			errorMS = max(errorMS, *part.ClockErrorMS)
		}
	}
	if len(offsetsMS) == 0 {
		return ""
	}
	spreadMS := slices.Max(offsetsMS) - slices.Min(offsetsMS)
	return fmt.Sprintf("their clock offsets differ by up to %s, measured to ±%s", human.MS(spreadMS), human.MS(errorMS))
}
