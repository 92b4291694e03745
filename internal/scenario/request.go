package scenario

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"stampede/internal/request"
	"stampede/internal/textfile"
)

const maxBody = 256 * textfile.MiB

// bundledURL stands for the bundled server, whose port is not known until it starts.
var bundledURL = url.URL{Scheme: "http", Host: "localhost", Path: "/"}

func (s *Scenario) readRequest(r *reader) {
	method := http.MethodGet
	if r.has("body") {
		method = http.MethodPost
	}
	s.Request = request.Request{
		URL:    get(r, "url", new(bundledURL), request.ParseURL),
		Method: get(r, "method", method, request.ParseMethod),
		Header: getAll(r, "header", request.ParseField),
		Body:   r.body(r.last("body")),
	}
	s.Transport = r.connection()
	if target := get(r, Target, nil, request.ParseURL); target != nil && r.has("url") {
		s.Request.URL = request.Retarget(s.Request.URL, target)
	} else if target != nil {
		s.Request.URL = target
	}
	s.Bundled = !r.has("url") && !r.has(Target)
	if s.Bundled && !r.has("fault") && r.err == nil {
		r.err = errors.New("there is no target: give a URL, or --fault to use the bundled server")
	}
}

// body returns a body's text, or the bytes of the file that it names.
func (r *reader) body(v Value) []byte {
	name, isFile := strings.CutPrefix(v.Text, "@")
	if !isFile {
		return []byte(v.Text)
	}
	r.files = append(r.files, v.path(name))
	body, err := textfile.Bytes(v.path(name), maxBody)
	r.fail(v, err)
	return body
}
