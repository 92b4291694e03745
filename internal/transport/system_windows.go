package transport

import "golang.org/x/sys/windows"

var (
	refusedErrors    = []error{windows.WSAECONNREFUSED}
	resetErrors      = []error{windows.WSAECONNRESET, windows.WSAECONNABORTED}
	portErrors       = []error{windows.WSAEADDRINUSE, windows.WSAENOBUFS}
	descriptorErrors = []error{windows.WSAEMFILE}
)

// DescriptorLimit is how many files and sockets this process may have open.
func DescriptorLimit() int { return 1 << 24 }
