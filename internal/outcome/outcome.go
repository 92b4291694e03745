// Package outcome names how an attempt ended: an HTTP status or an error class.
package outcome

import (
	"slices"
	"strconv"
)

// Outcome is a status from 100 to 999, or one of the classes below.
type Outcome uint16

// None means that no attempt was made.
const None Outcome = 0

// The fixed set of error classes.
const (
	Timeout          Outcome = 1000 + iota // no whole response in time
	Refused                                // nothing listens at the address
	Unreachable                            // no route, or another failure to connect
	DNS                                    // the name did not resolve
	TLS                                    // the handshake or the certificate failed
	Reset                                  // reset before any response
	Closed                                 // closed before any response
	Truncated                              // the response was cut short
	Malformed                              // the response was not HTTP
	StreamError                            // an event stream carried an error event, or no event at all
	GRPCError                              // a gRPC status other than OK
	Cancelled                              // stampede stopped waiting, because the run ended
	OutOfPorts                             // this machine had no local port left
	OutOfDescriptors                       // this process had no file descriptor left

	// Count is one more than the highest outcome, for tables indexed by outcome.
	Count
)

var classNames = [Count - Timeout]string{
	"timeout", "refused", "unreachable", "dns", "tls", "reset", "closed",
	"truncated", "malformed", "stream-error", "grpc-error", "cancelled", "out-of-ports", "out-of-descriptors",
}

func (o Outcome) String() string {
	if o >= Timeout {
		return classNames[o-Timeout]
	}
	return strconv.Itoa(int(o))
}

// Parse is the inverse of String. It returns None for any other text.
func Parse(name string) Outcome {
	if class := slices.Index(classNames[:], name); class >= 0 {
		return Timeout + Outcome(class)
	}
	status, err := strconv.Atoi(name)
	if err != nil || status < 100 || status >= int(Timeout) {
		return None
	}
	return Outcome(status)
}

// IsStatus reports whether a whole response arrived.
func (o Outcome) IsStatus() bool { return o != None && o < Timeout }

// IsSuccess reports whether o is 2xx or 304. Other redirects are not: one to a
// login page must not count as the API working.
func (o Outcome) IsSuccess() bool { return o.Is2xx() || o == 304 }

// Is2xx is for the rules of HTTP and of libraries that go by the class of a status. To judge an attempt, use IsSuccess.
func (o Outcome) Is2xx() bool { return o/100 == 2 }

// LeadsOn reports whether o is a redirect or a change of protocol, after which a client goes on with the same attempt.
func (o Outcome) LeadsOn() bool { return o/100 == 3 || o == 101 }

// AllowsBody reports whether a response with this status can have a body.
func (o Outcome) AllowsBody() bool { return o >= 200 && o != 204 && o != 304 }

// IsLocal reports whether stampede's own machine, not the target, is at fault.
func (o Outcome) IsLocal() bool { return o == OutOfPorts || o == OutOfDescriptors }
