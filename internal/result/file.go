package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"

	"stampede/internal/hist"
	"stampede/internal/textfile"
)

const maxFile = 512 * textfile.MiB

// WriteJSON writes any value in the style of a result file.
func WriteJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Read opens a saved result.
func Read(path string) (*File, error) {
	text, err := textfile.Text(path, maxFile)
	if err != nil {
		return nil, err
	}
	file, err := Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Parse reads the text of a result file, and checks that it is whole.
func Parse(data []byte) (*File, error) {
	file := new(File)
	err := json.Unmarshal(data, file)
	if err != nil { // a later format may not fit these types at all
		var header struct{ Format int }
		if json.Unmarshal(data, &header) != nil {
			return nil, errors.New("this is not a result file, or it is cut short or damaged: it is not whole JSON")
		}
		file.Format = header.Format
	}
	switch {
	case file.Format > Format:
		return nil, fmt.Errorf("it has format %d, and this stampede reads up to %d; use a newer stampede", file.Format, Format)
	case file.Format < 1:
		return nil, errors.New("this is not a result file; make one with stampede run -o FILE.json")
	case err == nil && len(file.Runs) == 0:
		err = errors.New("it holds no runs")
	case err == nil && file.Shards != nil:
		err = file.Shards.check()
	}
	for _, run := range file.Runs {
		if err == nil {
			err = run.check()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the result file is damaged: %w", err)
	}
	return file, nil
}

// check makes sure of all that reports and gates take for granted.
func (r *Run) check() error {
	if r == nil || r.Traffic == nil || r.Intervals == nil || r.RetryBins == nil || r.Histograms == nil || r.SecondsStep < 1 || r.SecondsStep > 1<<20 || r.Server != nil && r.Server.Series == nil {
		return errors.New("a run lacks its series or its histograms")
	}
	for _, measure := range Measures {
		if r.Histograms[measure] == nil {
			r.Histograms[measure] = new(hist.Latency)
		}
	}
	for _, request := range r.Requests {
		if request == nil || request.Histogram == nil {
			return errors.New("a request lacks its histogram")
		}
	}
	maps.DeleteFunc(r.Histograms, func(_ Measure, l *hist.Latency) bool { return l == nil })
	maps.DeleteFunc(r.Samples.Calls, func(_ int64, s *Sample) bool { return s == nil || len(s.SentMS) == 0 })
	const yearMS = 365 * 24 * 3600e3
	switch c := r.Calls; {
	case c.Scheduled != c.Succeeded+c.Failed+c.Dropped+c.Cancelled, r.Histograms[Call].Count() != c.Succeeded+c.Failed, r.Histograms[Attempt].Count() != r.Attempts.Total:
		return errors.New("a run's counts do not add up")
	case min(r.LoadMS, r.DurationMS) < 0, max(r.LoadMS, r.DurationMS) > yearMS, len(r.Traffic.Cells) > maxTraffic, len(r.Intervals.Cells) > maxIntervals:
		return errors.New("a run's length is impossible")
	}
	r.Summarize()
	return nil
}
