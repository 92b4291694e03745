package transport

import (
	"bufio"
	"bytes"
	"errors"
	"net"
	"runtime"
	"sync"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"stampede/internal/clock"
	"stampede/internal/message"
)

const (
	// Senders read bodies as fast as they come, so their flow-control windows can be large.
	receiveWindow = 1 << 30
	// The protocol's starting values (RFC 9113, 6.5.2).
	initialWindow    = 65535
	initialFrameSize = 16384
	initialTableSize = 4096
	lastStreamID     = 1<<31 - 1
	// maxUnsent is how many bytes of frames may wait to be written before uploads pause.
	maxUnsent = 1 << 20
)

// http2Conn is one HTTP/2 connection. One goroutine reads it. Another writes, in
// one system call, all the frames that have been queued since its last write.
//
// The framer writes to the unsent buffer, so its write methods cannot fail.
type http2Conn struct {
	pool   *http2Pool
	raw    net.Conn
	stream net.Conn // raw, or TLS over it
	framer *http2.Framer
	flush  chan struct{} // wakes writeLoop

	// These are guarded by pool.mu.
	limit    int // the most streams that may be open at once
	reserved int // streams that are open, or about to be
	uses     int // streams reserved so far

	mu            sync.Mutex // guards the rest, and every stream
	unsent        bytes.Buffer
	block         bytes.Buffer // the header block that encoder writes
	encoder       *hpack.Encoder
	streams       map[uint32]*http2Stream
	nextID        uint32
	draining      bool // it takes no new streams
	ended         bool
	uploadsPaused bool // some stream is waiting for unsent to shrink

	sendWindow     int64 // of the connection
	streamWindow   int64 // the send window that each new stream starts with
	frameSize      int
	unacknowledged uint32 // bytes received since the last window update

	rtt            time.Duration // how long the server's first settings took to come
	framesReceived uint64
	probing        bool // probeIfSilent is waiting for an acknowledgement
	pinged         bool // since the last response
}

// dialHTTP2 connects and waits for the server's settings, so that its limit on streams is never exceeded.
func dialHTTP2(pool *http2Pool, expiry time.Duration, response *message.Response) (*http2Conn, error) {
	raw, stream, err := pool.network.connect(pool.route, expiry, response)
	if err != nil {
		return nil, err
	}
	c := &http2Conn{
		pool:         pool,
		raw:          raw,
		stream:       stream,
		flush:        make(chan struct{}, 1),
		limit:        pool.streamsPerConn(),
		streams:      map[uint32]*http2Stream{},
		nextID:       1,
		sendWindow:   initialWindow,
		streamWindow: initialWindow,
		frameSize:    initialFrameSize,
	}
	c.encoder = hpack.NewEncoder(&c.block)
	c.framer = http2.NewFramer(&c.unsent, bufio.NewReaderSize(stream, 32<<10))
	c.framer.ReadMetaHeaders = hpack.NewDecoder(initialTableSize, nil)
	c.framer.MaxHeaderListSize = maxHeadSize
	c.framer.SetMaxReadFrameSize(initialFrameSize)
	c.framer.SetReuseFrames()
	if err := c.handshake(expiry); err != nil {
		pool.network.release(raw)
		return nil, err
	}
	return c, nil
}

// handshake sends the client's preface, and reads the server's settings.
func (c *http2Conn) handshake(expiry time.Duration) error {
	c.unsent.WriteString(http2.ClientPreface)
	_ = c.framer.WriteSettings(
		http2.Setting{ID: http2.SettingEnablePush, Val: 0},
		http2.Setting{ID: http2.SettingInitialWindowSize, Val: c.pool.network.streamWindow},
	)
	_ = c.framer.WriteWindowUpdate(0, receiveWindow)
	_ = c.raw.SetDeadline(clock.Time(expiry))
	began := clock.Now()
	// If this fails, the read says why: the server may have sent an alert or a response, and closed.
	_, _ = c.unsent.WriteTo(c.stream)
	frame, err := c.framer.ReadFrame()
	c.rtt = clock.Now() - began
	switch settings, ok := frame.(*http2.SettingsFrame); {
	case ok:
		_ = c.raw.SetDeadline(time.Time{})
		return c.onSettings(settings)
	case isEOF(err), err == nil && frame.Header().Type == http2.FrameGoAway:
		return errNoSettings
	case is[net.Error](err):
		return err
	}
	return malformedError(errNotHTTP2.Error())
}

func (c *http2Conn) start() {
	c.pool.network.running.Go(c.readLoop)
	c.pool.network.running.Go(c.writeLoop)
}

// requestFlush wakes writeLoop to write the queued frames. The caller must hold c.mu.
func (c *http2Conn) requestFlush() {
	if !c.ended && len(c.flush) == 0 {
		c.flush <- struct{}{}
	}
}

func (c *http2Conn) writeLoop() {
	var sending bytes.Buffer
	for range c.flush {
		runtime.Gosched() // senders that are ready to run can add to this write
		c.mu.Lock()
		sending, c.unsent = c.unsent, sending
		if c.uploadsPaused {
			c.uploadsPaused = false
			c.signalUploads()
		}
		c.mu.Unlock()
		if _, err := sending.WriteTo(c.stream); err != nil {
			// The reader ends the streams, once it has read the responses that did come.
			sending.Reset()
			c.mu.Lock()
			c.drain()
			c.mu.Unlock()
		}
	}
}

// signalUploads wakes the streams that may be waiting to send more of their bodies.
func (c *http2Conn) signalUploads() {
	for _, s := range c.streams {
		if s.uploading {
			s.handler.signal()
		}
	}
}

// drain stops new streams, and closes the connection once it has none.
func (c *http2Conn) drain() {
	if !c.draining {
		c.draining = true
		c.pool.retire(c)
	}
	if len(c.streams) == 0 {
		c.pool.network.release(c.raw)
	}
}

func (c *http2Conn) readLoop() {
	for {
		frame, err := c.framer.ReadFrame()
		c.mu.Lock()
		c.framesReceived++
		if broken, ok := errors.AsType[http2.StreamError](err); ok {
			if s := c.streams[broken.StreamID]; s != nil {
				c.cancel(s, errBadHTTP2)
			}
		} else if err == nil {
			err = c.onFrame(frame)
		}
		if err != nil && !is[http2.StreamError](err) {
			c.fail(err)
			c.mu.Unlock()
			return
		}
		c.mu.Unlock()
	}
}

const errBadHTTP2 = malformedError("the server violated the HTTP/2 protocol")

// fail ends every stream, and the connection, after a read has failed with err.
func (c *http2Conn) fail(err error) {
	if is[http2.ConnectionError](err) {
		err = errBadHTTP2
	}
	for _, s := range c.streams {
		if s.awaitsConfirmation() {
			c.end(s, nil)
		} else {
			c.end(s, err)
		}
	}
	c.drain()
	c.ended = true
	close(c.flush)
}
