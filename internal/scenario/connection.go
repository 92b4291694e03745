package scenario

import (
	"stampede/internal/spec"
	"stampede/internal/transport"
)

// Connection reads the options of GroupConnection by themselves.
func Connection(in Input) (transport.Options, error) {
	r := &reader{in: in}
	options := r.connection()
	return options, r.err
}

func (r *reader) connection() transport.Options {
	return transport.Options{Insecure: get(r, "insecure", false, spec.Bool)}
}
