// Package request says what to send, and turns that into the message of each call.
package request

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Header names that stampede gives a meaning.
const (
	IdempotencyKey = "Idempotency-Key"
	// CallHeader is the same on all attempts of a call and on no other, so that
	// a server's log can tell retries from first tries.
	CallHeader = "Stampede-Call"
)

// Request is what a call asks for.
type Request struct {
	Method string
	URL    *url.URL
	Header []Field
	Body   []byte
}

// Field is one header. As in curl, an empty value leaves the header out, even
// one that stampede would add.
type Field struct{ Name, Value string }

// ParseMethod reads a method in any letter case.
func ParseMethod(text string) (string, error) {
	method := strings.ToUpper(strings.TrimSpace(text))
	if !httpguts.ValidHeaderFieldName(method) || method == http.MethodConnect {
		return "", errors.New("that is not a method; use GET, POST, PUT, PATCH, DELETE, HEAD or OPTIONS")
	}
	return method, nil
}

// ParseField reads "Name: value". Its errors never repeat the value.
func ParseField(text string) (Field, error) {
	name, value, ok := strings.Cut(text, ":")
	field := Field{strings.TrimSpace(name), strings.TrimSpace(value)}
	switch {
	case !ok || !httpguts.ValidHeaderFieldName(field.Name):
		return field, errors.New(`write a header as "Name: value", with no space in the name`)
	case !httpguts.ValidHeaderFieldValue(field.Value):
		return field, fmt.Errorf("the value of %s holds a line break or another control character", field.Name)
	case field.Is("Transfer-Encoding") && field.Value != "":
		return field, errors.New("leave Transfer-Encoding out: bodies are sent whole, with their Content-Length")
	}
	return field, nil
}

// Is reports whether the field has the given name, in any letter case.
func (f Field) Is(name string) bool { return strings.EqualFold(f.Name, name) }

// Override returns base, less the names that over has, and then over.
func Override(base, over []Field) []Field {
	kept := slices.DeleteFunc(slices.Clone(base), func(b Field) bool {
		return slices.ContainsFunc(over, func(o Field) bool { return o.Is(b.Name) })
	})
	return append(kept, over...)
}

// Idempotent reports whether the request can be repeated without doing its
// work twice, by its method (RFC 9110, 9.2.2) or by a key of its own.
func (r *Request) Idempotent() bool {
	switch r.Method {
	case http.MethodGet, http.MethodHead, http.MethodPut, http.MethodDelete, http.MethodOptions, http.MethodTrace, "QUERY":
		return true
	}
	return slices.ContainsFunc(r.Header, func(f Field) bool { return f.Is(IdempotencyKey) && f.Value != "" })
}
