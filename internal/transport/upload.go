package transport

import (
	"io"
	"time"

	"stampede/internal/clock"
)

// closePollInterval is how often an upload checks for a close, after a response that announced one.
const closePollInterval = 2 * time.Millisecond

// upload is an HTTP/1.1 request that is written while its response is read.
type upload struct {
	conn *http1Conn
	done chan struct{}
	err  error
}

func (c *http1Conn) startUpload(write func(io.Writer) error) *upload {
	u := &upload{conn: c, done: make(chan struct{})}
	c.socket.holding = false
	go func() {
		defer close(u.done)
		u.err = write(c.stream)
	}()
	return u
}

// finish is called once the response is complete, and waits for the rest of the
// request if the server wants it. A server that said it would close the
// connection, and does, has declined the rest: sentAll is then false, with no error.
func (u *upload) finish(status int, closes bool, expiry time.Duration) (sentAll bool, err error) {
	for !u.ended() {
		wait := expiry - clock.Now()
		switch {
		case !wantsRestOfBody(status), closes && !u.conn.isOpenAndSilent():
			return false, nil
		case wait <= 0:
			return false, errUploadTimeout
		case closes:
			wait = closePollInterval
		}
		select {
		case <-u.done:
		case <-time.After(wait):
		}
	}
	if u.err != nil && wantsRestOfBody(status) && !closes {
		return false, errUploadCut
	}
	return u.err == nil, nil
}

func (u *upload) ended() bool {
	select {
	case <-u.done:
		return true
	default:
		return false
	}
}

// stop breaks off any writing, and waits until it has ended.
func (u *upload) stop() {
	_ = u.conn.socket.SetWriteDeadline(longAgo)
	<-u.done
	_ = u.conn.socket.SetWriteDeadline(time.Time{})
}
