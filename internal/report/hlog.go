package report

import (
	"errors"
	"io"
	"regexp"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"stampede/internal/result"
)

var notInTags = regexp.MustCompile(`[^\w.+-]+`)

// writeHistogramLog writes call latency over time, in nanoseconds. In a
// comparison, each policy's intervals are tagged with its label.
func writeHistogramLog(out io.Writer, file *result.File) error {
	log := hdr.NewHistogramLogWriter(out)
	base := file.Started.Truncate(time.Second).UnixMilli() // the header holds whole seconds
	log.SetBaseTime(base)
	err := errors.Join(log.OutputLogFormatVersion(), log.OutputStartTime(base), log.OutputBaseTime(base))
	if file.Scenario.Simulated {
		err = errors.Join(err, log.OutputComment("Simulated, not measured"))
	}
	err = errors.Join(err, log.OutputLegend())
	for _, run := range file.Runs {
		for i, cell := range run.Intervals.Cells {
			if cell.Count() == 0 || err != nil {
				continue
			}
			interval, start := cell.HDR(), run.Started.Add(time.Duration(i)*run.Intervals.Step)
			interval.SetStartTimeMs(start.UnixMilli())
			interval.SetEndTimeMs(start.Add(run.Intervals.Step).UnixMilli())
			if len(file.Runs) > 1 {
				interval.SetTag(notInTags.ReplaceAllString(run.Label, "_"))
			}
			err = log.OutputIntervalPackedHistogram(interval)
		}
	}
	return err
}
