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

// Compile prepares requests for sending. If base is not empty, it is a URL
// that replaces their origin. An error starts with its place.
func Compile(requests []Request, base, basePlace string, templates *template.Compiler) (*Set, error) {
	c := &compiler{templates: templates, sites: map[string]*site{}, bodies: map[bodyKey]template.Template{}, names: map[string]uint16{}, origins: map[message.Origin]bool{}}
	c.set = &Set{requests: make([]compiled, len(requests))}
	if basePlace != "" {
		var err error
		if c.base, err = c.locate(base, false); err == nil && c.base.site == nil {
			err = errNotURL
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", basePlace, cmp.Or(template.Check(base, template.Target), err))
		}
	}
	for i := range requests {
		if err := c.compile(&requests[i], &c.set.requests[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", requests[i].Place(), err)
		}
	}
	for i := range c.set.requests {
		c.name(&c.set.requests[i])
	}
	c.set.weigh()
	c.set.Columns, c.set.Variables = templates.Columns, templates.Variables
	return c.set, nil
}

type compiler struct {
	templates *template.Compiler
	set       *Set
	base      location
	// A long list repeats its sites, bodies and headers, which are compiled once.
	sites    map[string]*site
	bodies   map[bodyKey]template.Template
	names    map[string]uint16
	origins  map[message.Origin]bool
	previous *compiled
}

type bodyKey struct {
	text    string
	context template.Context
}

func (c *compiler) compile(r *Request, into *compiled) (err error) {
	into.Request = r
	if r.URL != "" || c.base.site == nil {
		if into.location, err = c.locate(r.URL, r.Literal); err != nil {
			return cmp.Or(template.Check(r.URL, template.Target), err)
		}
	}
	switch {
	case c.base.site != nil:
		if r.Confined && into.origin != c.base.origin {
			recorded := compiled{Request: r, location: into.moveTo(c.base)}
			if into.dropCredentials() {
				r, into.recorded = into.Request, &recorded
				c.set.Withheld++
			}
		}
		into.location = into.moveTo(c.base)
	case into.site == nil:
		return errors.New("a URL that is only a path needs a server; give one on the command line")
	}
	if !c.origins[into.origin] {
		c.origins[into.origin], c.set.Origins = true, append(c.set.Origins, into.origin)
	}
	if r.Literal {
		into.target, into.body = template.Literal(template.EscapeUnsendable(into.path())), template.Literal(r.Body)
	} else if into.target, err = c.templates.Compile(into.path(), template.Target); err != nil {
		return err
	} else if into.body, err = c.body(r); err != nil {
		return err
	}
	if p := c.previous; p != nil && p.site == into.site && p.Body == r.Body && p.Literal == r.Literal && slices.Equal(p.Header, r.Header) && len(p.Checks) == 0 && len(r.Checks) == 0 {
		into.head = p.head
	} else {
		into.head, err = c.head(r, into.site)
	}
	c.previous = into
	return err
}

func (c *compiler) body(r *Request) (template.Template, error) {
	if len(r.Body) < 1024 && !strings.Contains(r.Body, "{{") {
		return template.Literal(r.Body), template.Check(r.Body, template.Text)
	}
	key := bodyKey{r.Body, r.BodyContext()}
	if p := c.previous; p != nil && !p.Literal && p.Body == r.Body && p.BodyContext() == key.context { // no need to hash it again
		return p.body, nil
	}
	body, known := c.bodies[key]
	if known {
		return body, nil
	}
	body, err := c.templates.Compile(r.Body, key.context)
	c.bodies[key] = body
	return body, err
}

// canonical gives one spelling to the ways of writing r's URL or body that send the same.
func (r *Request) canonical(text string) string {
	if r.Literal {
		return text
	}
	return template.Canonical(text)
}

func (c *compiler) name(r *compiled) {
	name := r.Name
	if name == "" {
		path, _, _ := strings.Cut(r.canonical(r.asWritten().location.target), "?")
		path = secret.MaskPath(path)
		if name = r.Method + " " + cmp.Or(path, "/"); len(c.set.Origins) > 1 {
			name = r.Method + " " + r.site.shown + path
		}
	}
	at, known := c.names[name]
	switch {
	case known:
	case len(c.set.Names) < MaxNames:
		at, c.set.Names = uint16(len(c.set.Names)), append(c.set.Names, name)
		c.names[name] = at
	default:
		at, c.set.Names = MaxNames, append(c.set.Names[:MaxNames], OtherName)
	}
	r.name = at
}
