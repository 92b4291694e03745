package request

import (
	"errors"
	"slices"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request/template"
)

// head is a request's compiled headers. It lacks those that are added for each call, such as Content-Length.
type head struct {
	lines    []byte          // the header lines that are the same for every call, with Host first
	changing []changingField // the headers whose values depend on the call
	key      []changingField // the user's idempotency key, which is sent unless stampede adds its own
	mayClose bool            // a Connection header may ask for the connection to be closed
	ownCall  bool            // the user has set or removed message.CallHeader
}

// changingField is a header whose value is rendered for each call.
type changingField struct {
	name  string
	value template.Template
}

func (c *compiler) compileHead(r *Request, to *server) (*head, error) {
	h := new(head)
	_, h.ownCall = r.header(message.CallHeader)
	for _, field := range r.fieldsToSend(to) {
		value, err := c.compileField(field)
		if err != nil {
			return nil, err
		}
		if field.Is("Connection") && !strings.EqualFold(field.Value, "keep-alive") {
			h.mayClose = true
		}
		text, static := value.Static()
		switch {
		case field.Is(message.IdempotencyKey):
			h.key = append(h.key, changingField{field.Name, value})
		case static:
			h.lines = appendLine(h.lines, field.Name, text)
		case field.Is("Host"):
			return nil, errors.New("the Host header must be the same for every call, " +
				"so the only template that it can hold is {{env.NAME}}")
		default:
			h.changing = append(h.changing, changingField{field.Name, value})
		}
	}
	return h, nil
}

func appendLine(header []byte, name, value string) []byte {
	header = append(header, name...)
	header = append(header, ": "...)
	header = append(header, value...)
	return append(header, "\r\n"...)
}

func (c *compiler) compileField(field Field) (template.Template, error) {
	if field.Literal {
		return template.Literal(field.Value), nil
	}
	return c.templates.Compile(field.Value, template.Header)
}

// framingHeaders are never taken from the user, because a body is always sent whole and at once, with its true length.
var framingHeaders = []string{"Content-Length", "Transfer-Encoding", "Expect"}

// fieldsToSend returns the user's headers and the default ones that those do not replace, with Host first.
func (r *Request) fieldsToSend(to *server) []Field {
	given := Override(r.defaultFields(to), r.Header)
	fields := make([]Field, 1, 1+len(given))
	fields[0] = literalField("Host", to.url.Host)
	for _, field := range given {
		switch {
		case field.Is("Host"):
			if field.Value != "" {
				fields[0] = field
			}
		case !field.Omit && !slices.ContainsFunc(framingHeaders, field.Is):
			fields = append(fields, field)
		}
	}
	return fields
}

func (r *Request) defaultFields(to *server) []Field {
	fields := []Field{literalField("User-Agent", "stampede"), literalField("Accept", "*/*")}
	if to.url.User != nil {
		fields = append(fields, literalField("Authorization", message.BasicAuth(to.url.User)))
	}
	if r.Body != "" {
		fields = append(fields, literalField("Content-Type", GuessType(r.Body)))
	}
	return fields
}

func literalField(name, value string) Field { return Field{Name: name, Value: value, Literal: true} }
