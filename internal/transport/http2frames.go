package transport

import (
	"errors"
	"io"
	"net/http"

	"golang.org/x/net/http2"

	"stampede/internal/clock"
)

// Both prove that the server did not process a request (RFC 9113, 8.7).
var (
	errPastGoAway = errors.New("the server was closing the connection")
	errRefused    = streamResetError(http2.ErrCodeRefusedStream)
)

// onFrame takes in one frame, under the lock. An error ends the connection.
func (c *http2Conn) onFrame(frame http2.Frame) error {
	l := c.streams[frame.Header().StreamID]
	switch f := frame.(type) {
	case *http2.MetaHeadersFrame:
		if l != nil {
			c.onHeaders(l, f)
		}
	case *http2.DataFrame:
		c.acknowledge(0, &c.unacknowledged, f.Length)
		if l != nil {
			c.onData(l, f)
		}
	case *http2.RSTStreamFrame:
		if l != nil {
			c.end(l, streamResetError(f.ErrCode))
		}
	case *http2.WindowUpdateFrame:
		if f.StreamID == 0 {
			c.sendWindow += int64(f.Increment)
			c.signalUploads()
		} else if l != nil {
			l.sendWindow += int64(f.Increment)
			l.signal()
		}
	case *http2.SettingsFrame:
		return c.onSettings(f)
	case *http2.PingFrame:
		if !f.IsAck() && c.unsent.Len() < 2*maxUnsent {
			_ = c.framer.WritePing(true, f.Data)
			c.kick()
		}
	case *http2.GoAwayFrame:
		c.onGoAway(f)
	case *http2.PushPromiseFrame:
		return errBadHTTP2
	}
	return nil
}

func (c *http2Conn) signalUploads() {
	for _, l := range c.streams {
		if l.uploading {
			l.signal()
		}
	}
}

func (c *http2Conn) onHeaders(l *http2Lane, f *http2.MetaHeadersFrame) {
	if l.status < http.StatusOK { // otherwise these are trailers
		status, ok := parseUint([]byte(f.PseudoValue("status")), 10)
		if !ok || status < http.StatusContinue || status > 999 || f.Truncated {
			c.cancel(l, errBadHTTP2)
			return
		}
		l.heard, l.status = true, int(status)
		l.beginHead()
		for _, field := range f.RegularFields() {
			l.addField([]byte(field.Name), []byte(field.Value))
		}
		if l.beginBody(); l.stream {
			l.expiry = l.limits.afterHearing(clock.Now())
		}
	}
	if f.StreamEnded() {
		c.onEnd(l)
	}
}

func (c *http2Conn) onData(l *http2Lane, f *http2.DataFrame) {
	if l.status < http.StatusOK {
		c.cancel(l, errBadHTTP2)
		return
	}
	if len(f.Data()) > 0 {
		if l.take(f.Data()); l.stream {
			l.expiry = l.limits.afterHearing(clock.Now())
		}
	}
	if f.StreamEnded() {
		c.onEnd(l)
	} else {
		c.acknowledge(l.id, &l.unacknowledged, f.Length)
	}
}

func (c *http2Conn) onEnd(l *http2Lane) {
	var err error
	switch length, ok := parseLength(l.fields[contentLength].value); {
	case l.status < http.StatusOK, ok && length < l.bodyBytes:
		err = errBadHTTP2
	case ok && length > l.bodyBytes && !l.bodiless():
		err = io.ErrUnexpectedEOF
	}
	if l.uploading {
		c.cancel(l, err)
	} else {
		c.end(l, err)
	}
}

// acknowledge widens a window again once half of it is used.
func (c *http2Conn) acknowledge(id uint32, used *uint32, more uint32) {
	if *used += more; *used >= receiveWindow/2 {
		_ = c.framer.WriteWindowUpdate(id, *used)
		*used = 0
		c.kick()
	}
}

func (c *http2Conn) onSettings(f *http2.SettingsFrame) error {
	if f.IsAck() {
		return nil
	}
	if c.unsent.Len() >= 16*maxUnsent {
		return errBadHTTP2 // it asks for acknowledgements, and reads none
	}
	err := f.ForeachSetting(func(s http2.Setting) error {
		if s.Valid() != nil {
			return errBadHTTP2
		}
		switch s.ID {
		case http2.SettingMaxConcurrentStreams:
			c.pool.setLimit(c, s.Val)
		case http2.SettingMaxFrameSize:
			c.frameSize = int(s.Val)
		case http2.SettingHeaderTableSize:
			c.encoder.SetMaxDynamicTableSize(s.Val)
		case http2.SettingInitialWindowSize:
			for _, l := range c.streams {
				l.sendWindow += int64(s.Val) - c.streamWindow
			}
			c.streamWindow = int64(s.Val)
			c.signalUploads()
		default:
		}
		return nil
	})
	_ = c.framer.WriteSettingsAck()
	c.kick()
	return err
}

func (c *http2Conn) onGoAway(f *http2.GoAwayFrame) {
	c.drain()
	for id, l := range c.streams {
		switch {
		case id <= f.LastStreamID:
		case f.LastStreamID == 0: // this connection served nothing, and the next may not either
			c.end(l, errRefused)
		default:
			c.end(l, errPastGoAway)
		}
	}
}
