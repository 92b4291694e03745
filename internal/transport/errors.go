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

// malformedError says which rule of HTTP a response broke.
type malformedError string

func (e malformedError) Error() string { return string(e) }

// streamResetError is the code with which an HTTP/2 server gave up on a request.
type streamResetError http2.ErrCode

func (e streamResetError) Error() string {
	return "the server reset the stream: " + http2.ErrCode(e).String()
}

var (
	errCancelled = errors.New("the run ended before the response came")
	errTimeout   = errors.New("the response did not arrive in full before the timeout")
	errClosed    = errors.New("the server closed the connection without responding")
	errNotHTTP   = errors.New("the response was not valid HTTP")
	errNotHTTP2  = errors.New("the server does not offer HTTP/2; try --http 1.1")
	errNotHTTP1  = errors.New("the server does not offer HTTP/1.1; try --http 2")
	errNotTLS    = errors.New("the server does not speak TLS; try http://")

	errHandshakeRefused = errors.New("the server refused the handshake; " +
		"it may want a client certificate (--cert), or older TLS or ciphers (-k)")
)

// outcomeError is an error that always leads to the same outcome.
type outcomeError struct {
	outcome outcome.Outcome
	text    string
}

func (e outcomeError) Error() string { return e.text }

var (
	errTruncated    = outcomeError{outcome.Truncated, "the connection ended in the middle of the response"}
	errEventCut     = outcomeError{outcome.Truncated, "the stream ended in the middle of an event"}
	errEncodingCut  = outcomeError{outcome.Truncated, "the stream ended before its compressed data did"}
	errNoGRPCStatus = outcomeError{outcome.Truncated, "the gRPC response ended without a grpc-status"}
	errErrorEvent   = outcomeError{outcome.StreamError, "the stream carried an error event"}
	errNoEvents     = outcomeError{outcome.StreamError, "the stream ended without any event"}

	errUploadCut     = outcomeError{outcome.Truncated, "the server responded early, and then broke off the upload"}
	errUploadTimeout = outcomeError{outcome.Timeout, "the server responded early, but did not read the whole upload in time"}
	errNoSettings    = outcomeError{outcome.Closed, "the server closed the connection before it sent its HTTP/2 settings"}
	errNoResend      = outcomeError{
		outcome.Cancelled, "the server did not process the request, and resending it would exceed --max-attempts",
	}
)

// fail sets the outcome and the error of an attempt that ended with err.
func (n *Network) fail(response *message.Response, err error) {
	response.Outcome, response.Err = classify(err, response.Heard)
	response.Err = withoutAddresses(response.Err)
	if n.ctx.Err() != nil {
		response.Outcome = outcome.Cancelled
		response.Err = errCancelled
	}
}

// withoutAddresses removes host names and addresses from an error, because they
// may have come from an environment variable that holds a secret.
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

// Failure is the type of every error that Relay.RoundTrip returns.
type Failure struct {
	Outcome outcome.Outcome
	Written bool // the server may have seen the request
	error
}

// asFailure turns an error into a Failure, which quotes nothing from the response.
func (n *Network) asFailure(err error, written bool) error {
	var response message.Response
	n.fail(&response, err)
	return Failure{Outcome: response.Outcome, Written: written, error: response.Err}
}

// classify returns the outcome that err stands for, and the error to show for it.
// heard says whether any of the response had arrived.
func classify(err error, heard bool) (outcome.Outcome, error) {
	if known, ok := errors.AsType[outcomeError](err); ok {
		return known.outcome, known
	}
	timedOut := isTimeout(err)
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
	case isAny(err, resetErrors) || is[streamResetError](err):
		return outcome.Reset, err
	case isEOF(err) && !is[*dialError](err):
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
	return outcome.Malformed, errNotHTTP // net/http's own text would quote the response
}

func isTimeout(err error) bool {
	return errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

func isEOF(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// isHangUp reports whether the server closed or reset the connection.
func isHangUp(err error) bool { return isEOF(err) || isAny(err, resetErrors) }

// isAlert reports whether err is a TLS alert. In TLS 1.3, the alert that refuses
// a client's certificate comes after the handshake.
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
