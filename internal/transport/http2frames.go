package transport

import (
	"io"
	"net/http"

	"golang.org/x/net/http2"
)

// onFrame handles one frame. The caller must hold c.mu. An error ends the connection.
func (c *http2Conn) onFrame(frame http2.Frame) error {
	s := c.streams[frame.Header().StreamID]
	switch f := frame.(type) {
	case *http2.MetaHeadersFrame:
		if s != nil {
			c.onHeaders(s, f)
		}
	case *http2.DataFrame:
		c.replenishWindow(0, &c.unacknowledged, f.Length, receiveWindow)
		if s != nil {
			c.onData(s, f)
		}
	case *http2.RSTStreamFrame:
		if s != nil {
			c.onReset(s, f.ErrCode)
		}
	case *http2.WindowUpdateFrame:
		if f.StreamID == 0 {
			c.sendWindow += int64(f.Increment)
			c.signalUploads()
		} else if s != nil {
			s.sendWindow += int64(f.Increment)
			s.handler.signal()
		}
	case *http2.SettingsFrame:
		return c.onSettings(f)
	case *http2.PingFrame:
		c.onPing(f)
	case *http2.GoAwayFrame:
		c.onGoAway(f)
	case *http2.PushPromiseFrame:
		return errBadHTTP2
	}
	return nil
}

func (c *http2Conn) onHeaders(s *http2Stream, f *http2.MetaHeadersFrame) {
	c.pinged = false
	isTrailers := s.status >= http.StatusOK
	status, ok := parseUint([]byte(f.PseudoValue("status")), 10)
	valid := ok && status >= http.StatusContinue && status <= 999
	if isTrailers {
		valid = f.StreamEnded() && !s.responded
	}
	switch {
	case !valid || f.Truncated:
		c.cancel(s, errBadHTTP2)
		return
	case isTrailers:
		s.handler.onTrailers(f.RegularFields())
	default:
		s.status = int(status)
		s.contentLength = declaredLength(f)
		s.handler.onHead(s.status, f.RegularFields())
	}
	if f.StreamEnded() {
		c.onResponded(s)
	}
}

// declaredLength returns the Content-Length in a response's headers, or -1.
func declaredLength(f *http2.MetaHeadersFrame) int64 {
	for _, field := range f.RegularFields() {
		if field.Name == "content-length" {
			if length, ok := parseLength([]byte(field.Value)); ok {
				return length
			}
		}
	}
	return -1
}

func (c *http2Conn) onData(s *http2Stream, f *http2.DataFrame) {
	if s.status < http.StatusOK || s.responded {
		c.cancel(s, errBadHTTP2)
		return
	}
	consumed := f.Length // padding too
	if part := f.Data(); len(part) > 0 {
		s.bodyLength += int64(len(part))
		if !s.handler.onData(part) {
			consumed -= uint32(len(part))
		}
	}
	switch {
	case s.done != 0: // the handler cancelled the stream
	case f.StreamEnded():
		c.onResponded(s)
	default:
		c.acknowledge(s, consumed)
	}
}

// onResponded handles the end of a response.
func (c *http2Conn) onResponded(s *http2Stream) {
	var err error
	switch {
	case s.status < http.StatusOK, s.contentLength >= 0 && s.contentLength < s.bodyLength:
		err = errBadHTTP2
	case s.contentLength > s.bodyLength && !hasNoBody(s.status, s.headRequest):
		err = io.ErrUnexpectedEOF
	}
	switch {
	case !s.uploading:
		c.end(s, err)
	case err == nil && wantsRestOfBody(s.status) && !s.endsWithResponse:
		s.responded = true
		s.handler.signal()
	default:
		c.cancel(s, err)
	}
}

func (c *http2Conn) onReset(s *http2Stream, code http2.ErrCode) {
	if s.responded && code == http2.ErrCodeNo { // how a server declines the rest of a body (RFC 9113, 8.1)
		c.end(s, nil)
	} else {
		c.end(s, streamResetError(code))
	}
}

// acknowledge records that bytes of a response have been consumed, so that the server may send more.
func (c *http2Conn) acknowledge(s *http2Stream, consumed uint32) {
	c.replenishWindow(s.id, &s.unacknowledged, consumed, c.pool.network.streamWindow)
}

// replenishWindow adds more to used, and sends a WINDOW_UPDATE once half of the window is used.
func (c *http2Conn) replenishWindow(id uint32, used *uint32, more, window uint32) {
	*used += more
	if *used >= window/2 {
		_ = c.framer.WriteWindowUpdate(id, *used)
		*used = 0
		c.requestFlush()
	}
}

func (c *http2Conn) onSettings(f *http2.SettingsFrame) error {
	if f.IsAck() {
		return nil
	}
	if c.unsent.Len() >= 16*maxUnsent {
		return errBadHTTP2 // the server keeps sending settings, and reads none of the acknowledgements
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
			for _, stream := range c.streams {
				stream.sendWindow += int64(s.Val) - c.streamWindow
			}
			c.streamWindow = int64(s.Val)
			c.signalUploads()
		default:
		}
		return nil
	})
	_ = c.framer.WriteSettingsAck()
	c.requestFlush()
	return err
}

func (c *http2Conn) onGoAway(f *http2.GoAwayFrame) {
	c.drain()
	for id, s := range c.streams {
		switch {
		case id <= f.LastStreamID: // the server will still respond
		case f.LastStreamID == 0: // this connection served nothing, and the next may not either
			c.end(s, errStreamRefused)
		default:
			c.end(s, errPastGoAway)
		}
	}
}
