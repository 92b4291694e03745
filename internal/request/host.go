package request

import (
	"slices"

	"golang.org/x/net/idna"

	"stampede/internal/request/template"
)

// DropRepeatedHosts prepares requests for being moved to another server. It removes each Host header that only
// repeats the host in its request's URL, so that the new server's host is sent. Any other Host header was written
// on purpose, to pick a virtual host, and stays.
//
// If the user wrote such headers for several different hosts, they all stay, because the server could not
// otherwise tell those requests apart.
func DropRepeatedHosts(requests []Request, templates *template.Compiler) {
	c := newCompiler(nil, templates)
	var repeating []*Request
	writtenByUser := map[string]bool{}
	for i := range requests {
		r := &requests[i]
		host := c.repeatedHost(r)
		if host == "" {
			continue
		}
		repeating = append(repeating, r)
		if !r.Literal {
			writtenByUser[host] = true
		}
	}
	if len(writtenByUser) > 1 {
		return
	}
	isHostField := func(f Field) bool { return f.Is("Host") }
	for _, r := range repeating {
		r.Header = slices.DeleteFunc(slices.Clone(r.Header), isHostField) // cloned, because requests may share their headers
	}
}

// repeatedHost returns r's Host header if it names the host in r's URL, and otherwise "".
// It ignores a bad URL or an unset variable, which Compile reports.
func (c *compiler) repeatedHost(r *Request) string {
	host, given := r.header("Host")
	if !given {
		return ""
	}
	own, err := c.locate(r.URL, r.Literal)
	if err != nil || own.server == nil {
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
