package fault

import (
	"net/http"

	"stampede/internal/spec"
)

// reset breaks the connection before any work is done, as a crashed process does.
type reset struct{}

func readReset(*spec.Spec) func() behavior { return stateless(reset{}) }

func (reset) meet(m *Model, r *Request) {
	r.Answer.Delivery = Reset
	m.answer(r, http.StatusServiceUnavailable) // any status but zero, so that it is not served
}
