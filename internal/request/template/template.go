// Package template fills {{...}} in a request with values that stay data
// wherever they land. A value depends only on its call, so retries repeat it.
package template

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"time"
)

// Template is compiled text. The zero value is empty.
type Template struct {
	parts []part
	tail  string // the text after the last value
}

type part struct {
	text   string // comes before the value
	value  value
	escape escaper // nil if the value needs none
}

// value appends what one template stands for in a call.
type value func(out []byte, c *Call) []byte

// Literal returns a template that is text itself.
func Literal(text string) Template { return Template{tail: text} }

// Static returns the text, if it is the same for every call.
func (t *Template) Static() (string, bool) { return t.tail, len(t.parts) == 0 }

// Append adds the text for one call.
func (t *Template) Append(out []byte, c *Call) []byte {
	for i := range t.parts {
		p := &t.parts[i]
		if out = append(out, p.text...); p.escape == nil {
			out = p.value(out, c)
		} else {
			c.scratch = p.value(c.scratch[:0], c)
			out = p.escape(out, c.scratch)
		}
	}
	return append(out, t.tail...)
}

// Run is what the calls of one run share.
type Run struct {
	Seed        uint64
	Rows        [][]string // a value for each of Compiler.Columns, in each row
	SkippedRows int64      // that earlier runs used
	ids         cipher.Block
	lap         int64
}

// NewRun returns a run whose UUIDs no other run has. Its rows shift by one after each lap, unless that is zero.
func NewRun(seed uint64, rows [][]string, lap int64) *Run {
	var secret [16]byte
	_, _ = rand.Read(secret[:])        // never fails
	ids, _ := aes.NewCipher(secret[:]) // the size is right
	return &Run{Seed: seed, Rows: rows, ids: ids, lap: lap}
}

// Call is what values are made from, and room to make them in.
type Call struct {
	*Run
	Number int64 // negative in the warm-up
	Due    time.Time

	scratch []byte
	id      [aes.BlockSize]byte
}

// warmupSeq is where the warm-up's {{seq}} starts: far from the run's own, and within 32 bits.
const warmupSeq = 2_000_000_000

// Seq is the call's number, never negative.
func (c *Call) Seq() int64 {
	if c.Number < 0 {
		return warmupSeq - c.Number
	}
	return c.Number
}

// Row is the call's row of data. There must be some.
func (c *Call) Row() []string {
	n := c.Seq() + c.SkippedRows
	if c.lap > 0 {
		n += n / c.lap
	}
	return c.Rows[n%int64(len(c.Rows))]
}

// AppendUUID adds the call's nth version 4 UUID. Enciphering the call's number
// gives one that looks random, and yet is the same on each attempt.
func (c *Call) AppendUUID(out []byte, n uint64) []byte {
	id := c.id[:]
	binary.LittleEndian.PutUint64(id, uint64(c.Number))
	binary.LittleEndian.PutUint64(id[8:], n)
	c.ids.Encrypt(id, id)
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	for _, group := range [...][2]int{{0, 4}, {4, 6}, {6, 8}, {8, 10}} {
		out = append(hex.AppendEncode(out, id[group[0]:group[1]]), '-')
	}
	return hex.AppendEncode(out, id[10:])
}
