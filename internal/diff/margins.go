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

// ParseMargins reads margins such as 10%, 1ms and 0.5pt, which are the defaults.
func ParseMargins(texts []string) (m Margins, err error) {
	m = Margins{Ratio: 0.1, MS: 1, Success: 0.005}
	for text := range strings.SplitSeq(strings.Join(texts, ","), ",") {
		if points, isPoints := strings.CutSuffix(text, "pt"); isPoints {
			m.Success, err = spec.Share(points + "%")
		} else if percent, isPercent := strings.CutSuffix(text, "%"); isPercent {
			m.Ratio, err = spec.Amount(percent)
			m.Ratio /= 100
		} else if d, timeErr := spec.Duration(text); timeErr == nil {
			m.MS = result.MS(d)
		} else if text != "" {
			m.Ratio, err = spec.Share(text)
		}
		if err != nil {
			return m, err
		}
	}
	return m, nil
}
