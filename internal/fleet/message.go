// Package fleet runs the shards of one test in step. A leader talks to each
// member over a pair of streams, in lines of JSON; it does not care what carries them.
package fleet

import (
	"encoding/json"
	"io"
	"sync"
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
)

// protocol changes whenever a leader and a member of different builds could misunderstand each other.
const protocol = 1

const (
	beatEvery = 500 * time.Millisecond
	// silence is how long either side goes on without hearing from the other.
	silence = 30 * time.Second
)

type kind string

// From the leader.
const (
	hello kind = "hello" // with Protocol, Index and Count
	ping  kind = "ping"
	begin kind = "begin" // answers waiting, with Time by the member's clock
	stop  kind = "stop"
)

// From a member. The last that it sends is finished.
const (
	pong     kind = "pong" // with Time
	waiting  kind = "waiting"
	progress kind = "progress"
	finished kind = "finished" // with Result, Error, both or neither
)

type message struct {
	Kind     kind            `json:"kind"`
	Protocol int             `json:"protocol,omitempty"`
	Index    int             `json:"index,omitempty"`
	Count    int             `json:"count,omitempty"`
	Time     time.Time       `json:"time,omitzero"`
	Progress []glance        `json:"progress,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Error    string          `json:"error,omitempty"`
}

// glance is a run's progress, less the start of its traffic, which no view shows.
type glance struct {
	result.Progress
	Skipped int
}

func glanceAt(p result.Progress) glance {
	const shown = 80
	skipped := max(0, len(p.Traffic.Cells)-shown)
	p.Traffic = &hist.Series[hist.Traffic]{Step: p.Traffic.Step, Cells: p.Traffic.Cells[skipped:]}
	return glance{p, skipped}
}

func (g glance) progress() result.Progress {
	g.Traffic.Cells = append(make([]hist.Traffic, g.Skipped), g.Traffic.Cells...)
	return g.Progress
}

// sender writes messages from any goroutine. A broken stream shows on its reading side.
type sender struct {
	mu  sync.Mutex
	out io.Writer
}

func (s *sender) send(m message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = json.NewEncoder(s.out).Encode(m)
}

// receive passes on messages until the stream ends or stops making sense.
func receive(in io.Reader, take func(message)) {
	for decoder := json.NewDecoder(in); ; {
		var m message
		if decoder.Decode(&m) != nil {
			return
		}
		take(m)
	}
}
