package transport

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// grpcError is a gRPC status other than OK. It comes with an HTTP status of 200.
type grpcError int64

const grpcUnknown grpcError = 2

var grpcNames = [...]string{
	"OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS",
	"PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE",
	"UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED",
}

func (e grpcError) Error() string {
	if int(e) >= len(grpcNames) {
		return fmt.Sprintf("grpc-status %d", e)
	}
	return fmt.Sprintf("grpc-status %d (%s)", e, grpcNames[e])
}

// grpcFailure returns the error that a complete 2xx response reports in its grpc-status, or nil.
func (r *responseCollector) grpcFailure() error {
	status := r.fields[grpcStatus]
	if !status.present {
		lacksTrailers := r.format == grpcWebBody && !r.grpcWeb.ended
		if r.format == grpcBody || lacksTrailers {
			return errNoGRPCStatus
		}
		return nil
	}
	for text := range bytes.SplitSeq(status.value, []byte(",")) {
		switch code, ok := parseUint(trimSpace(text), 10); {
		case !ok:
			return grpcUnknown
		case code != 0:
			return grpcError(code)
		}
	}
	return nil
}

const (
	grpcPrefixSize   = 5 // a byte of flags, and a length
	grpcTrailersFlag = 0x80
	maxGRPCTrailers  = 64 << 10
)

// grpcWebScanner finds the trailers of gRPC-Web, which are the last frame of its body.
type grpcWebScanner struct {
	prefix   []byte // of the current frame
	left     int64  // bytes of that frame still to come, once its prefix is complete
	trailers []byte
	ended    bool // a whole frame of trailers has come, even one that cannot be read
}

func (s *grpcWebScanner) reset() {
	*s = grpcWebScanner{prefix: s.prefix[:0], trailers: s.trailers[:0]}
}

func (s *grpcWebScanner) scan(part []byte) {
	for len(part) > 0 {
		if len(s.prefix) < grpcPrefixSize {
			s.prefix = append(s.prefix, part[0])
			part = part[1:]
			if len(s.prefix) < grpcPrefixSize {
				continue
			}
			s.left = int64(binary.BigEndian.Uint32(s.prefix[1:]))
		}
		n := int(min(s.left, int64(len(part))))
		if s.prefix[0] == grpcTrailersFlag { // and not compressed
			s.trailers = append(s.trailers, part[:min(n, maxGRPCTrailers-len(s.trailers))]...)
		}
		s.left -= int64(n)
		part = part[n:]
		if s.left == 0 {
			s.ended = s.prefix[0]&grpcTrailersFlag != 0
			s.prefix = s.prefix[:0]
		}
	}
}
