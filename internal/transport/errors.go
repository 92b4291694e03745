package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/net/http2"

	"stampede/internal/message"
	"stampede/internal/outcome"
)

type dialError struct{ error }

func (e *dialError) Unwrap() error { return e.error }

type handshakeError struct{ error }

func (e *handshakeError) Unwrap() error { return e.error }

// malformedError says which rule of HTTP an answer broke.
type malformedError string

func (e malformedError) Error() string { return string(e) }

// streamResetError is the code with which an HTTP/2 server gave up on a request.
type streamResetError http2.ErrCode

func (e streamResetError) Error() string {
	return "the server reset the stream: " + http2.ErrCode(e).String()
}

var (
	errCancelled = errors.New("the run ended before the answer came")
	errTimeout   = errors.New("no whole answer came in time")
	errClosed    = errors.New("the server closed the connection without answering")
	errNotHTTP   = errors.New("the answer was not valid HTTP")
	errNotHTTP2  = errors.New("the server does not offer HTTP/2; try --http 1.1")
	errNotHTTP1  = errors.New("the server does not offer HTTP/1.1; try --http 2")
	errNotTLS    = errors.New("the server does not speak TLS; try http://")

	errHandshakeRefused = errors.New("the server refused the handshake; it may want a client certificate (--cert), or older TLS or ciphers (-k)")
)

// classError is an error that knows its class.
type classError struct {
	class outcome.Outcome
	text  string
}

func (e classError) Error() string { return e.text }

var (
	errTruncated    = classError{outcome.Truncated, "the connection ended in the middle of the answer"}
	errEventCut     = classError{outcome.Truncated, "the stream ended in the middle of an event"}
	errEncodingCut  = classError{outcome.Truncated, "the stream ended before its compressed data did"}
	errNoGRPCStatus = classError{outcome.Truncated, "the gRPC response ended without a grpc-status"}
	errErrorEvent   = classError{outcome.StreamError, "the stream carried an error event"}
	errNoEvents     = classError{outcome.StreamError, "the stream ended without any event"}

	errUploadCut     = classError{outcome.Truncated, "the server responded early, and then broke off the upload"}
	errUploadTimeout = classError{outcome.Timeout, "the server responded early, and did not take the whole upload in time"}
	errNoSettings    = classError{outcome.Closed, "the server closed the connection before it sent its HTTP/2 settings"}
	errNoResend      = classError{outcome.Cancelled, "the server did not process the request, and --max-attempts allows no resend"}
)

// fail sorts err into its class.
func (n *Network) fail(reply *message.Response, err error) {
	reply.Outcome, reply.Err = classify(err, reply.Heard)
	reply.Err = withoutAddresses(reply.Err)
	if n.ctx.Err() != nil {
		reply.Outcome, reply.Err = outcome.Cancelled, errCancelled
	}
}

// withoutAddresses leaves out the names and addresses that an error repeats,
// since they may have come from a variable.
func withoutAddresses(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("looking up the name: " + lookup.Err)
	}
	if is[x509.HostnameError](err) {
		return errors.New("the server's certificate is for another name")
	}
	if is[x509.UnknownAuthorityError](err) {
		return errors.New("the server's certificate is signed by an unknown authority; give its CA with --cacert, or use -k")
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%s: %w", op.Op, op.Err)
	}
	return err
}

// Failure is an error of a Relay, with its class.
type Failure struct {
	Outcome outcome.Outcome
	Written bool
	error
}

// explain turns an error into a Failure, which quotes nothing of the answer.
func (n *Network) explain(err error, written bool) error {
	var reply message.Response
	n.fail(&reply, err)
	return Failure{reply.Outcome, written, reply.Err}
}

func classify(err error, heard bool) (outcome.Outcome, error) {
	if known, ok := errors.AsType[classError](err); ok {
		return known.class, known
	}
	timedOut, ended, reset := isTimeout(err), isEOF(err), isAny(err, resetErrors)
	switch {
	case is[grpcError](err):
		return outcome.GRPCError, err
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
	case heard && is[streamResetError](err):
		return outcome.Truncated, err
	case heard:
		return outcome.Truncated, errTruncated
	case reset || is[streamResetError](err):
		return outcome.Reset, err
	case ended && !is[*dialError](err):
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

func isTimeout(err error) bool {
	return errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

func isEOF(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// isHangUp reports whether the server closed or reset the connection.
func isHangUp(err error) bool { return isEOF(err) || isAny(err, resetErrors) }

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
