package result

// Judgement is how a run stood against one threshold.
type Judgement struct {
	Threshold string   `json:"threshold"`
	Figure    string   `json:"figure"`
	Value     *float64 `json:"value"` // the figure as a number; a time is in milliseconds
	Standing  Standing `json:"standing"`
	Reason    string   `json:"reason,omitempty"` // a sentence for people
}

// Standing is what a gate decided.
type Standing string

// The standings.
const (
	Passed  Standing = "passed"
	Failed  Standing = "failed"
	Unknown Standing = "inconclusive"
)
