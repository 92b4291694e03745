package transport

import (
	"errors"
	"io"
	"iter"

	"stampede/internal/clock"
	"stampede/internal/coding"
	"stampede/internal/message"
)

// maxInflation is how many times its own size a stream may inflate to, beyond its first MaxKept.
const maxInflation = 1000

const (
	errInflatesTooFar = malformedError("the stream inflates to more than 1,000 times its size")
	errNotItsEncoding = malformedError("the stream cannot be decoded with its Content-Encoding")
)

// inflater decodes a compressed stream as it arrives, so that its events can be
// timed. Decoders pull their input and the network pushes it, so the decoder
// runs as a coroutine that pauses whenever it has used up what has come.
type inflater struct {
	events *eventScanner
	resume func() (struct{}, bool)
	stop   func()
	pause  func(struct{}) bool // false once the stream has ended

	unread   []byte
	received int64 // bytes before decoding
	inflated int64 // bytes after decoding
	err      error
}

func newInflater(codings coding.Codings, events *eventScanner) *inflater {
	f := &inflater{events: events}
	f.resume, f.stop = iter.Pull(func(pause func(struct{}) bool) {
		f.pause = pause
		f.err = codings.Decode(f, f)
	})
	return f
}

// push returns once the events in part have been scanned.
func (f *inflater) push(part []byte) {
	f.unread = part
	f.received += int64(len(part))
	f.resume()
	f.unread = nil
}

// Read is the decoder's input.
func (f *inflater) Read(p []byte) (int, error) {
	for len(f.unread) == 0 {
		if !f.pause(struct{}{}) {
			return 0, io.EOF
		}
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

// Write is the decoder's output.
func (f *inflater) Write(plain []byte) (int, error) {
	f.inflated += int64(len(plain))
	if f.inflated > message.MaxKept+maxInflation*f.received {
		return 0, errInflatesTooFar
	}
	f.events.scan(plain, clock.Now())
	return len(plain), nil
}

// finish ends the coroutine, and says what was wrong with the encoding, if anything.
func (f *inflater) finish() error {
	f.stop()
	switch {
	case f.err == nil || errors.Is(f.err, errInflatesTooFar):
		return f.err
	case errors.Is(f.err, io.ErrUnexpectedEOF):
		return errEncodingCut
	}
	return errNotItsEncoding
}
