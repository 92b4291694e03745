package report

import (
	"errors"
	"io"
	"regexp"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"stampede/internal/result"
)

// unsafeInTag matches what could end a tag early in a log's line, such as a comma or a space.
var unsafeInTag = regexp.MustCompile(`[^\w.+-]+`)

// writeHistogramLog writes call latency over time as an HdrHistogram log, in
// nanoseconds. In a comparison, each policy's intervals are tagged with its label.
func writeHistogramLog(out io.Writer, file *result.File) error {
	log := hdr.NewHistogramLogWriter(out)
	if err := writeLogHeader(log, file); err != nil {
		return err
	}
	for _, run := range file.Runs {
		tag := unsafeInTag.ReplaceAllString(file.LabelOf(run), "_")
		if err := writeLogIntervals(log, run, tag); err != nil {
			return err
		}
	}
	return nil
}

func writeLogHeader(log *hdr.HistogramLogWriter, file *result.File) error {
	base := file.Started.Truncate(time.Second).UnixMilli() // the header holds whole seconds
	log.SetBaseTime(base)
	err := errors.Join(log.OutputLogFormatVersion(), log.OutputStartTime(base), log.OutputBaseTime(base))
	if file.Scenario.Simulated {
		err = errors.Join(err, log.OutputComment("Simulated, not measured"))
	}
	return errors.Join(err, log.OutputLegend())
}

func writeLogIntervals(log *hdr.HistogramLogWriter, run *result.Run, tag string) error {
	step := run.Intervals.Step
	for i, cell := range run.Intervals.Cells {
		if cell.Count() == 0 {
			continue
		}
		start := run.Started.Add(time.Duration(i) * step)
		interval := cell.HDR()
		interval.SetStartTimeMs(start.UnixMilli())
		interval.SetEndTimeMs(start.Add(step).UnixMilli())
		interval.SetTag(tag)
		if err := log.OutputIntervalPackedHistogram(interval); err != nil {
			return err
		}
	}
	return nil
}
