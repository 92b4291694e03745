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

// Source makes the messages of one run. A message depends only on its call's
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
	return &Source{set, run, CallHeader + ": " + rand.Text()[:8] + "-", keyed}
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
	d.KeepHeader = r.Checks.NeedsAnswer()
	d.KeepBody = r.Checks.NeedsBody()
	d.Traits = Traits{
		Name:        r.name,
		Idempotent:  r.Idempotent(),
		Keyed:       d.addKey || r.Keyed(),
		OwnIdentity: !d.addKey && (r.Keyed() || r.ownCall),
		Checks:      r.Checks,
	}
}

// Render fills d with a call's message.
func (s *Source) Render(call int64, due time.Time, d *Draft) {
	s.Pick(call, d)
	r := d.request
	d.call.Run, d.call.Number, d.call.Due = s.run, call, due
	d.Origin, d.Method = r.origin, r.Method // a redirect may have changed them
	d.Target, d.Body = d.fill(&r.target, &d.target), d.fill(&r.body, &d.body)

	header := d.header[:0]
	header = d.appendFields(append(header, r.lines...), r.changing)
	if d.addKey {
		header = append(d.call.AppendUUID(append(header, IdempotencyKey+": "...), 0), "\r\n"...)
	} else {
		header = d.appendFields(header, r.key)
	}
	if !r.ownCall {
		header = append(strconv.AppendInt(append(header, s.callPrefix...), call, 10), "\r\n"...)
	}
	if len(d.Body) > 0 || r.Method == http.MethodPost || r.Method == http.MethodPut || r.Method == http.MethodPatch {
		header = append(strconv.AppendInt(append(header, "Content-Length: "...), int64(len(d.Body)), 10), "\r\n"...)
	}
	d.Header, d.header = header, header
	d.Close = r.mayClose && message.AsksToClose(header)
}

func (d *Draft) fill(t *template.Template, room *[]byte) []byte {
	if text, static := t.Static(); static {
		return unsafe.Slice(unsafe.StringData(text), len(text)) // only ever read, and a body may be huge
	}
	*room = t.Append((*room)[:0], &d.call)
	return *room
}

func (d *Draft) appendFields(header []byte, fields []changingField) []byte {
	for i := range fields {
		header = append(append(header, fields[i].name...), ": "...)
		header = append(fields[i].value.Append(header, &d.call), "\r\n"...)
	}
	return header
}
