package hist

// Traffic counts attempts by when they were sent, and calls by when they ended.
type Traffic struct {
	FirstTries int64 `json:"first_tries"`
	Retries    int64 `json:"retries"`
	Succeeded  int64 `json:"succeeded"`
	Failed     int64 `json:"failed"`
}

// Plus implements Cell.
func (t Traffic) Plus(other Traffic) Traffic {
	return Traffic{
		FirstTries: t.FirstTries + other.FirstTries,
		Retries:    t.Retries + other.Retries,
		Succeeded:  t.Succeeded + other.Succeeded,
		Failed:     t.Failed + other.Failed,
	}
}

// Attempts is first tries and retries together.
func (t Traffic) Attempts() int64 { return t.FirstTries + t.Retries }

// AddCounts adds each count of from to into, and returns into. If into is nil, it returns a new map.
func AddCounts(into, from map[string]int64) map[string]int64 {
	if into == nil {
		into = map[string]int64{}
	}
	for key, count := range from {
		into[key] += count
	}
	return into
}
