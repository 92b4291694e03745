package request

import (
	"errors"
	"slices"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request/template"
)

// head is a request's header lines, less those that a call adds.
type head struct {
	lines    []byte // that never change, Host first
	changing []changingField
	key      []changingField // the user's own idempotency key, which one of stampede's replaces
	mayClose bool            // a Connection header may ask for the connection to be closed
	ownCall  bool            // the user has set, or removed, CallHeader
}

type changingField struct {
	name  string
	value template.Template
}

func (c *compiler) head(r *Request, s *site) (*head, error) {
	h := new(head)
	_, h.ownCall = r.header(CallHeader)
	for i, field := range r.fields(s) {
		value := template.Literal(field.Value)
		if !field.Literal {
			var err error
			if value, err = c.templates.Compile(field.Value, template.Header); err != nil {
				return nil, err
			}
		}
		if field.Is("Connection") && !strings.EqualFold(field.Value, "keep-alive") {
			h.mayClose = true
		}
		switch text, static := value.Static(); {
		case field.Is(IdempotencyKey):
			h.key = append(h.key, changingField{field.Name, value})
		case static:
			h.lines = append(append(append(append(h.lines, field.Name...), ": "...), text...), "\r\n"...)
		case i == 0:
			return nil, errors.New("the Host header can hold only {{env.NAME}}")
		default:
			h.changing = append(h.changing, changingField{field.Name, value})
		}
	}
	return h, nil
}

// fields returns the headers to send, Host first: the user's, over the usual ones.
func (r *Request) fields(s *site) []Field {
	usual := func(name, value string) Field { return Field{Name: name, Value: value, Literal: true} }
	fields := []Field{usual("Host", s.url.Host), usual("User-Agent", "stampede"), usual("Accept", "*/*")}
	if s.url.User != nil {
		fields = append(fields, usual("Authorization", message.BasicAuth(s.url.User)))
	}
	if r.Body != "" {
		fields = append(fields, usual("Content-Type", GuessType(r.Body)))
	}
	for _, field := range r.Header {
		if field.Is("Host") && field.Value != "" {
			fields[0] = field
		}
	}
	rest := slices.DeleteFunc(slices.Clone(Override(fields[1:], r.Header)), func(f Field) bool {
		// Bodies are sent whole and at once, with their true length.
		return f.Omit || f.Is("Host") || f.Is("Content-Length") || f.Is("Transfer-Encoding") || f.Is("Expect")
	})
	return append(fields[:1:1], rest...)
}

const formType = "application/x-www-form-urlencoded"

// GuessType is the Content-Type that a body is sent with if none is given.
func GuessType(body string) string {
	if looksLikeJSON(body) {
		return "application/json"
	}
	return formType
}

// looksLikeJSON cannot parse, since a body is not valid until its templates are filled.
func looksLikeJSON(body string) bool {
	body = strings.TrimLeft(body, " \t\r\n\ufeff")
	return strings.HasPrefix(body, "[") || strings.HasPrefix(body, "{") && !strings.HasPrefix(body, "{{")
}

// BodyContext is the syntax that values in the body are escaped for.
func (r *Request) BodyContext() template.Context {
	kind, given := r.header("Content-Type")
	switch kind = strings.ToLower(kind); {
	case strings.Contains(kind, "json") || looksLikeJSON(r.Body):
		return template.JSON
	case strings.Contains(kind, "xml") || strings.Contains(kind, "html") || strings.HasPrefix(r.Body, "<"):
		return template.XML
	case !given || strings.Contains(kind, formType):
		return template.Form
	}
	return template.Text
}
