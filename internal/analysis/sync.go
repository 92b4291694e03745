package analysis

import "iter"

const (
	// windowBins is how many 10 ms bins make a 200 ms window.
	windowBins = 20
	// gridShifts is how many staggered grids of windows are averaged, so that it matters little where their edges fall.
	gridShifts = 4
	// leastHerd is the fewest retries in one bin that can be called a herd.
	leastHerd = 10
)

// Sync measures how far retries come in step, from 0 to 1, given the counts of
// 10 ms bins in order. It is nil when there is no herd to speak of.
//
// It compares the pairs of retries that share a bin with the pairs that share
// a 200 ms window. For independent arrivals the first is a twentieth of the
// second at any rate that changes slowly, so a ramp does not read as a herd.
func Sync(bins iter.Seq2[int, int64]) *float64 {
	var binPairs, windowPairs float64
	var fullest int64
	var windows [gridShifts]struct {
		index int
		count int64
	}
	for bin, count := range bins {
		fullest = max(fullest, count)
		binPairs += pairs(count)
		for shift := range windows {
			w := &windows[shift]
			if index := (bin + shift*windowBins/gridShifts) / windowBins; index != w.index {
				windowPairs += pairs(w.count)
				w.index = index
				w.count = 0
			}
			w.count += count
		}
	}
	if fullest < leastHerd {
		return nil
	}
	for _, w := range windows {
		windowPairs += pairs(w.count)
	}
	return new(max(0, 1-windowPairs/(windowBins*gridShifts*binPairs)))
}

func pairs(n int64) float64 { return float64(n) * float64(n-1) }

// Peak is the greatest sum over a window that is width bins long. The bins must come in order.
func Peak(bins iter.Seq2[int, int64], width int) int64 {
	type entry struct {
		bin   int
		count int64
	}
	var window []entry
	var sum, peak int64
	for bin, count := range bins {
		window = append(window, entry{bin, count})
		sum += count
		for window[0].bin <= bin-width {
			sum -= window[0].count
			window = window[1:]
		}
		peak = max(peak, sum)
	}
	return peak
}
