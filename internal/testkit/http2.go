package testkit

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// RawHTTP2Frames starts an HTTP/2 server that runs script for each frame, and returns its URL.
// Apart from that, the server only acknowledges pings and settings.
func RawHTTP2Frames(t testing.TB, script func(*http2.Framer, http2.Frame)) string {
	return RawServer(t, func(c Conn) {
		_, _ = io.CopyN(io.Discard, c, int64(len(http2.ClientPreface)))
		f := http2.NewFramer(c, c)
		_ = f.WriteSettings()
		for {
			frame, err := f.ReadFrame()
			if err != nil {
				return
			}
			script(f, frame)
			if ping, ok := frame.(*http2.PingFrame); ok {
				_ = f.WritePing(true, ping.Data)
			} else if settings, ok := frame.(*http2.SettingsFrame); ok && !settings.IsAck() {
				_ = f.WriteSettingsAck()
			}
		}
	})
}

// RawHTTP2 is like RawHTTP2Frames, but runs script only for the HEADERS frame of each request.
func RawHTTP2(t testing.TB, script func(f *http2.Framer, id uint32)) string {
	return RawHTTP2Frames(t, func(f *http2.Framer, frame http2.Frame) {
		if frame.Header().Type == http2.FrameHeaders {
			script(f, frame.Header().StreamID)
		}
	})
}

// WriteHead writes a HEADERS frame. fields alternates names and values. If end is set, the frame ends its stream.
func WriteHead(f *http2.Framer, id uint32, end bool, fields ...string) {
	var block bytes.Buffer
	for pair := range slices.Chunk(fields, 2) {
		_ = hpack.NewEncoder(&block).WriteField(hpack.HeaderField{Name: pair[0], Value: pair[1], Sensitive: true})
	}
	_ = f.WriteHeaders(http2.HeadersFrameParam{StreamID: id, BlockFragment: block.Bytes(), EndHeaders: true, EndStream: end})
}
