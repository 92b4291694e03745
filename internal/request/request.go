// Package request says what to send, and turns that into the message of each call.
package request

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request/check"

	"golang.org/x/net/http/httpguts"
)

// Request is what a call asks for, as the user wrote it.
type Request struct {
	Name    string // empty for one made from the method and the path
	Weight  int    // zero counts as one
	Method  string
	URL     string
	Header  []Field
	Body    string
	HasBody bool // even if empty, so that --body does not apply
	Checks  check.Set
	// Literal says that {{ is not the start of a template, as in a recording.
	Literal bool
	// Confined keeps the credentials that were recorded with the request to the origin of its own URL.
	Confined bool

	File string // where it was written, for errors
	Line int
}

// Place says where the request was written.
func (r *Request) Place() string {
	if r.Line > 0 {
		return fmt.Sprintf("%s:%d", r.File, r.Line)
	}
	return r.File
}

// Field is one header.
type Field struct {
	Name, Value string
	Omit        bool // send no header of this name, even one that stampede would add
	Literal     bool
}

// ParseMethod reads a method in any letter case.
func ParseMethod(text string) (string, error) {
	method := strings.ToUpper(strings.TrimSpace(text))
	if !httpguts.ValidHeaderFieldName(method) || method == http.MethodConnect {
		return "", errors.New("that is not a method; use GET, POST, PUT, PATCH, DELETE, HEAD or OPTIONS")
	}
	return method, nil
}

// ParseField reads "Name: value". As in curl, "Name:" leaves the header out and
// "Name;" sends it empty. Its errors never repeat the value.
func ParseField(text string) (Field, error) {
	name, value, ok := strings.Cut(text, ":")
	if !ok {
		if name, ok = strings.CutSuffix(text, ";"); !ok {
			return Field{}, errFieldSyntax
		}
		return NewField(name, "")
	}
	field, err := NewField(name, value)
	field.Omit = field.Value == ""
	return field, err
}

var errFieldSyntax = errors.New(`write a header as "Name: value", with no space in the name`)

// NewField checks that a header can be sent.
func NewField(name, value string) (Field, error) {
	field := Field{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)}
	switch {
	case !httpguts.ValidHeaderFieldName(field.Name):
		return field, errFieldSyntax
	case !httpguts.ValidHeaderFieldValue(field.Value):
		return field, fmt.Errorf("the value of %s holds a line break or another control character", field.Name)
	}
	return field, nil
}

// Is reports whether the field has the given name, in any letter case.
func (f Field) Is(name string) bool { return strings.EqualFold(f.Name, name) }

// Override returns base, less the names that over has, and then over.
func Override(base, over []Field) []Field {
	switch {
	case len(over) == 0:
		return slices.Clip(base)
	case len(base) == 0:
		return slices.Clip(over)
	}
	kept := slices.DeleteFunc(slices.Clone(base), func(b Field) bool {
		return slices.ContainsFunc(over, func(o Field) bool { return o.Is(b.Name) })
	})
	return append(kept, over...)
}

// header returns the value of the first field with the given name.
func (r *Request) header(name string) (string, bool) {
	for _, field := range r.Header {
		if field.Is(name) {
			return field.Value, true
		}
	}
	return "", false
}

// Idempotent reports whether the method lets the request be repeated without doing its work twice.
func (r *Request) Idempotent() bool { return !message.IsWrite(r.Method) }

// Keyed reports whether the request has an idempotency key of its own.
func (r *Request) Keyed() bool {
	key, _ := r.header(message.IdempotencyKey)
	return key != ""
}
