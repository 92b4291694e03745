package targets

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"stampede/internal/request"
)

// harEntry is one recorded request. Exporters stray from the spec in many ways, so a
// part is read only when it is needed, and an oddity elsewhere does no harm.
type harEntry struct {
	number            int // counted from 1
	method, url, host string
	headers           harPairs
	oddHeaders        bool
	request           gjson.Result
	whole             string // the entry's JSON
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

// readPairs is not ok if a value is an object or a list, which has no one way to be sent.
func readPairs(list gjson.Result) (pairs harPairs, ok bool) {
	if !list.IsArray() {
		return nil, list.Type == gjson.Null
	}
	ok = true
	list.ForEach(func(_, item gjson.Result) bool {
		name, value := item.Get("name"), item.Get("value")
		ok = item.IsObject() && name.Type != gjson.JSON && value.Type != gjson.JSON
		pairs = append(pairs, harPair{scalarText(name), scalarText(value)})
		return ok
	})
	return pairs, ok
}

// scalarText keeps a number's own spelling.
func scalarText(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.String()
}

// readEntries returns the entries that are plain HTTP requests.
func readEntries(list gjson.Result, left *omissions) []*harEntry {
	var entries []*harEntry
	hosts := hostCache{}
	number := 0
	list.ForEach(func(_, value gjson.Result) bool {
		number++
		// The copy lets the file, which is mostly responses, be freed before the run.
		e := &harEntry{number: number, whole: value.Raw, request: gjson.Parse(strings.Clone(value.Get("request").Raw))}
		e.method, e.url = e.request.Get("method").Str, strings.TrimSpace(e.request.Get("url").Str)
		e.host = hosts.of(e.url)
		headers, ok := readPairs(e.request.Get("headers"))
		e.headers, e.oddHeaders = headers, !ok
		if why := e.whyNotHTTP(); why != kept {
			left.add(why, number)
		} else {
			entries = append(entries, e)
		}
		return true
	})
	return entries
}

func (e *harEntry) resourceType() string { return gjson.Get(e.whole, "_resourceType").Str }

func (e *harEntry) whyNotHTTP() omission {
	scheme, _, hasScheme := strings.Cut(e.url, ":")
	switch scheme = strings.ToLower(scheme); {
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

// recordedRequest returns what the entry sent, or why that cannot be sent again.
func (p *parser) recordedRequest(e *harEntry) (request.Request, omission) {
	method, err := request.ParseMethod(e.method)
	if err != nil || e.oddHeaders {
		return request.Request{}, malformed
	}
	recorded := e.body(method)
	body, why := recorded.bytes(p.bodyFile)
	if why != kept {
		return request.Request{}, why
	}
	header, ok := e.fields(recorded.contentType)
	if !ok {
		return request.Request{}, malformed
	}
	// A Content-Length shows that the headers were recorded in full, so no type is guessed.
	if body != "" && recorded.contentType == "" && recorded.contentLength > 0 {
		header = append(header, request.Field{Name: "Content-Type", Omit: true, Literal: true})
	}
	return request.Request{Method: method, URL: e.url, Header: header, Body: body, HasBody: true, Literal: true}, kept
}

// ofTheConnection are the recorded headers that described the browser's connection, not its request.
var ofTheConnection = strings.Fields("connection keep-alive proxy-connection proxy-authorization te upgrade http2-settings")

// fields returns the headers to send, and whether they can be.
func (e *harEntry) fields(contentType string) ([]request.Field, bool) {
	cookie, ok := e.cookie()
	if !ok {
		return nil, false
	}
	headers := slices.Clip(e.headers)
	for _, implied := range []harPair{{"Host", e.headers.get(":authority")}, {"Content-Type", contentType}, {"Cookie", cookie}} {
		if implied.value != "" && headers.get(implied.name) == "" {
			headers = append(headers, implied)
		}
	}
	fields := make([]request.Field, 0, len(headers))
	for _, header := range headers {
		name := strings.ToLower(header.name)
		if name == "cookie" { // all go in the first
			header.value, cookie = cookie, ""
		}
		if name == "" || name[0] == ':' || name == "cookie" && header.value == "" || slices.Contains(ofTheConnection, name) {
			continue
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

// cookie is the value of the one Cookie header. HTTP/2 sends it in pieces (RFC 9113, 8.2.3),
// and some exporters have it only as a list of its own.
func (e *harEntry) cookie() (string, bool) {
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
