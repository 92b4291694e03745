package transport

import (
	"encoding/binary"
	"time"

	"golang.org/x/net/http2"
)

// minProbeTimeout is the least time that a connection is given to acknowledge a probe.
const minProbeTimeout = 100 * time.Millisecond

// probeIfSilent tells a slow server from a connection that has silently died,
// as one does when a gateway forgets it. received is an earlier value of
// c.framesReceived. If no frame has come since, it asks for an acknowledgement,
// and if nothing comes within timeout, the connection takes no more streams.
func (c *http2Conn) probeIfSilent(received uint64, timeout time.Duration) {
	if c.framesReceived != received || c.probing || c.draining {
		return
	}
	// gRPC servers close a connection that is pinged again and again with no
	// response in between. So later probes are empty settings, which must also be acknowledged.
	if c.pinged {
		_ = c.framer.WriteSettings()
	} else {
		_ = c.framer.WritePing(false, [8]byte{})
	}
	c.probing = true
	c.pinged = true
	c.requestFlush()
	time.AfterFunc(max(timeout, minProbeTimeout+4*c.rtt), func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.probing = false
		if c.framesReceived == received {
			c.drain()
		}
	})
}

// confirmUpload follows the last frame of a body with a ping, on a stream whose response
// came early. The acknowledgement is the only sign that the server has read the body.
func (c *http2Conn) confirmUpload(s *http2Stream) {
	var data [8]byte
	binary.BigEndian.PutUint32(data[:], s.id)
	_ = c.framer.WritePing(false, data)
}

func (c *http2Conn) onPing(f *http2.PingFrame) {
	if f.IsAck() {
		if s := c.streams[binary.BigEndian.Uint32(f.Data[:])]; s != nil && s.awaitsConfirmation() {
			c.end(s, nil)
		}
	} else if c.unsent.Len() < 2*maxUnsent {
		_ = c.framer.WritePing(true, f.Data)
		c.requestFlush()
	}
}
