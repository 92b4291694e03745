package check

import (
	"bytes"
	"encoding/json"
	"errors"

	"stampede/internal/coding"
	"stampede/internal/message"
	"stampede/internal/outcome"
)

// Answer is a reply, as checks see it. Reusing one saves allocating.
type Answer struct {
	Status       outcome.Outcome
	Header, Body []byte
	// StatusOnly says that there is no header or body, and that checks of them are to hold.
	StatusOnly bool

	encoding []byte
	cut      bool
	validity int8 // as JSON: 0 until it is known
	plain    plainBody
}

// Set makes a the answer that reply holds.
func (a *Answer) Set(reply *message.Response) {
	a.Status, a.Header, a.Body, a.encoding = reply.Outcome, reply.Header, reply.Body, reply.Encoding
	a.cut, a.validity = reply.BodyBytes > message.MaxKept, 0
}

// Text returns the body, decompressed if it can be.
func (a *Answer) Text() []byte {
	_ = a.decode()
	return a.Body
}

var (
	errTooLarge = errors.New("the body is larger than the 16 MiB that checks read")
	errCorrupt  = errors.New("the body is not what its Content-Encoding says")
)

// decode leaves the plain body in Body, or says why it cannot be checked.
func (a *Answer) decode() error {
	switch {
	case a.cut:
		return errTooLarge
	case len(a.encoding) == 0 || len(a.Body) == 0:
		return nil
	}
	codings, err := coding.Parse(a.encoding)
	if err != nil {
		return err
	}
	a.plain.text = message.Emptied(a.plain.text)
	err = codings.Decode(&a.plain, bytes.NewReader(a.Body))
	if err != nil && !errors.Is(err, errTooLarge) {
		return errCorrupt
	}
	a.Body, a.encoding, a.cut = a.plain.text, nil, err != nil
	return err
}

// plainBody takes in a body as it is inflated, up to the size that checks read.
type plainBody struct{ text []byte }

func (b *plainBody) Write(part []byte) (int, error) {
	if len(b.text)+len(part) > message.MaxKept {
		return 0, errTooLarge
	}
	b.text = append(b.text, part...)
	return len(part), nil
}

// isJSON comes before any lookup, since gjson would find fields in a broken document.
func (a *Answer) isJSON() bool {
	if a.validity == 0 {
		if a.validity = -1; json.Valid(a.Body) {
			a.validity = 1
		}
	}
	return a.validity > 0
}
