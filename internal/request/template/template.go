// Package template fills in the {{...}} in a request. Each value is escaped for the place where it lands,
// so it cannot change the request's syntax. A value depends only on its call, so a retry sends the same one.
package template

// Template is compiled text. The zero value is empty.
type Template struct {
	parts  []part
	tail   string // the fixed text after the last value
	unique bool
}

// part is some fixed text and the value that follows it.
type part struct {
	text   string
	value  appendFunc
	escape escaper // nil if the value needs no escaping
}

// appendFunc appends the value that one template has in a call.
type appendFunc func(out []byte, c *Call) []byte

// Literal returns a template that always renders as text.
func Literal(text string) Template { return Template{tail: text} }

// Static reports whether the template renders the same for every call, and if so returns its text.
func (t *Template) Static() (string, bool) { return t.tail, len(t.parts) == 0 }

// Unique reports whether no two calls can render it the same, because it holds a UUID.
func (t *Template) Unique() bool { return t.unique }

// Append renders the template for one call, and appends the text to out.
func (t *Template) Append(out []byte, c *Call) []byte {
	for i := range t.parts {
		p := &t.parts[i]
		out = append(out, p.text...)
		if p.escape == nil {
			out = p.value(out, c)
		} else {
			c.unescaped = p.value(c.unescaped[:0], c)
			out = p.escape(out, c.unescaped)
		}
	}
	return append(out, t.tail...)
}
