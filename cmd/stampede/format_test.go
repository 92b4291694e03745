package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

// oldResult is the path of a file of format 1. The README beside it says how it was made.
func oldResult(name string) string { return filepath.Join("testdata", "format1", name+".json") }

// runEnding is the typed account of how a run ended.
type runEnding struct {
	stop      result.StopReason
	noAnswer  result.NoAnswerReason
	shortfall result.ShortfallReason
}

func endingOf(run *result.Run) runEnding {
	return runEnding{run.StopReason, run.NoAnswerReason, run.ShortfallReason}
}

var lacksAShard = runEnding{stop: result.StopShardsIncomplete, shortfall: result.ShortfallShardsIncomplete}

// oldResults has the exit code of `report` on each file. It is that of the stampede that wrote it, except where noted.
var oldResults = map[string]struct {
	code   int
	ending runEnding
}{
	"whole":                 {0, runEnding{}},
	"policies":              {0, runEnding{}},
	"drained":               {exitGateFailed, runEnding{stop: result.StopDrained}},
	"late-drained-abort-if": {exitGateFailed, runEnding{stop: result.StopDrained}},
	"abort-if":              {exitGateFailed, runEnding{stop: result.StopAbortIf}},
	"interrupted":           {exitNoAnswer, runEnding{stop: result.StopInterrupted}},
	"never-answered":        {exitNoAnswer, runEnding{stop: result.StopNoAnswer, noAnswer: result.TargetSilent}},
	"denied":                {exitNoAnswer, runEnding{stop: result.StopNoAnswer, noAnswer: result.TargetDenied}},
	"paused":                {exitNoAnswer, runEnding{shortfall: result.ShortfallPaused}},
	"shard-0":               {exitNoAnswer, lacksAShard},
	"shard-1-missing":       {exitNoAnswer, lacksAShard},
	"shard-never-answered": {exitNoAnswer, runEnding{
		stop:      result.StopNoAnswer,
		noAnswer:  result.TargetSilent,
		shortfall: result.ShortfallShardsIncomplete,
	}},
	// Its writer exits 1, because it counts the calls that it cancelled against success. See CHANGELOG.md.
	"max-attempts": {exitNoAnswer, runEnding{stop: result.StopMaxAttempts}},
	// Its writer exits 0, because it does not gate a saved result again. See CHANGELOG.md.
	"comparison-ended": {exitNoAnswer, runEnding{stop: result.StopComparisonEnded}},
}

func TestFormat1IsMigratedReportedAndGated(t *testing.T) {
	t.Parallel()
	for name, want := range oldResults {
		t.Run(name, func(t *testing.T) {
			texts := saveAll(t, want.code, "report", oldResult(name))
			migrated := testkit.File(t, "r.json", texts[".json"])
			file := readResult(t, migrated)
			testkit.Equal(t, "format", file.Format, result.Format)
			testkit.Equal(t, "ending", endingOf(file.Runs[0]), want.ending)
			testkit.Contains(t, texts["terminal"], file.Finding, "success>=99%")
			testkit.Equal(t, "the reports of the migrated file", saveAll(t, want.code, "report", migrated), texts)
		})
	}
}

func TestFormat1TakesNewThresholds(t *testing.T) {
	for name, code := range map[string]int{"whole": 0, "drained": 0, "interrupted": exitNoAnswer, "paused": exitNoAnswer} {
		stampede(t, code, "report", oldResult(name), "--threshold", "success>=50%")
	}
	stampede(t, exitGateFailed, "report", oldResult("whole"), "--threshold", "p50<10ms")
}

func TestFormat1HasThePolicyTraitsOfANewRun(t *testing.T) {
	old, _ := measured(t, 0, "report", oldResult("policies"))
	fresh, _ := measured(t, 0, old.Scenario.Command[1:]...)
	testkit.Equal(t, "policies", len(old.Runs), 3)
	for i, run := range old.Runs {
		testkit.Equal(t, run.Policy, run.PolicyTraits, fresh.Runs[i].PolicyTraits)
	}
}

// oldMerges are the ways of putting the three old shards together.
var oldMerges = [][]string{{"shard-0", "shard-1", "shard-2"}, {"shard-1-missing", "shard-1"}, {"shard-1", "shard-1-missing"}}

func checkMergesWhole(t *testing.T, paths ...string) {
	t.Helper()
	file, _ := measured(t, 0, append([]string{"report"}, paths...)...)
	run := file.Runs[0]
	testkit.Equal(t, "calls that succeeded", run.Calls.Succeeded, 6)
	testkit.Equal(t, "ending", endingOf(run), runEnding{})
	testkit.Equal(t, "partial", run.Partial, false)
	testkit.Equal(t, "standing", run.Thresholds[0].Standing, result.Passed)
}

