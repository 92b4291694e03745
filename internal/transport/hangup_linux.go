//go:build !portable && !386

package transport

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// hangupWatcher tells sockets when their servers have closed.
//
// Go's poller wakes a reader only once for a response and a close that arrive
// together. A socketIO reads the response, and does not read again until it is
// woken, so it would never learn of the close. The watcher has an epoll set of
// its own that asks only about closes, and so costs nothing for each request.
type hangupWatcher struct {
	epoll   *os.File // nil if it could not be created, in which case no socket is watched
	fd      int
	running sync.WaitGroup

	mu      sync.Mutex
	sockets map[int32]*socketIO
	lastKey int32
	started bool
}

// add reports whether s is being watched when it returns.
func (h *hangupWatcher) add(s *socketIO) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.started {
		h.start()
	}
	if h.epoll == nil {
		return false
	}
	h.lastKey++
	var ctlErr error
	err := s.raw.Control(func(fd uintptr) {
		event := unix.EpollEvent{Events: unix.EPOLLRDHUP | unix.EPOLLONESHOT, Fd: h.lastKey}
		ctlErr = unix.EpollCtl(h.fd, unix.EPOLL_CTL_ADD, int(fd), &event)
	})
	if err != nil || ctlErr != nil {
		return false
	}
	s.key = h.lastKey
	h.sockets[s.key] = s
	return true
}

// remove forgets s. Closing its socket takes that out of the epoll set.
func (h *hangupWatcher) remove(s *socketIO) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.sockets, s.key)
}

func (h *hangupWatcher) start() {
	h.started = true
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return
	}
	_ = unix.SetNonblock(fd, true) // so that Go's poller waits on it
	h.fd = fd
	h.epoll = os.NewFile(uintptr(fd), "epoll")
	h.sockets = map[int32]*socketIO{}
	raw, _ := h.epoll.SyscallConn() // fails only for a nil file
	h.running.Go(func() { _ = raw.Read(h.notify) })
}

// notify runs whenever the epoll set has events. It always returns false, so the read lasts until close.
func (h *hangupWatcher) notify(fd uintptr) (done bool) {
	var events [64]unix.EpollEvent
	for {
		n, _ := unix.EpollWait(int(fd), events[:], 0)
		if n <= 0 {
			return false
		}
		h.mu.Lock()
		for _, event := range events[:n] {
			if s := h.sockets[event.Fd]; s != nil {
				s.closed.Store(true)
				_ = s.conn.SetReadDeadline(longAgo) // wakes the reader, which renews its deadline and finds the close
			}
		}
		h.mu.Unlock()
	}
}

func (h *hangupWatcher) close() {
	h.mu.Lock()
	epoll := h.epoll
	h.epoll = nil
	h.started = true // so that add does not start it again
	h.mu.Unlock()
	if epoll != nil {
		_ = epoll.Close()
	}
	h.running.Wait()
}
