package files

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// maxBacklog is about half a second of the fastest run's log.
	maxBacklog = 16 << 20
	// patience is how long a reader may take nothing at all before it is given up on.
	patience = 3 * time.Second
	// piece is small, so that a slow reader is seen to be reading.
	piece = 16 << 10
)

var (
	errStalled = errors.New("nothing is reading it")
	errBehind  = errors.New("it could not be written as fast as the attempts were made")
)

// Stream writes a file as a run goes on. It writes in the background, so that a
// slow disk or a stalled reader cannot hold up the load, and leaves an existing
// file alone until there is something to write. It is safe for concurrent use.
type Stream struct {
	path     string
	waits    bool
	wake     chan struct{} // there is more to write
	progress chan struct{} // something was written
	ended    chan struct{}

	mu      sync.Mutex
	backlog []byte
	closing bool
	err     error
}

// NewStream returns a stream to path. If waits is set, Write waits for a slow
// reader, as suits a simulation. Otherwise the stream ends once it is too far behind.
func NewStream(path string, waits bool) *Stream {
	s := &Stream{path: path, waits: waits, wake: make(chan struct{}, 1), progress: make(chan struct{}, 1), ended: make(chan struct{})}
	go func() {
		defer close(s.ended)
		s.fail(s.run())
	}()
	return s
}

// Write takes all of p or none of it. After an error, it takes nothing more.
func (s *Stream) Write(p []byte) (int, error) {
	for {
		taken, err := s.offer(p)
		switch {
		case err != nil:
			return 0, err
		case taken:
			return len(p), nil
		case s.waits:
			s.awaitProgress()
		default:
			s.fail(errBehind)
		}
	}
}

func (s *Stream) offer(p []byte) (taken bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil || len(s.backlog) >= maxBacklog {
		return false, s.err
	}
	s.backlog = append(s.backlog, p...)
	signal(s.wake)
	return true, nil
}

// Close writes what is left, and makes the file even if that is nothing. It
// returns the first error that kept any of the stream from being written.
func (s *Stream) Close() error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	signal(s.wake)
	for writing := true; writing; {
		writing = s.awaitProgress()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return cannotWrite(s.path, s.err)
}

// awaitProgress is false once the stream has ended or stalled.
func (s *Stream) awaitProgress() bool {
	select {
	case <-s.progress:
		return true
	case <-s.ended:
	case <-time.After(patience):
		s.fail(errStalled)
	}
	return false
}

func (s *Stream) run() error {
	<-s.wake
	// Not os.Create, which would open a pipe for reading too, and so never learn that its reader had gone.
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	for batch := []byte(nil); ; <-s.wake {
		s.mu.Lock()
		batch, s.backlog = s.backlog, batch[:0]
		closing := s.closing
		s.mu.Unlock()
		if err := s.writeOut(file, batch); err != nil || closing {
			return cmp.Or(err, file.Close())
		}
	}
}

func (s *Stream) writeOut(file *os.File, batch []byte) error {
	for part := range slices.Chunk(batch, piece) {
		if _, err := file.Write(part); err != nil {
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

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
