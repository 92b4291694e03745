package diff

import (
	"strings"

	"stampede/internal/result"
	"stampede/internal/spec"
)

// Margins is how much worse a candidate may be, and still pass.
type Margins struct {
	Ratio   float64 // of latency and of amplification
	MS      float64 // latency must also be worse by this
	Success float64 // in share of calls
}

// ParseMargins reads margins such as 10%, 1ms and 0.5pt, which are the defaults. A text may list several, with commas.
func ParseMargins(texts []string) (Margins, error) {
	m := Margins{Ratio: 0.1, MS: 1, Success: 0.005}
	for _, list := range texts {
		for text := range strings.SplitSeq(list, ",") {
			if err := m.set(text); err != nil {
				return m, err
			}
		}
	}
	return m, nil
}

// set changes the margin that the unit of text stands for.
func (m *Margins) set(text string) (err error) {
	if points, ok := strings.CutSuffix(text, "pt"); ok {
		m.Success, err = spec.Share(points + "%")
		return err
	}
	if percent, ok := strings.CutSuffix(text, "%"); ok { // which may be over 100%, unlike a share
		m.Ratio, err = spec.Amount(percent)
		m.Ratio /= 100
		return err
	}
	if d, err := spec.Duration(text); err == nil {
		m.MS = result.MS(d)
		return nil
	}
	if text != "" {
		m.Ratio, err = spec.Share(text)
	}
	return err
}
