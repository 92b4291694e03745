package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"stampede/internal/outcome"
)

type dialError struct{ error }

func (e *dialError) Unwrap() error { return e.error }

type handshakeError struct{ error }

func (e *handshakeError) Unwrap() error { return e.error }

// malformedError says which rule of HTTP an answer broke.
type malformedError string

func (e malformedError) Error() string { return string(e) }

var (
	errCancelled = errors.New("the run ended before the answer came")
	errTimeout   = errors.New("no whole answer came in time")
	errClosed    = errors.New("the server closed the connection without answering")
	errTruncated = errors.New("the connection ended in the middle of the answer")
	errNotHTTP   = errors.New("the answer was not valid HTTP")
	errNotTLS    = errors.New("the server does not speak TLS; try http://")
)

// fail sorts err into its class.
func (n *Network) fail(reply *Reply, err error) {
	reply.Outcome, reply.Err = classify(err, reply.Heard)
	if n.ctx.Err() != nil {
		reply.Outcome, reply.Err = outcome.Cancelled, errCancelled
	}
}

// explain turns an error of net/http into one that quotes nothing of the answer.
func (n *Network) explain(err error) error {
	var reply Reply
	n.fail(&reply, err)
	return reply.Err
}

func classify(err error, heard bool) (outcome.Outcome, error) {
	timedOut := errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded)
	ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	reset := isAny(err, resetErrors)
	switch {
	case isAny(err, descriptorErrors):
		return outcome.OutOfDescriptors, err
	case isAny(err, portErrors):
		return outcome.OutOfPorts, err
	case is[*net.DNSError](err):
		return outcome.DNS, err
	case timedOut && (is[*dialError](err) || is[*handshakeError](err)):
		return outcome.Timeout, err
	case timedOut:
		return outcome.Timeout, errTimeout
	case isAny(err, refusedErrors):
		return outcome.Refused, err
	case is[malformedError](err):
		return outcome.Malformed, err
	case heard:
		return outcome.Truncated, errTruncated
	case reset:
		return outcome.Reset, err
	case ended:
		return outcome.Closed, errClosed
	case is[*handshakeError](err) && is[tls.RecordHeaderError](err):
		return outcome.TLS, errNotTLS
	case is[*handshakeError](err) || isAlert(err):
		return outcome.TLS, err
	case is[*dialError](err):
		return outcome.Unreachable, err
	case is[*net.OpError](err) || is[syscall.Errno](err):
		return outcome.Reset, err
	}
	return outcome.Malformed, errNotHTTP // net/http's own text would quote the answer
}

// isAlert finds a TLS alert. In TLS 1.3 the one that refuses a client's
// certificate comes after the handshake.
func isAlert(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "remote error" || op.Op == "local error")
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func isAny(err error, targets []error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}