func TestFormat1ShardsMerge(t *testing.T) {
	for _, names := range oldMerges {
		var paths []string
		for _, name := range names {
			paths = append(paths, oldResult(name))
		}
		checkMergesWhole(t, paths...)
	}
	elsewhere := strings.ReplaceAll(testkit.Read(t, oldResult("shard-1")), "127.0.0.1:32403", "127.0.0.1:1")
	_, stderr := stampede(t, exitUsage, "report", oldResult("shard-0"), testkit.File(t, "r.json", elsewhere))
	testkit.Contains(t, stderr, "its target is")
}

func TestFormat1ShardsMergeWithNewOnesOnlyIfTheirFingerprintsAreExact(t *testing.T) {
	args := []string{"run", "--seed", "1", "--herd", "6", "--fault", "delay:time=1ms"}
	two, _ := runShards(t, 2, args...)
	checkMergesWhole(t, oldResult("late-shard-0"), two[1])

	three, _ := runShards(t, 3, args...)
	_, stderr := stampede(t, exitUsage, "report", oldResult("shard-0"), three[1])
	testkit.Contains(t, stderr, "different version of stampede")
}

// rerun repeats the command of an old result, with more flags, and returns the path of the new result.
func rerun(t *testing.T, wantCode int, name string, more ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r.json")
	command := readResult(t, oldResult(name)).Scenario.Command[1:]
	stampede(t, wantCode, append(append(command, more...), "-o", path)...)
	return path
}

func TestFormat1IsABaselineForANewRun(t *testing.T) {
	summary, _ := stampede(t, 0, "diff", oldResult("whole"), rerun(t, 0, "whole"), "--margin", "50pt")
	testkit.Contains(t, summary, "pass:", "saved by an earlier stampede")
	slower := rerun(t, 0, "whole", "--fault", "delay:time=80ms")
	summary, _ = stampede(t, exitGateFailed, "diff", oldResult("whole"), slower)
	testkit.Contains(t, summary, "regressed:", "differ in their faults")
	summary, _ = stampede(t, exitNoAnswer, "diff", oldResult("max-attempts"), rerun(t, exitNoAnswer, "max-attempts"))
	testkit.Contains(t, summary, "leaves out 1 of the baseline's 1 run")
}

// sentenceKeys are the members of a result that hold prose.
var sentenceKeys = map[string]bool{
	"finding": true, "description": true, "target": true, "load": true, "stopped": true, "no_answer": true,
	"shortfall": true, "remarks": true, "warnings": true, "examples": true, "figure": true, "reason": true,
}

// reword gives each sentence under node a wording of its own. Fingerprints have keys of the same names, and are kept.
func reword(node any, isSentence bool, wording func() string) any {
	switch node := node.(type) {
	case map[string]any:
		for key, value := range node {
			if key != "fingerprints" {
				node[key] = reword(value, isSentence || sentenceKeys[key], wording)
			}
		}
	case []any:
		for i, value := range node {
			node[i] = reword(value, isSentence, wording)
		}
	case string:
		if isSentence {
			return wording()
		}
	}
	return node
}

// rewordedPair saves an old result in the current format twice: as it is, and with every sentence changed.
func rewordedPair(t *testing.T, name string) (plain, reworded string) {
	t.Helper()
	file, err := openResult(oldResult(name))
	testkit.NoError(t, err)
	data, err := json.Marshal(file)
	testkit.NoError(t, err)
	plain = testkit.File(t, "plain.json", string(data))

	var document any
	testkit.NoError(t, json.Unmarshal(data, &document))
	var count int
	data, err = json.Marshal(reword(document, false, func() string {
		count++
		return fmt.Sprintf("sentence %d of %s", count, name)
	}))
	testkit.NoError(t, err)
	return plain, testkit.File(t, "reworded.json", string(data))
}

// decisions runs a command, and returns its exit code and every standing and JUnit count that it saved.
func decisions(t *testing.T, extension string, args ...string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out"+extension)
	var out output
	code := execute(t.Context(), append(args, "-o", path), &out, &out)
	if code == exitUsage {
		t.Fatalf("stampede %q was refused:\n%s", args, &out)
	}
	return append(savedDecision.FindAllString(testkit.Read(t, path), -1), fmt.Sprint("exit ", code))
}

var savedDecision = regexp.MustCompile(`"(standing|partial|\w+_reason|success)": .*|(tests|failures|errors|skipped)="\d+"`)

func TestRewordingASavedResultChangesNoDecision(t *testing.T) {
	t.Parallel()
	for name := range oldResults {
		t.Run(name, func(t *testing.T) {
			plain, reworded := rewordedPair(t, name)
			for _, extension := range []string{".json", ".xml"} {
				want := decisions(t, extension, "report", plain)
				testkit.Equal(t, "report to "+extension, decisions(t, extension, "report", reworded), want)
			}
			if name != "shard-0" { // which diff refuses
				want := decisions(t, ".json", "diff", plain, plain)
				testkit.Equal(t, "diff", decisions(t, ".json", "diff", plain, reworded), want)
			}
		})
	}
	for _, names := range oldMerges {
		var paths []string
		for _, name := range names {
			_, reworded := rewordedPair(t, name)
			paths = append(paths, reworded)
		}
		checkMergesWhole(t, paths...)
	}
}
