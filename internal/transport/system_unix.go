//go:build unix

package transport

import "syscall"

var (
	refusedErrors    = []error{syscall.ECONNREFUSED}
	resetErrors      = []error{syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE}
	portErrors       = []error{syscall.EADDRNOTAVAIL, syscall.EADDRINUSE}
	descriptorErrors = []error{syscall.EMFILE, syscall.ENFILE}
)

// DescriptorLimit is how many files and sockets this process may have open.
func DescriptorLimit() int {
	const plenty = 1 << 24
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return plenty
	}
	return int(min(limit.Cur, plenty))
}
