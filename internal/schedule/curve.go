package schedule

import (
	"math"
	"time"

	"stampede/internal/draw"
)

// slack keeps rounding from adding a call at the very end of a stage.
const slack = 1e-6

// callsBy is the area under a stage's rate up to t.
func (s Stage) callsBy(t time.Duration) float64 {
	rate := s.From + (s.To-s.From)*float64(t)/float64(s.Length)
	return (s.From + rate) / 2 * t.Seconds()
}

// timeOf is the inverse of callsBy.
func (s Stage) timeOf(calls float64) time.Duration {
	if calls <= 0 {
		return 0
	}
	if s.From == s.To {
		return time.Duration(calls/s.From*float64(time.Second) + 0.5)
	}
	slope := (s.To - s.From) / s.Length.Seconds()
	seconds := 2 * calls / (s.From + math.Sqrt(max(0, s.From*s.From+2*slope*calls)))
	return time.Duration(math.Round(seconds * float64(time.Second)))
}

func callsBy(stages []Stage, t time.Duration) float64 {
	var calls float64
	for _, stage := range stages {
		calls += stage.callsBy(min(t, stage.Length))
		t = max(0, t-stage.Length)
	}
	return calls
}

// curve walks along a rate curve. Calls sit at positions measured in calls:
// one apart when even, an exponential draw apart when Poisson.
type curve struct {
	stages   []Stage
	start    time.Duration // of stages[0]
	position float64       // within stages[0]
	area     float64       // of stages[0], once it is known
	poisson  bool
	seed     uint64
	drawn    int64
}

func (c *curve) next() (time.Duration, bool) {
	if c.poisson {
		c.drawn++
		c.position -= math.Log1p(-draw.Uniform(c.seed, draw.Arrival, c.drawn, 0))
	}
	for ; len(c.stages) > 0; c.stages = c.stages[1:] {
		stage := c.stages[0]
		if c.area == 0 {
			c.area = stage.callsBy(stage.Length)
		}
		if c.position < c.area-slack {
			due := c.start + stage.timeOf(c.position)
			if !c.poisson {
				c.position++
			}
			return due, true
		}
		c.position -= c.area
		c.area = 0
		c.start += stage.Length
	}
	return 0, false
}
