package result

import (
	"regexp"
	"slices"
	"strings"
)

// Format 1 has sentences where format 2 has typed values. This is the only file that may recognise those sentences.
// They are frozen: they match what is in users' files, and must not follow a rewording anywhere else.

// migrateFormat1 turns a file of format 1, which has passed its checks, into one of format 2.
// It leaves Scenario.GatesSuccess to threshold.Apply, which gates every saved result again.
func migrateFormat1(f *File) {
	f.Format = 2
	for _, run := range f.Runs {
		run.StopReason = oldStopReason(run)
		run.NoAnswerReason = reasonIn(run.NoAnswer, oldNoAnswers, unrecognised)
		run.ShortfallReason = reasonIn(run.Shortfall, oldShortfalls, unrecognised)
		run.PolicyTraits = oldPolicyTraits(run.Policy)
		// Some files count the calls that an early stop cancelled against success.
		run.Analysis.Success = run.Counted(run.Calls).Success()
		if run.CutShort() {
			run.Warnings = slices.DeleteFunc(run.Warnings, oldCancelledCountWarning.MatchString)
		}
		if run.Aborted && run.StopReason == StopShardsIncomplete { // the sentence on the shards replaced that on the condition
			run.Stopped = "an --abort-if condition was met"
		}
	}
	if len(f.Scenario.Thresholds) == 0 { // some files list them only in their runs
		for _, judgement := range f.Runs[0].Thresholds {
			f.Scenario.Thresholds = append(f.Scenario.Thresholds, judgement.Threshold)
		}
	}
	if f.Shards != nil {
		f.Shards.Origins = oldOrigins(f.Scenario.Target)
	}
}

var oldCancelledCountWarning = regexp.MustCompile(`^The run ended with .+ under way\. They count against success`)

// unrecognised is the reason behind a sentence that no pattern matches. Like any unknown reason, it spoils the run.
const unrecognised = "unrecognised"

// oldSentence is a pattern for the start of a sentence, and the reason that the sentence stands for.
type oldSentence[R ~string] struct {
	pattern string
	reason  R
}

const oldShardGap = `shards? .+ of \d+ (is missing|are missing|was stopped early|were stopped early)$`

var oldStops = []oldSentence[StopReason]{
	{`calls were still under way when --drain ran out`, StopDrained},
	{`it reached --max-attempts$`, StopMaxAttempts},
	{`--abort-if `, StopAbortIf},
	{`the comparison ended early$`, StopComparisonEnded},
	{`not every shard got as far as this policy$`, StopComparisonEnded},
	{oldShardGap, StopShardsIncomplete},
}

var oldNoAnswers = []oldSentence[NoAnswerReason]{
	{`the target never answered`, TargetSilent},
	{`the first \d+ calls got nothing but 401 or 403`, TargetDenied},
	{`this machine could not open a connection`, CannotDial},
	{`.*, so the failures may not be the target's$`, SidecarStopped},
}

var oldShortfalls = []oldSentence[ShortfallReason]{
	{`stampede itself was paused`, ShortfallPaused},
	{`this machine ran out of local ports`, ShortfallPorts},
	{`stampede ran out of file descriptors`, ShortfallDescriptors},
	{`stampede could not send the load within its own limit`, ShortfallOwnLimit},
	{`stampede itself ran late`, ShortfallLag},
	{oldShardGap, ShortfallShardsIncomplete},
}

// reasonIn returns the reason that a sentence stands for, or no reason if the sentence is empty.
func reasonIn[R ~string](sentence string, known []oldSentence[R], otherwise R) R {
	if sentence == "" {
		return ""
	}
	for _, old := range known {
		// Merging puts the shard's number before a sentence.
		if regexp.MustCompile(`^(in shard \d+, )?` + old.pattern).MatchString(sentence) {
			return old.reason
		}
	}
	return otherwise
}

func oldStopReason(run *Run) StopReason {
	if reasonIn(run.Stopped, oldNoAnswers, "") != "" {
		return StopNoAnswer
	}
	// An interrupted run has the text of whichever error cancelled it.
	return reasonIn(run.Stopped, oldStops, StopInterrupted)
}

// oldPresetsThatSkipKeyedWrites do so unless the policy has the key "unsafe".
var oldPresetsThatSkipKeyedWrites = []string{"urllib3", "axios-retry", "axios-retry-exp", "got"}

// oldPolicyTraits reads a saved policy, which is name:key=value,key=value and always spells out its retries.
func oldPolicyTraits(policy string) PolicyTraits {
	name, keys, _ := strings.Cut(policy, ":")
	keys = "," + keys
	return PolicyTraits{
		UnlimitedRetries: strings.Contains(keys, ",retries=unlimited"),
		NoRetries:        name == "none",
		FixedDelay:       name == "fixed",
		SkipsKeyedWrites: slices.Contains(oldPresetsThatSkipKeyedWrites, name) && !strings.Contains(keys, ",unsafe="),
	}
}

var (
	oldTargetOfSeveral = regexp.MustCompile(`^[\d,]+ requests to (.+)`)
	oldTargetOfOne     = regexp.MustCompile(`^\S+ ((?:\w+://)?[^/? ]+)`)
	oldListSeparator   = regexp.MustCompile(`, | and `)
)

// oldOrigins finds the origins in "GET http://a/path" or in "2 requests to http://a and http://b".
func oldOrigins(target string) []string {
	target = strings.TrimSuffix(target, " over HTTP/2")
	if strings.HasSuffix(target, " to the bundled fault server") {
		return nil
	}
	if parts := oldTargetOfSeveral.FindStringSubmatch(target); parts != nil {
		listed := oldListSeparator.Split(parts[1], -1)
		return listed[:min(len(listed), 5)] // after five comes a count of the others
	}
	if parts := oldTargetOfOne.FindStringSubmatch(target); parts != nil {
		return parts[1:]
	}
	return []string{target}
}
