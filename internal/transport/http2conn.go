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
	// Bodies are taken as fast as they come, so the windows for them are wide.
	receiveWindow = 1 << 30
	// The protocol's starting values (RFC 9113, 6.5.2).
	initialWindow    = 65535
	initialFrameSize = 16384
	initialTableSize = 4096
	lastStreamID     = 1<<31 - 1
	// maxUnsent bounds the frames that wait for the socket.
	maxUnsent = 1 << 20
)

// http2Conn is one HTTP/2 connection. One goroutine reads it, and another
// writes, in one call, all the frames that lanes have queued meanwhile.
type http2Conn struct {
	pool        *http2Pool
	raw, stream net.Conn
	framer      *http2.Framer
	flush       chan struct{}

	limit, reserved, uses int // guarded by the pool

	mu       sync.Mutex
	unsent   bytes.Buffer
	block    bytes.Buffer
	encoder  *hpack.Encoder
	streams  map[uint32]*http2Stream
	nextID   uint32
	draining bool // it takes no new streams
	ended    bool
	blocked  bool // some stream is waiting for unsent to shrink

	sendWindow, streamWindow int64
	frameSize                int
	unacknowledged           uint32 // bytes received since the last window update

	roundTrip      time.Duration // of the first settings
	framesReceived uint64
	probing        bool
	pinged         bool // since the last response
}

// dialHTTP2 waits for the server's settings, so that no stream is sent past its limit.
func dialHTTP2(pool *http2Pool, expiry time.Duration, reply *message.Response) (*http2Conn, error) {
	raw, stream, err := pool.network.connect(pool.route, expiry, reply)
	if err != nil {
		return nil, err
	}
	c := &http2Conn{
		pool: pool, raw: raw, stream: stream, flush: make(chan struct{}, 1), limit: pool.streams(),
		streams: map[uint32]*http2Stream{}, nextID: 1,
		sendWindow: initialWindow, streamWindow: initialWindow, frameSize: initialFrameSize,
	}
	c.encoder = hpack.NewEncoder(&c.block)
	c.framer = http2.NewFramer(&c.unsent, bufio.NewReaderSize(stream, 32<<10))
	c.framer.ReadMetaHeaders, c.framer.MaxHeaderListSize = hpack.NewDecoder(initialTableSize, nil), maxHead
	c.framer.SetMaxReadFrameSize(initialFrameSize)
	c.framer.SetReuseFrames()
	if err := c.greet(expiry); err != nil {
		pool.network.release(raw)
		return nil, err
	}
	return c, nil
}

// Writes to the framer go to a buffer and cannot fail, here or elsewhere.
func (c *http2Conn) greet(expiry time.Duration) error {
	c.unsent.WriteString(http2.ClientPreface)
	_ = c.framer.WriteSettings(
		http2.Setting{ID: http2.SettingEnablePush, Val: 0},
		http2.Setting{ID: http2.SettingInitialWindowSize, Val: c.pool.network.streamWindow},
	)
	_ = c.framer.WriteWindowUpdate(0, receiveWindow)
	_ = c.raw.SetDeadline(clock.Time(expiry))
	began := clock.Now()
	// If this fails, the read says why: the server may have sent an alert or an answer, and closed.
	_, _ = c.unsent.WriteTo(c.stream)
	frame, err := c.framer.ReadFrame()
	c.roundTrip = clock.Now() - began
	switch settings, ok := frame.(*http2.SettingsFrame); {
	case ok:
		_ = c.raw.SetDeadline(time.Time{})
		return c.onSettings(settings)
	case isEOF(err) || err == nil && frame.Header().Type == http2.FrameGoAway:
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

// kick has the queued frames written. The caller holds the lock.
func (c *http2Conn) kick() {
	if !c.ended && len(c.flush) == 0 {
		c.flush <- struct{}{}
	}
}

func (c *http2Conn) writeLoop() {
	var sending bytes.Buffer
	for range c.flush {
		runtime.Gosched() // lanes that are ready to run can add to this write
		c.mu.Lock()
		sending, c.unsent = c.unsent, sending
		if c.blocked {
			c.blocked = false
			c.signalUploads()
		}
		c.mu.Unlock()
		if _, err := sending.WriteTo(c.stream); err != nil {
			// The reader ends the streams, once it has read the answers that did come.
			sending.Reset()
			c.mu.Lock()
			c.drain()
			c.mu.Unlock()
		}
	}
}

// signalUploads wakes the streams that may have been waiting for room.
func (c *http2Conn) signalUploads() {
	for _, s := range c.streams {
		if s.uploading {
			s.receiver.signal()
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

const errBadHTTP2 = malformedError("the server broke the rules of HTTP/2")

func (c *http2Conn) fail(err error) {
	if is[http2.ConnectionError](err) {
		err = errBadHTTP2
	}
	for _, s := range c.streams {
		if s.responded && !s.uploading { // it was only waiting to hear that its body had been read
			c.end(s, nil)
		} else {
			c.end(s, err)
		}
	}
	c.drain()
	c.ended = true
	close(c.flush)
}
