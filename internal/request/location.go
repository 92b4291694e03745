package request

import (
	"errors"
	"net/url"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request/template"
	"stampede/internal/secret"
)

// server is the part of a URL before its path. It is the same for every call.
type server struct {
	origin       message.Origin
	url          *url.URL // the scheme, credentials and host
	maskedOrigin string   // the text to show: credentials are masked, and variables appear by name
	// prefix is the path and query that came with the server, when a variable held a whole URL.
	prefix string
}

// location is a URL, split where the templates that depend on the call may begin.
type location struct {
	*server             // nil if the URL is only a path
	pathAndQuery string // as they were written
}

// maskedURL returns the URL with its credentials and all its query values masked.
func (l location) maskedURL() string { return l.maskedOrigin + maskTarget(l.pathAndQuery) }

// locate reads a URL, and drops its fragment. If literal is set, the URL holds no templates.
func (c *compiler) locate(text string, literal bool) (location, error) {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "#")
	if strings.HasPrefix(text, "/") {
		return location{pathAndQuery: text}, nil
	}
	written, pathAndQuery := cutServer(text)
	s, known := c.servers[written]
	if !known {
		var err error
		s, err = c.newServer(written, literal)
		if err != nil {
			return location{}, err
		}
		c.servers[written] = s
	}
	return location{s, pathAndQuery}, nil
}

// cutServer splits a URL where its path or its query starts. net/url cannot, because the URL may hold templates.
func cutServer(text string) (start, pathAndQuery string) {
	authority := 0
	if scheme, _, found := strings.Cut(text, "://"); found && !strings.ContainsAny(scheme, "/?") {
		authority = len(scheme) + len("://")
	}
	length := strings.IndexAny(text[authority:], "/?")
	if length < 0 {
		return text, ""
	}
	return text[:authority+length], text[authority+length:]
}

func (c *compiler) newServer(written string, literal bool) (*server, error) {
	text := written
	if !literal {
		var err error
		text, err = c.fillServerVariables(written)
		if err != nil {
			return nil, err
		}
	}
	if strings.Contains(text, "{{") {
		return nil, errors.New("the server must be the same for every call, " +
			"so the only template that can come before a URL's path is {{env.NAME}}")
	}
	u, err := ParseURL(text)
	if err != nil {
		return nil, err
	}
	s := &server{origin: message.OriginOf(u), url: u, maskedOrigin: maskOrigin(u)}
	if text == written {
		return s, nil
	}
	s.maskedOrigin = written
	if at := strings.LastIndex(written, "@"); at >= 0 {
		s.maskedOrigin = u.Scheme + "://" + secret.Masked + written[at:]
	}
	if u.Path != "" || u.RawQuery != "" {
		s.prefix = u.RequestURI()
	}
	return s, nil
}

// fillServerVariables fills in each {{env.NAME}} of a URL's server, and stops at any other template.
func (c *compiler) fillServerVariables(rest string) (string, error) {
	var filled string
	for {
		start, end, name, found := template.FindEnv(rest)
		if !found {
			return filled + rest, nil
		}
		value, err := c.templates.Env(name)
		if err != nil {
			return "", err
		}
		if strings.Contains(rest[end:], "@") { // the value is a user or a password
			value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
		filled += rest[:start] + value
		rest = rest[end:]
	}
}

// requestTarget returns what goes in the request line: the server's prefix, and then the path and query.
func (l location) requestTarget() string {
	prefix := l.prefix
	if strings.HasPrefix(l.pathAndQuery, "/") {
		prefix = strings.TrimSuffix(prefix, "/")
	}
	target := prefix + l.pathAndQuery
	if !strings.HasPrefix(target, "/") {
		return "/" + target
	}
	return target
}

// moveTo returns l on the server of base. The path of base goes before l's own, unless l starts with it already,
// and the query of base goes after l's own. l keeps its user and password unless base has some.
func (l location) moveTo(base location) location {
	moved := location{base.server, l.pathAndQuery}
	if l.server != nil && l.url.User != nil && base.url.User == nil {
		moved.server = base.withUser(l.url.User)
	}

	basePath, baseQuery, _ := strings.Cut(base.pathAndQuery, "?")
	baseFolder := strings.TrimSuffix(basePath, "/")
	ownPath, _, hasQuery := strings.Cut(l.pathAndQuery, "?")
	switch {
	case ownPath == "":
		moved.pathAndQuery = basePath + l.pathAndQuery
	case !strings.HasPrefix(ownPath+"/", baseFolder+"/"):
		moved.pathAndQuery = baseFolder + l.pathAndQuery
	}

	switch {
	case baseQuery == "":
	case hasQuery:
		moved.pathAndQuery += "&" + baseQuery
	default:
		moved.pathAndQuery += "?" + baseQuery
	}
	return moved
}

// withUser returns a copy of s that has a user and password.
func (s server) withUser(user *url.Userinfo) *server {
	u := *s.url
	u.User = user
	s.url = &u
	return &s
}
