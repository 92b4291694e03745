//go:build !portable

package clock

import (
	"fmt"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Alarm wakes one goroutine at a set time. Go's own timers are up to a
// millisecond late in an idle Linux process; a timerfd in the network poller
// is late by tens of microseconds.
type Alarm struct {
	fd   uintptr
	file *os.File
	raw  syscall.RawConn
}

// NewAlarm returns an alarm that is not set.
func NewAlarm() (*Alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("creating a timer: %w", err)
	}
	file := os.NewFile(uintptr(fd), "alarm")
	raw, err := file.SyscallConn()
	return &Alarm{uintptr(fd), file, raw}, err
}

// Set replaces the time at which the alarm rings. It must not be called after Close.
func (a *Alarm) Set(at time.Duration) {
	setting := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(max(1, at-Now())))} // zero would disarm it
	// This cannot block, and cannot fail for an open timer and a positive time.
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, a.fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
}

// Run calls ring at once, and again whenever the alarm rings, until ring
// returns true. It may also call ring early.
func (a *Alarm) Run(ring func() (done bool)) {
	// The timer is never read: the poller is edge-triggered, and Set clears it.
	_ = a.raw.Read(func(uintptr) bool { return ring() })
}

// Close releases the alarm once Run has returned.
func (a *Alarm) Close() { _ = a.file.Close() }
