package targets

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"stampede/internal/request"
)

var (
	hostAndPort = regexp.MustCompile(`^(localhost|[\w-]+(\.[\w-]+)+):\d+(/|$)`)
	httpVersion = regexp.MustCompile(`^(?i)HTTP/\d(\.\d)?$`)
	// formStart matches email=ann@example.com, which must not be taken for a URL that sends load to example.com.
	formStart = regexp.MustCompile(`^[^:@?=]+=[^=@]`)
)

// listReader reads vegeta's http format, in which a request may also be only a URL.
type listReader struct {
	*parser
	current *request.Request // the request that a header or a body would belong to, or nil
}

func (p *parser) parseList(text string) error {
	const typicalLineLength = 24 // bounds the capacity for a file that is mostly blank lines
	p.Requests = make([]request.Request, 0, min(strings.Count(text, "\n")+1, len(text)/typicalLineLength))
	r := listReader{parser: p}
	for number, line := range lines(text) {
		if err := r.readLine(number, line); err != nil {
			return p.errorAt(number, err)
		}
	}
	return nil
}

func (r *listReader) readLine(number int, line string) error {
	if line == "" {
		r.current = nil
		return nil
	}
	if isComment(line) {
		return nil
	}
	content := withoutComment(line)
	method, url, isRequest := splitRequestLine(content, !r.expectsHeader())
	switch {
	case isRequest:
		return r.addRequest(number, method, url)
	case r.current == nil:
		return errors.New("expected a URL, or a method and a URL; " +
			"a request's headers and its @body line must follow it with no blank line between")
	case line[0] == '@':
		return r.setBody(line[1:])
	case line[0] == '{' || line[0] == '[':
		return errors.New("a body goes in a file of its own; name that file here with a line such as @body.json")
	case hostAndPort.MatchString(content):
		return errors.New("this could be a header or a URL; " +
			"if it is a URL, start it with a method or http://, and if it is a header, put a space after its colon")
	}
	field, err := request.ParseField(line) // the whole line, since a header's value may hold a #
	r.current.Header = append(r.current.Header, field)
	return err
}

// expectsHeader reports whether the current request has a method or a header, and so is more than a line in a list of URLs.
func (r *listReader) expectsHeader() bool {
	return r.current != nil && (r.current.Method != "" || r.current.Header != nil)
}

func (r *listReader) addRequest(number int, method, url string) error {
	if strings.Contains(url, "\t") {
		return errors.New("the URL is followed by a tab and more text; start a comment with #, or write a tab in a URL as %09")
	}
	r.Requests = append(r.Requests, request.Request{URL: url, File: r.path, Line: number})
	r.current = &r.Requests[len(r.Requests)-1]
	if method == "" {
		return nil
	}
	var err error
	r.current.Method, err = request.ParseMethod(method)
	return err
}

// setBody reads the file that an @ line names. The body ends the request.
func (r *listReader) setBody(name string) error {
	// A comment is cut only after an extension, since a file may be called "order #1.json".
	if cut := withoutComment(name); filepath.Ext(cut) != "" {
		name = cut
	}
	body, err := r.readFile(name)
	r.current.Body = body
	r.current.HasBody = true
	r.current = nil
	return err
}

// splitRequestLine splits "METHOD URL" or "URL". ok is false if the line is neither.
// A URL such as host:8080 looks like a header, so a line with no method or scheme is accepted only if allowBareHost is set.
func splitRequestLine(line string, allowBareHost bool) (method, url string, ok bool) {
	line = withoutVersion(line)
	methodEnd := strings.IndexFunc(line, func(r rune) bool { return !isLetter(r) && r != '-' })
	if methodEnd > 0 && isOneOf(line[methodEnd], " \t") {
		url = strings.TrimSpace(line[methodEnd:])
		if url[0] != ':' { // not a header with a space before its colon
			return line[:methodEnd], url, looksLikeURL(url, true)
		}
	}
	return "", line, looksLikeURL(line, allowBareHost)
}

// withoutVersion drops the HTTP version from the end of a request line.
func withoutVersion(line string) string {
	at := strings.LastIndexAny(line, " \t")
	if at > 0 && len(line)-at <= len(" HTTP/1.1") && httpVersion.MatchString(line[at+1:]) {
		return strings.TrimSpace(line[:at])
	}
	return line
}

func looksLikeURL(text string, allowBareHost bool) bool {
	start, _, _ := strings.Cut(text, "/")
	switch {
	case text == "" || strings.HasPrefix(text, "//"):
		return false
	case start == "" || strings.HasPrefix(text, "{{"):
		return true
	case strings.HasPrefix(text[len(start):], "//"): // start is a scheme, unless this is "Referer: http://..."
		return strings.Index(start, ":") == len(start)-1 && !strings.Contains(start, " ")
	}
	return allowBareHost && looksLikeHost(start)
}

// looksLikeHost reports whether text could be a host, with or without a user and a port.
func looksLikeHost(text string) bool {
	if strings.HasPrefix(text, "[") || strings.Contains(text, "@") { // an IPv6 address, or a user and a host
		return !strings.ContainsAny(text, ` "`) && text[0] != '@' && !formStart.MatchString(text)
	}
	if name, port, hasPort := strings.Cut(text, ":"); hasPort {
		return port != "" && isDigit(port[0]) && !strings.Contains(name, " ")
	}
	return text == "localhost" || strings.Contains(text, ".") && !strings.ContainsAny(text, ` ;"{`)
}
