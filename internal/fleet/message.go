// Package fleet runs the shards of one test in step. A leader talks to each
// member in lines of JSON, over a Link that anything may carry.
//
// The leader sends hello. Then, for each policy, every member says that it is
// waiting and is told to begin, twice: once before it opens connections, and
// once before it sends load. At the end, each member sends its result.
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
const protocol = 2

const (
	heartbeatEvery = 500 * time.Millisecond
	// silenceLimit is how long either side goes on without hearing from the other.
	silenceLimit = 30 * time.Second
)

type kind string

// From the leader.
const (
	hello kind = "hello" // with Protocol, Index and Count
	ping  kind = "ping"  // with an Index if it measures the member's clock, and without one as a heartbeat
	begin kind = "begin" // follows waiting, with the Time to start at by the member's clock
	stop  kind = "stop"
)

// From a member. The last that it sends is finished.
const (
	pong     kind = "pong" // with the ping's Index, and Time
	waiting  kind = "waiting"
	progress kind = "progress"
	finished kind = "finished" // with Result, Error, both or neither
)

type message struct {
	Kind     kind             `json:"kind"`
	Protocol int              `json:"protocol,omitempty"`
	Index    int              `json:"index,omitempty"`
	Count    int              `json:"count,omitempty"`
	Time     time.Time        `json:"time,omitzero"`
	Progress []progressUpdate `json:"progress,omitempty"`
	Result   json.RawMessage  `json:"result,omitempty"`
	Error    string           `json:"error,omitempty"`
}

// messageWriter is safe for concurrent use. It ignores errors, because a broken stream is noticed by its reader.
type messageWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *messageWriter) send(m message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = json.NewEncoder(w.out).Encode(m)
}

// receive calls handle with each message, until the stream ends or holds something that is not JSON.
func receive(in io.Reader, handle func(message)) {
	decoder := json.NewDecoder(in)
	for {
		var m message
		if decoder.Decode(&m) != nil {
			return
		}
		handle(m)
	}
}

// progressUpdate is a run's progress without its older traffic, which no live view shows.
type progressUpdate struct {
	result.Progress
	Skipped int // cells left out at the start of Traffic
}

func newProgressUpdate(p result.Progress) progressUpdate {
	const shown = 80
	skipped := max(0, len(p.Traffic.Cells)-shown)
	p.Traffic = &hist.Series[hist.Traffic]{Step: p.Traffic.Step, Cells: p.Traffic.Cells[skipped:]}
	return progressUpdate{Progress: p, Skipped: skipped}
}

// expand puts empty cells in place of those that were left out.
func (u progressUpdate) expand() result.Progress {
	u.Traffic.Cells = append(make([]hist.Traffic, u.Skipped), u.Traffic.Cells...)
	return u.Progress
}
