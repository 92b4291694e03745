package template

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"time"
)

// Run is what the calls of one run share.
type Run struct {
	Seed        uint64
	Rows        [][]string // each row has a value for each of Compiler.Columns
	SkippedRows int64      // how many rows earlier runs used
	uuidCipher  cipher.Block
	lap         int64
}

// NewRun returns a run whose UUIDs differ from those of every other run, whatever the seed.
// If lap is not zero, one row is skipped after every lap calls.
func NewRun(seed uint64, rows [][]string, lap int64) *Run {
	var key [16]byte
	_, _ = rand.Read(key[:])               // never fails
	uuidCipher, _ := aes.NewCipher(key[:]) // fails only for a key of the wrong size
	return &Run{Seed: seed, Rows: rows, uuidCipher: uuidCipher, lap: lap}
}

// Call holds what the values of one call are made from. It is not safe for concurrent use.
type Call struct {
	*Run
	Number int64 // negative in the warm-up
	Due    time.Time

	// These buffers are reused, so that rendering does not allocate.
	unescaped []byte
	uuid      [aes.BlockSize]byte
}

// warmupSeq is where the warm-up's {{seq}} starts. It is far from the run's own numbers, and fits in 32 bits.
const warmupSeq = 2_000_000_000

// Seq returns the value of {{seq}}, which is never negative.
func (c *Call) Seq() int64 {
	if c.Number < 0 {
		return warmupSeq - c.Number
	}
	return c.Number
}

// Row returns the call's row of data. The run must have at least one row.
func (c *Call) Row() []string {
	n := c.Seq() + c.SkippedRows
	if c.lap > 0 {
		n += n / c.lap
	}
	return c.Rows[n%int64(len(c.Rows))]
}

// AppendUUID appends the call's nth version 4 UUID. The UUID is the call's number, encrypted,
// so it looks random and yet is the same on each attempt.
func (c *Call) AppendUUID(out []byte, n uint64) []byte {
	id := c.uuid[:]
	binary.LittleEndian.PutUint64(id, uint64(c.Number))
	binary.LittleEndian.PutUint64(id[8:], n)
	c.uuidCipher.Encrypt(id, id)
	id[6] = id[6]&0x0f | 0x40 // the version (RFC 9562, 5.4)
	id[8] = id[8]&0x3f | 0x80 // the variant
	start := 0
	for _, end := range [...]int{4, 6, 8, 10} {
		out = hex.AppendEncode(out, id[start:end])
		out = append(out, '-')
		start = end
	}
	return hex.AppendEncode(out, id[start:])
}
