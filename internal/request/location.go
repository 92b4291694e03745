package request

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"stampede/internal/message"
	"stampede/internal/request/template"
	"stampede/internal/secret"
)

// site is the part of a URL that is the same for every call.
type site struct {
	origin message.Origin
	url    *url.URL // its scheme, credentials and host
	shown  string   // with no credentials, and with variables by name
	// prefix is any path that came with the site, out of a variable.
	prefix string
}

// location is a URL, cut where templates of the call may begin.
type location struct {
	*site
	target string // the path and the query, as written
}

func (l location) shown() string { return l.site.shown + maskTarget(l.target) }

// locate reads a URL. One that is only a path has no site.
func (c *compiler) locate(text string, literal bool) (location, error) {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "#")
	if strings.HasPrefix(text, "/") {
		return location{target: text}, nil
	}
	end := len(text)
	authority := 0
	if scheme := strings.Index(text, "://"); scheme >= 0 && !strings.ContainsAny(text[:scheme], "/?") {
		authority = scheme + len("://")
	}
	if at := strings.IndexAny(text[authority:], "/?"); at >= 0 {
		end = authority + at
	}
	written := text[:end]
	s := c.sites[written]
	if s == nil {
		var err error
		if s, err = c.newSite(written, literal); err != nil {
			return location{}, err
		}
		c.sites[written] = s
	}
	return location{s, text[end:]}, nil
}

func (c *compiler) newSite(written string, literal bool) (*site, error) {
	text := written
	for done := 0; !literal; {
		start, end, name, found := template.FindEnv(text[done:])
		if !found {
			break
		}
		value, err := c.templates.Env(name)
		if err != nil {
			return nil, err
		}
		if strings.Contains(text[done+end:], "@") { // a user or a password
			value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
		text, done = text[:done+start]+value+text[done+end:], done+start+len(value)
	}
	if strings.Contains(text, "{{") {
		return nil, errors.New("before its path, a URL can hold only {{env.NAME}}: data cannot choose the server")
	}
	u, err := ParseURL(text)
	if err != nil {
		return nil, err
	}
	s := &site{origin: message.OriginOf(u), url: u, shown: maskOrigin(u)}
	if text != written {
		if s.shown = written; strings.Contains(written, "@") {
			s.shown = u.Scheme + "://" + secret.Masked + written[strings.LastIndex(written, "@"):]
		}
		if u.Path != "" || u.RawQuery != "" {
			s.prefix = u.RequestURI()
		}
	}
	return s, nil
}

// path is the target with the site's own prefix.
func (l location) path() string {
	target := l.target
	if l.prefix != "" {
		if strings.HasPrefix(target, "/") {
			target = strings.TrimSuffix(l.prefix, "/") + target
		} else {
			target = l.prefix + target
		}
	}
	if !strings.HasPrefix(target, "/") {
		target = "/" + target
	}
	return target
}

// DropRepeatedHosts removes each Host header that only repeats its request's URL, so that it follows the request to
// another server. Any other was written on purpose, to pick one of a server's virtual hosts. So were those that the
// user wrote for several different hosts, whose requests could otherwise not be told apart.
func DropRepeatedHosts(requests []Request, templates *template.Compiler) {
	c := &compiler{templates: templates, sites: map[string]*site{}}
	var repeating []*Request
	written := map[string]bool{}
	for i := range requests {
		r := &requests[i]
		if host := c.repeatedHost(r); host != "" {
			repeating = append(repeating, r)
			if !r.Literal {
				written[host] = true
			}
		}
	}
	if len(written) > 1 {
		return
	}
	for _, r := range repeating {
		r.Header = slices.DeleteFunc(slices.Clone(r.Header), func(f Field) bool { return f.Is("Host") }) // requests may share their headers
	}
}

// repeatedHost is the Host of a request whose URL has the same, or empty. Compile reports a URL or a variable that cannot be read.
func (c *compiler) repeatedHost(r *Request) string {
	host, given := r.header("Host")
	if !given {
		return ""
	}
	own, err := c.locate(r.URL, r.Literal)
	if err != nil || own.site == nil {
		return ""
	}
	if !r.Literal {
		host = template.ReplaceEnv(host, func(name string) string {
			value, _ := c.templates.Env(name)
			return value
		})
	}
	host, err = idna.ToASCII(ShortHost(own.url.Scheme, host))
	if err != nil || host != ShortHost(own.url.Scheme, own.url.Host) {
		return ""
	}
	return host
}

// moveTo returns l on another site. A path in to goes before l's own, unless l has it already.
func (l location) moveTo(to location) location {
	prefix, query, _ := strings.Cut(to.target, "?")
	moved := location{to.site, l.target}
	if l.site != nil && l.url.User != nil && to.url.User == nil {
		withUser, u := *to.site, *to.url
		u.User, withUser.url = l.url.User, &u
		moved.site = &withUser
	}
	own, _, hasQuery := strings.Cut(l.target, "?")
	if trimmed := strings.TrimSuffix(prefix, "/"); own == "" {
		moved.target = prefix + l.target
	} else if !strings.HasPrefix(own+"/", trimmed+"/") {
		moved.target = trimmed + l.target
	}
	if query != "" && hasQuery {
		moved.target += "&" + query
	} else if query != "" {
		moved.target += "?" + query
	}
	return moved
}
