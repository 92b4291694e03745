package report

import (
	"stampede/internal/human"
	"stampede/internal/result"
)

// warnings lists each warning of a file once. One that does not apply to every run names those that it applies to.
func warnings(file *result.File) []string {
	var texts []string
	labels := map[string][]string{}
	for _, run := range file.Runs {
		for _, text := range append(stopWarnings(run, file.Shards), run.Warnings...) {
			if labels[text] == nil {
				texts = append(texts, text)
			}
			labels[text] = append(labels[text], run.Label)
		}
	}
	for i, text := range texts {
		if len(labels[text]) < len(file.Runs) {
			texts[i] = human.List(labels[text]) + ": " + text
		}
	}
	// A run has one reason for being partial, and missing shards are that reason only if there is no other.
	if gap := file.Shards.Gap(); gap != "" && file.Runs[0].StopReason != result.StopShardsIncomplete {
		texts = append(texts, "These figures are also partial because "+gap+".")
	}
	if len(file.Skipped) > 0 {
		texts = append(texts, "The comparison ended before "+human.List(file.Skipped)+" could run.")
	}
	return texts
}

// stopWarnings says why a run was stopped, if it was.
func stopWarnings(run *result.Run, shards *result.Shards) []string {
	atTheEnd := "The run failed as it ended: " + run.Stopped + "."
	switch {
	case run.StopReason == result.StopNoAnswer:
		return nil // the finding gives the reason
	case run.StopReason == result.StopShardsIncomplete && run.Aborted: // the abort is not why it is partial
		return []string{"These figures are partial: " + shards.Gap() + ".", atTheEnd}
	case run.Partial:
		return []string{"These figures are partial: " + run.Stopped + "."}
	case run.Aborted:
		return []string{atTheEnd}
	}
	return nil
}
