package request

import (
	"crypto/rand"
	"net/http"
	"strconv"
	"time"
	"unsafe"

	"stampede/internal/message"
	"stampede/internal/request/check"
	"stampede/internal/request/template"
)

// Source makes the requests of one run. A request depends only on its call's
// number and when that was due, so a waiting call need not keep its own.
type Source struct {
	*Set
	run        *template.Run
	callPrefix string
	keyed      func(*Request) bool
}

// NewSource starts a run. keyed, if not nil, says which requests get an idempotency key.
func NewSource(set *Set, seed uint64, keyed func(*Request) bool) *Source {
	run := template.NewRun(seed, set.Rows, set.lap())
	run.SkippedRows = set.skipped
	return &Source{Set: set, run: run, callPrefix: message.CallHeader + ": " + rand.Text()[:8] + "-", keyed: keyed}
}

// Traits is what it takes to judge a request's response, and to decide whether it is safe to retry.
type Traits struct {
	Name       uint16 // an index into Set.Names
	Idempotent bool
	Keyed      bool // it is sent with an idempotency key
	// OwnIdentity says that a server tells its calls apart by headers of the user's, which several calls may share.
	OwnIdentity bool
	Checks      check.Set
}

// Draft is a request as it is sent. Each sender reuses one, to save allocating.
type Draft struct {
	message.Request
	Traits

	addKey               bool
	request              *compiled
	call                 template.Call
	target, header, body []byte
}

// Name is the index in Set.Names of the request that a call makes.
func (s *Source) Name(call int64) uint16 { return s.pick(max(call, -call)).name }

// Origin is where a call goes.
func (s *Source) Origin(call int64) message.Origin { return s.pick(max(call, -call)).origin }

// Pick fills in the method and the Traits of the request that a call makes, which is quicker than Render.
func (s *Source) Pick(call int64, d *Draft) {
	r := s.pick(max(call, -call))
	if d.request == r {
		return
	}
	d.request = r
	d.addKey = s.keyed != nil && s.keyed(r.Request)
	d.Method = r.Method
	d.KeepHeader = r.Checks.NeedsHeaderOrBody()
	d.KeepBody = r.Checks.NeedsBody()
	d.Traits = Traits{
		Name:        r.name,
		Idempotent:  r.Idempotent(),
		Keyed:       d.addKey || r.Keyed(),
		OwnIdentity: !d.addKey && r.callsMayLookAlike(),
		Checks:      r.Checks,
	}
}

// callsMayLookAlike reports whether the user's headers replace stampede's with ones that may be the same for several calls.
func (r *compiled) callsMayLookAlike() bool {
	if r.Keyed() {
		return !r.key[0].value.Unique()
	}
	return r.ownCall
}

// Render fills d with a call's request.
func (s *Source) Render(call int64, due time.Time, d *Draft) {
	s.Pick(call, d)
	r := d.request
	d.call.Run = s.run
	d.call.Number = call
	d.call.Due = due
	d.Origin, d.Method = r.origin, r.Method // a redirect may have changed them
	d.Target = d.fill(&r.target, &d.target)
	d.Body = d.fill(&r.body, &d.body)

	header := d.header[:0]
	header = append(header, r.lines...)
	header = d.appendFields(header, r.changing)
	if d.addKey {
		header = append(header, message.IdempotencyKey+": "...)
		header = d.call.AppendUUID(header, 0)
		header = append(header, "\r\n"...)
	} else {
		header = d.appendFields(header, r.key)
	}
	if !r.ownCall {
		header = appendNumberLine(header, s.callPrefix, call)
	}
	if len(d.Body) > 0 || r.Method == http.MethodPost || r.Method == http.MethodPut || r.Method == http.MethodPatch {
		header = appendNumberLine(header, "Content-Length: ", int64(len(d.Body)))
	}
	d.Header, d.header = header, header
	d.Close = r.mayClose && message.AsksToClose(header)
}

func appendNumberLine(header []byte, prefix string, number int64) []byte {
	header = append(header, prefix...)
	header = strconv.AppendInt(header, number, 10)
	return append(header, "\r\n"...)
}

// fill returns the text of a template, in buffer unless it never changes.
func (d *Draft) fill(t *template.Template, buffer *[]byte) []byte {
	if text, static := t.Static(); static {
		return unsafe.Slice(unsafe.StringData(text), len(text)) // only ever read, and a body may be huge
	}
	*buffer = t.Append((*buffer)[:0], &d.call)
	return *buffer
}

func (d *Draft) appendFields(header []byte, fields []changingField) []byte {
	for i := range fields {
		header = append(append(header, fields[i].name...), ": "...)
		header = append(fields[i].value.Append(header, &d.call), "\r\n"...)
	}
	return header
}
