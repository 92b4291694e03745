package result

import (
	"time"

	"stampede/internal/hist"
)

// WindowLength is how far back a Window looks.
const WindowLength = 10 * time.Second

// Window is the recent past of a run, by when attempts and calls ended.
// Dropped calls count as failed.
type Window struct {
	Length time.Duration
	hist.Traffic
	Latency hist.Sparse
}
