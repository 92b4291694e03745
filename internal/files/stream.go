package files

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// maxBacklog is the most bytes that may wait to be written. It is about half a second of the fastest run's log.
	maxBacklog = 16 << 20
	// stallTimeout is how long a write may make no progress before the stream gives up.
	stallTimeout = 3 * time.Second
	// chunkSize is small, so that even a slow reader shows progress within stallTimeout.
	chunkSize = 16 << 10
)

var (
	errStalled = fmt.Errorf("it accepted no data for %v, so stampede stopped writing to it", stallTimeout)
	errBehind  = errors.New("it could not be written as fast as the attempts were made, so it is incomplete")
)

// Stream writes a file while a run goes on. It writes in the background, so that a slow disk or a stalled reader
// cannot hold up the load. It leaves an existing file alone until there is something to write.
// It is safe for concurrent use.
type Stream struct {
	path     string
	blocking bool
	wake     chan struct{} // signals that there is more to write, or that the stream is closing
	progress chan struct{} // signals that a chunk was written
	ended    chan struct{} // is closed when the background writer returns

	mu      sync.Mutex
	backlog []byte
	closing bool
	err     error // the first one
}

// NewStream returns a stream to path. If blocking is set, Write waits for a slow reader, which suits a simulation.
// Otherwise the stream fails once it is too far behind.
func NewStream(path string, blocking bool) *Stream {
	s := &Stream{
		path:     path,
		blocking: blocking,
		wake:     make(chan struct{}, 1),
		progress: make(chan struct{}, 1),
		ended:    make(chan struct{}),
	}
	go func() {
		defer close(s.ended)
		s.fail(s.writeLoop())
	}()
	return s
}

// Write queues all of p or none of it. After an error, it accepts nothing more.
func (s *Stream) Write(p []byte) (int, error) {
	for {
		queued, err := s.enqueue(p)
		switch {
		case err != nil:
			return 0, err
		case queued:
			return len(p), nil
		case s.blocking:
			s.awaitProgress()
		default:
			s.fail(errBehind)
		}
	}
}

// enqueue adds p to the backlog, unless the backlog is full or the stream has failed.
func (s *Stream) enqueue(p []byte) (queued bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil || len(s.backlog) >= maxBacklog {
		return false, s.err
	}
	s.backlog = append(s.backlog, p...)
	signal(s.wake)
	return true, nil
}

// Close writes the backlog, and creates the file even if nothing was written. It
// returns the first error that kept any of the stream from being written.
func (s *Stream) Close() error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	signal(s.wake)
	for s.awaitProgress() {
		continue
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return cannotWrite(s.path, s.err)
}

// awaitProgress waits for a chunk to be written. It returns false if the stream has ended or stalled instead.
func (s *Stream) awaitProgress() bool {
	select {
	case <-s.progress:
		return true
	case <-s.ended:
	case <-time.After(stallTimeout):
		s.fail(errStalled)
	}
	return false
}

// writeLoop writes the backlog each time that it is woken, until the stream is closed or a write fails.
func (s *Stream) writeLoop() error {
	<-s.wake
	// os.Create would open a pipe for reading too, and a write would then never learn that the real reader had gone.
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	var batch []byte
	for {
		s.mu.Lock()
		batch, s.backlog = s.backlog, batch[:0] // the two buffers swap roles
		closing := s.closing
		s.mu.Unlock()
		err := s.writeChunks(file, batch)
		if err != nil || closing {
			return cmp.Or(err, file.Close())
		}
		<-s.wake
	}
}

func (s *Stream) writeChunks(file *os.File, batch []byte) error {
	for chunk := range slices.Chunk(batch, chunkSize) {
		if _, err := file.Write(chunk); err != nil {
			return err
		}
		signal(s.progress)
	}
	return nil
}

func (s *Stream) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
}

// signal sends on c, unless a signal is waiting there already.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
