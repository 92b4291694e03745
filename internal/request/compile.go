package request

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request/template"
	"stampede/internal/secret"
)

// Compile prepares requests for sending. If basePlace is not empty, base is a URL that replaces their origin,
// and basePlace says where it was written. An error starts with the place of the URL or the request at fault.
func Compile(requests []Request, base, basePlace string, templates *template.Compiler) (*Set, error) {
	set := &Set{requests: make([]compiled, len(requests))}
	c := newCompiler(set, templates)
	if basePlace != "" {
		if err := c.setBase(base); err != nil {
			return nil, fmt.Errorf("%s: %w", basePlace, err)
		}
	}
	for i := range requests {
		set.requests[i].Request = &requests[i]
		if err := c.compile(&set.requests[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", requests[i].Place(), err)
		}
	}
	// Names come last, because they include the host only if the set has several origins.
	for i := range set.requests {
		r := &set.requests[i]
		r.name = c.nameIndex(c.nameOf(r))
	}
	set.weigh()
	set.Columns = templates.Columns
	set.Variables = templates.Variables
	return set, nil
}

// compiler fills in a Set.
type compiler struct {
	set       *Set
	templates *template.Compiler
	base      location // has no server if the requests keep their own origins
	names     map[string]uint16
	origins   map[message.Origin]bool

	// A long list repeats its servers, bodies and headers, so each is compiled only once.
	servers  map[string]*server
	bodies   map[bodyKey]template.Template
	previous *compiled
}

type bodyKey struct {
	text    string
	context template.Context
}

func newCompiler(set *Set, templates *template.Compiler) *compiler {
	return &compiler{
		set:       set,
		templates: templates,
		names:     map[string]uint16{},
		origins:   map[message.Origin]bool{},
		servers:   map[string]*server{},
		bodies:    map[bodyKey]template.Template{},
	}
}

func (c *compiler) setBase(text string) error {
	base, err := c.locate(text, false)
	if err == nil && base.server == nil {
		err = errNotURL
	}
	if err != nil {
		return preferTemplateError(text, err)
	}
	c.base = base
	return nil
}

// preferTemplateError explains a bad URL by a mistyped template in it, if there is one, since that is the likelier cause.
func preferTemplateError(address string, err error) error {
	return cmp.Or(template.Check(address, template.Target), err)
}

// compile fills in r from its Request.
func (c *compiler) compile(r *compiled) error {
	if err := c.resolveURL(r); err != nil {
		return err
	}
	if !c.origins[r.origin] {
		c.origins[r.origin] = true
		c.set.Origins = append(c.set.Origins, r.origin)
	}
	if err := c.compileTargetAndBody(r); err != nil {
		return err
	}
	var err error
	if c.previous != nil && sameHead(c.previous, r) {
		r.head = c.previous.head
	} else {
		r.head, err = c.compileHead(r.Request, r.server)
	}
	c.previous = r
	return err
}

// resolveURL sets the location that r is sent to: its own URL, moved to the base if there is one.
func (c *compiler) resolveURL(r *compiled) error {
	hasBase := c.base.server != nil
	if r.URL != "" || !hasBase {
		var err error
		r.location, err = c.locate(r.URL, r.Literal)
		if err != nil {
			return preferTemplateError(r.URL, err)
		}
	}
	if !hasBase {
		if r.server == nil {
			return errors.New("this URL is only a path; give the server's URL on the command line")
		}
		return nil
	}
	if r.Confined && r.origin != c.base.origin {
		recorded := &compiled{Request: r.Request, location: r.moveTo(c.base)}
		if r.dropCredentials() {
			r.recorded = recorded
			c.set.Withheld++
		}
	}
	r.location = r.moveTo(c.base)
	return nil
}

func (c *compiler) compileTargetAndBody(r *compiled) error {
	if r.Literal {
		r.target = template.Literal(template.EscapeUnsendable(r.requestTarget()))
		r.body = template.Literal(r.Body)
		return nil
	}
	var err error
	r.target, err = c.templates.Compile(r.requestTarget(), template.Target)
	if err != nil {
		return err
	}
	r.body, err = c.compileBody(r.Request)
	return err
}

func (c *compiler) compileBody(r *Request) (template.Template, error) {
	const shortestCached = 1024 // checking a shorter plain body again costs less than caching it
	if len(r.Body) < shortestCached && !strings.Contains(r.Body, "{{") {
		return template.Literal(r.Body), template.Check(r.Body, template.Text)
	}
	key := bodyKey{r.Body, r.BodyContext()}
	// Comparing with the previous request saves hashing a large body to look it up.
	if p := c.previous; p != nil && !p.Literal && key == (bodyKey{p.Body, p.BodyContext()}) {
		return p.body, nil
	}
	if body, known := c.bodies[key]; known {
		return body, nil
	}
	body, err := c.templates.Compile(r.Body, key.context)
	c.bodies[key] = body
	return body, err
}

// sameHead reports whether two requests can share one compiled head.
func sameHead(a, b *compiled) bool {
	if a.server != b.server || len(a.Checks) > 0 || len(b.Checks) > 0 {
		return false
	}
	return a.Body == b.Body && a.Literal == b.Literal && slices.Equal(a.Header, b.Header)
}

// canonical returns a part of r in a standard spelling, so that texts that send the same bytes compare as equal.
func (r *Request) canonical(text string) string {
	if r.Literal {
		return text
	}
	return template.Canonical(text)
}

// nameOf returns the name that r's results are kept under: the user's, or else its method and its masked path.
func (c *compiler) nameOf(r *compiled) string {
	if r.Name != "" {
		return r.Name
	}
	path, _ := r.asWritten().canonicalPathAndQuery()
	path = secret.MaskPath(path)
	if len(c.set.Origins) > 1 {
		return r.Method + " " + r.maskedOrigin + path
	}
	return r.Method + " " + cmp.Or(path, "/")
}

// nameIndex returns the index of a name in Set.Names, and adds the name if it is new.
func (c *compiler) nameIndex(name string) uint16 {
	if index, known := c.names[name]; known {
		return index
	}
	if len(c.set.Names) >= MaxNames {
		c.set.Names = append(c.set.Names[:MaxNames], OtherName)
		return MaxNames
	}
	index := uint16(len(c.set.Names))
	c.names[name] = index
	c.set.Names = append(c.set.Names, name)
	return index
}
