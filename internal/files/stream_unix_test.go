//go:build unix

package files

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"stampede/internal/testkit"
)

func pipe(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pipe")
	testkit.NoError(t, syscall.Mkfifo(path, 0o600))
	return path
}

var megabyte = bytes.Repeat([]byte("x"), 1<<20)

func TestABlockingStreamLosesNothing(t *testing.T) {
	path := pipe(t)
	read := make(chan int)
	go func() {
		data, _ := os.ReadFile(path)
		read <- len(data)
	}()
	s := NewStream(path, true)
	for range 50 {
		_, err := s.Write(megabyte)
		testkit.NoError(t, err)
	}
	testkit.NoError(t, s.Close())
	testkit.Equal(t, "bytes", <-read, 50<<20)
}

func TestAStreamThatFallsBehindEndsAndKeepsWhatItHad(t *testing.T) {
	path := pipe(t)
	s := NewStream(path, false)
	accepted := 0
	for range 50 {
		n, _ := s.Write(megabyte)
		accepted += n
	}
	closed := make(chan error)
	go func() { closed <- s.Close() }()
	testkit.Equal(t, "bytes accepted", accepted, maxBacklog)
	testkit.Equal(t, "bytes read", len(testkit.Read(t, path)), maxBacklog)
	testkit.ErrorContains(t, <-closed, "could not be written as fast")
}
