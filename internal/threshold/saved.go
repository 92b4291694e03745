package threshold

import "stampede/internal/result"

// Apply judges each run of a saved result on the thresholds of its scenario.
func Apply(file *result.File) error {
	thresholds, err := ParseAll(file.Scenario.Thresholds)
	if err != nil {
		return err
	}
	names := file.RequestNames()
	for _, c := range thresholds {
		if err := c.CheckRequest(names); err != nil {
			return err
		}
	}
	file.Scenario.GatesSuccess = GatesSuccess(thresholds)
	for _, run := range file.Runs {
		run.Thresholds = Judge(run, thresholds)
	}
	return nil
}

// LacksSuccess reports whether a run of file is inconclusive because none of its calls succeeded.
// It is not if there is a threshold on success, since that says how many failures are expected.
func LacksSuccess(file *result.File, run *result.Run) bool {
	idleShard := file.IsLoneShard() && run.Calls.Scheduled == 0
	return run.NothingWorked() && !idleShard && !file.Scenario.GatesSuccess
}
