package request

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"stampede/internal/transport"
)

// Source makes the messages of one run. A message depends only on its call's
// number, so a waiting call need not keep its own.
type Source struct {
	message    transport.Message // all but the headers that differ by call
	callPrefix string
	keyed      bool
	idempotent bool
	ids        cipher.Block
}

// NewSource prepares r for sending. If keyed, each call gets an idempotency key.
func NewSource(r Request, keyed bool) *Source {
	var secret [16]byte
	_, _ = rand.Read(secret[:])        // never fails
	ids, _ := aes.NewCipher(secret[:]) // the size is right
	s := &Source{keyed: keyed, idempotent: keyed || r.Idempotent(), ids: ids}
	if !slices.ContainsFunc(r.Header, func(f Field) bool { return f.Is(CallHeader) }) {
		s.callPrefix = CallHeader + ": " + rand.Text()[:8] + "-"
	}
	if keyed {
		r.Header = Override(r.Header, []Field{{Name: IdempotencyKey}})
	}
	s.message = transport.Message{Origin: transport.OriginOf(r.URL), Method: r.Method, Target: []byte(r.URL.RequestURI()), Body: r.Body}
	for _, field := range r.fields() {
		s.message.Header = append(s.message.Header, field.Name+": "+field.Value+"\r\n"...)
	}
	return s
}

// fields returns the headers to send: the user's, over the usual ones.
func (r *Request) fields() []Field {
	host := Field{"Host", r.URL.Host}
	usual := []Field{{"User-Agent", "stampede"}, {"Accept", "*/*"}}
	if user := r.URL.User; user != nil {
		password, _ := user.Password()
		usual = append(usual, Field{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))})
	}
	if len(r.Body) > 0 {
		usual = append(usual, Field{"Content-Type", contentType(r.Body)})
	}
	fields := slices.DeleteFunc(Override(usual, r.Header), func(f Field) bool {
		if f.Is("Host") && f.Value != "" {
			host = f
		}
		return f.Value == "" || f.Is("Host") || f.Is("Content-Length")
	})
	if len(r.Body) > 0 || r.Method == http.MethodPost || r.Method == http.MethodPut || r.Method == http.MethodPatch {
		fields = append(fields, Field{"Content-Length", strconv.Itoa(len(r.Body))})
	}
	return append([]Field{host}, fields...)
}

// contentType is curl's default, unless the body is plainly JSON.
func contentType(body []byte) string {
	if json.Valid(body) {
		return "application/json"
	}
	return "application/x-www-form-urlencoded"
}

// Origin is where the messages go.
func (s *Source) Origin() transport.Origin { return s.message.Origin }

// Divert sends the messages to another server, and changes nothing in them.
func (s *Source) Divert(origin transport.Origin) { s.message.Origin = origin }

// Draft is one sender's room for making messages.
type Draft struct {
	transport.Message
	Idempotent bool

	header []byte
	id     [aes.BlockSize]byte
}

// Render fills d with a call's message.
func (s *Source) Render(call int64, d *Draft) {
	header := d.header[:0]
	header = append(header, s.message.Header...)
	if s.callPrefix != "" {
		header = append(strconv.AppendInt(append(header, s.callPrefix...), call, 10), "\r\n"...)
	}
	if s.keyed {
		header = append(s.appendUUID(append(header, IdempotencyKey+": "...), call, d), "\r\n"...)
	}
	d.Message, d.Idempotent = s.message, s.idempotent
	d.Header, d.header = header, header
}

// appendUUID writes a version 4 UUID. Enciphering the call's number under a
// key made for this run gives one that is new on every run, yet the same on
// each attempt.
func (s *Source) appendUUID(out []byte, call int64, d *Draft) []byte {
	id := d.id[:]
	clear(id)
	binary.LittleEndian.PutUint64(id, uint64(call))
	s.ids.Encrypt(id, id)
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	for _, group := range [...][2]int{{0, 4}, {4, 6}, {6, 8}, {8, 10}} {
		out = append(hex.AppendEncode(out, id[group[0]:group[1]]), '-')
	}
	return hex.AppendEncode(out, id[10:])
}
