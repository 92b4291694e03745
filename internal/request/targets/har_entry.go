package targets

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"stampede/internal/request"
)

// harEntry is one recorded request. Exporters depart from the specification in many ways,
// so each part is read only when it is needed, and an oddity in another part does no harm.
type harEntry struct {
	number            int // counted from 1
	method, url, host string
	headers           harPairs
	malformedHeaders  bool
	request           gjson.Result
	json              string // the whole entry, with its response
}

type harPair struct{ name, value string }

// harPairs are headers, cookies or a form's params.
type harPairs []harPair

// get returns the value of the first pair with the given name, in any letter case.
func (pairs harPairs) get(name string) string {
	for _, pair := range pairs {
		if strings.EqualFold(strings.TrimSpace(pair.name), name) {
			return pair.value
		}
	}
	return ""
}

// readPairs reads an array of names and values. ok is false if it is something else,
// or if a name or a value is an object or an array, which could be sent in more than one way.
func readPairs(list gjson.Result) (pairs harPairs, ok bool) {
	if !list.IsArray() {
		return nil, list.Type == gjson.Null
	}
	for _, item := range list.ForEach {
		name := item.Get("name")
		value := item.Get("value")
		pairs = append(pairs, harPair{scalarText(name), scalarText(value)})
		if !item.IsObject() || name.Type == gjson.JSON || value.Type == gjson.JSON {
			return pairs, false
		}
	}
	return pairs, true
}

// readEntries returns the entries that are ordinary HTTP requests, and counts the others in omitted.
func readEntries(list gjson.Result, omitted *omissions) []*harEntry {
	var entries []*harEntry
	hosts := hostCache{}
	number := 0
	for _, value := range list.ForEach {
		number++
		entry := newEntry(number, value, hosts)
		if why := entry.whyNotHTTP(); why != kept {
			omitted.add(why, number)
		} else {
			entries = append(entries, entry)
		}
	}
	return entries
}

func newEntry(number int, value gjson.Result, hosts hostCache) *harEntry {
	// The request is copied so that the file, which is mostly responses, can be freed before the run.
	recorded := gjson.Parse(strings.Clone(value.Get("request").Raw))
	url := strings.TrimSpace(recorded.Get("url").Str)
	headers, ok := readPairs(recorded.Get("headers"))
	return &harEntry{
		number:           number,
		method:           recorded.Get("method").Str,
		url:              url,
		host:             hosts.of(url),
		headers:          headers,
		malformedHeaders: !ok,
		request:          recorded,
		json:             value.Raw,
	}
}

// resourceType returns what Chrome says that the request was for, such as "document".
func (e *harEntry) resourceType() string { return gjson.Get(e.json, "_resourceType").Str }

func (e *harEntry) whyNotHTTP() omission {
	scheme, _, hasScheme := strings.Cut(e.url, ":")
	scheme = strings.ToLower(scheme)
	switch {
	case scheme == "ws" || scheme == "wss" || e.resourceType() == "websocket":
		return webSocket
	case strings.EqualFold(e.headers.get("Upgrade"), "websocket") || e.headers.get("Sec-WebSocket-Version") != "":
		return webSocket
	case strings.EqualFold(e.method, http.MethodConnect):
		return tunnel
	case hasScheme && scheme != "http" && scheme != "https":
		return notHTTP
	case e.host == "":
		return malformed
	}
	return kept
}

// toRequest returns the request that the entry recorded, or why it cannot be sent again.
func (e *harEntry) toRequest(readFile func(name string) (string, error)) (request.Request, omission) {
	method, err := request.ParseMethod(e.method)
	if err != nil || e.malformedHeaders {
		return request.Request{}, malformed
	}
	recorded := e.body(method)
	body, why := recorded.bytes(readFile)
	if why != kept {
		return request.Request{}, why
	}
	header, ok := e.fields(recorded.contentType)
	if !ok {
		return request.Request{}, malformed
	}
	// A Content-Length shows that all the headers were recorded, so the request really had no Content-Type.
	if body != "" && recorded.contentType == "" && recorded.contentLength > 0 {
		header = append(header, request.Field{Name: "Content-Type", Omit: true, Literal: true})
	}
	return request.Request{
		Method:  method,
		URL:     e.url,
		Header:  header,
		Body:    body,
		HasBody: true,
		Literal: true,
	}, kept
}

// hopByHopHeaders describe the browser's connection and not its request, so they are not replayed.
var hopByHopHeaders = strings.Fields("connection keep-alive proxy-connection proxy-authorization te upgrade http2-settings")

// fields returns the headers to send. ok is false if one of them is malformed.
func (e *harEntry) fields(contentType string) (fields []request.Field, ok bool) {
	cookie, ok := e.cookie()
	if !ok {
		return nil, false
	}
	headers := e.headersWith(harPairs{
		{"Host", e.headers.get(":authority")},
		{"Content-Type", contentType},
		{"Cookie", cookie},
	})
	fields = make([]request.Field, 0, len(headers))
	for _, header := range headers {
		name := strings.ToLower(header.name)
		isPseudoHeader := strings.HasPrefix(name, ":")
		switch {
		case name == "" || isPseudoHeader || slices.Contains(hopByHopHeaders, name):
			continue
		case name == "cookie" && cookie == "":
			continue
		case name == "cookie": // the first Cookie header carries all the cookies
			header.value = cookie
			cookie = ""
		}
		field, err := request.NewField(header.name, header.value)
		if err != nil {
			return nil, false
		}
		field.Literal = true
		fields = append(fields, field)
	}
	return fields, true
}

// headersWith returns the recorded headers, followed by each of the defaults that they lack and that has a value.
func (e *harEntry) headersWith(defaults harPairs) harPairs {
	headers := slices.Clip(e.headers)
	for _, header := range defaults {
		if header.value != "" && headers.get(header.name) == "" {
			headers = append(headers, header)
		}
	}
	return headers
}

// cookie returns all the cookies as the value of one header. HTTP/2 sends that header in pieces
// (RFC 9113, 8.2.3), and some exporters record the cookies only in a list of their own.
func (e *harEntry) cookie() (value string, ok bool) {
	var pieces []string
	for _, header := range e.headers {
		if strings.EqualFold(header.name, "Cookie") && header.value != "" {
			pieces = append(pieces, header.value)
		}
	}
	if len(pieces) > 0 {
		return strings.Join(pieces, "; "), true
	}
	cookies, ok := readPairs(e.request.Get("cookies"))
	for _, cookie := range cookies {
		pieces = append(pieces, strings.TrimPrefix(cookie.name+"="+cookie.value, "="))
	}
	return strings.Join(pieces, "; "), ok
}
