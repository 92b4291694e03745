package targets

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"stampede/internal/request"
)

var (
	hostAndPort = regexp.MustCompile(`^(localhost|[\w-]+(\.[\w-]+)+):\d+(/|$)`)
	httpVersion = regexp.MustCompile(`^(?i)HTTP/\d(\.\d)?$`)
	// email=ann@example.com is a form, and not a user at a host that is to get load.
	formStart = regexp.MustCompile(`^[^:@?=]+=[^=@]`)
)

// parseList reads vegeta's http format, and lines that are only a URL.
func (p *parser) parseList(text string) error {
	p.Requests = make([]request.Request, 0, min(strings.Count(text, "\n")+1, len(text)/24))
	var open *request.Request // the request that headers and a body would belong to
	for number, line := range lines(text) {
		var err error
		bare := withoutComment(line) // a header keeps the whole line, since its value may hold a #
		method, url, isRequest := requestLine(bare, open == nil || open.Method == "" && open.Header == nil)
		switch {
		case line == "":
			open = nil
		case isComment(line):
		case isRequest && strings.Contains(url, "\t"):
			err = errors.New("the URL is followed by a tab and more text; start a comment with #, or write a tab in a URL as %09")
		case isRequest:
			p.Requests = append(p.Requests, request.Request{URL: url, File: p.path, Line: number})
			if open = &p.Requests[len(p.Requests)-1]; method != "" {
				open.Method, err = request.ParseMethod(method)
			}
		case open == nil:
			err = errors.New("expected a URL, or a method and a URL; headers and @body go right under their request, with no blank line")
		case line[0] == '@':
			open.Body, err = p.bodyFile(bodyName(line[1:]))
			open.HasBody, open = true, nil
		case line[0] == '{' || line[0] == '[':
			err = errors.New("a body goes in a file of its own, named by a line such as @body.json")
		case hostAndPort.MatchString(bare):
			err = errors.New("this could be a header or a URL; give a URL its method or http://, and a header a space after its colon")
		default:
			var field request.Field
			field, err = request.ParseField(line)
			open.Header = append(open.Header, field)
		}
		if err != nil {
			return p.errorAt(number, err)
		}
	}
	return nil
}

// bodyName cuts a comment only after an extension, since a file may be called "order #1.json".
func bodyName(text string) string {
	if name := withoutComment(text); filepath.Ext(name) != "" {
		return name
	}
	return text
}

// withoutComment cuts a line at a comment that follows white space. A # with none before it starts a fragment.
func withoutComment(line string) string {
	afterSpace := false
	for at, r := range line {
		if afterSpace && isComment(line[at:]) {
			return strings.TrimSpace(line[:at])
		}
		afterSpace = unicode.IsSpace(r)
	}
	return line
}

// requestLine splits "METHOD URL" or "URL". host:8080 and Name:8080 look alike,
// so a URL with no scheme is one only where no header is expected.
func requestLine(line string, bareAllowed bool) (method, url string, ok bool) {
	line = withoutVersion(line)
	end := strings.IndexFunc(line, func(r rune) bool { return (r|0x20 < 'a' || r|0x20 > 'z') && r != '-' })
	if end > 0 && (line[end] == ' ' || line[end] == '\t') {
		if url = strings.TrimSpace(line[end:]); url[0] != ':' {
			return line[:end], url, looksLikeURL(url, true)
		}
	}
	return "", line, looksLikeURL(line, bareAllowed)
}

func withoutVersion(line string) string {
	at := strings.LastIndexAny(line, " \t")
	if at > 0 && len(line)-at <= len(" HTTP/1.1") && httpVersion.MatchString(line[at+1:]) {
		return strings.TrimSpace(line[:at])
	}
	return line
}

func looksLikeURL(text string, bareAllowed bool) bool {
	host, _, _ := strings.Cut(text, "/")
	switch {
	case text == "" || strings.HasPrefix(text, "//"):
		return false
	case host == "" || strings.HasPrefix(text, "{{"):
		return true
	case strings.HasPrefix(text[len(host):], "//"): // a scheme, unless this is "Referer: http://..."
		return strings.Index(host, ":") == len(host)-1 && !strings.Contains(host, " ")
	}
	name, port, hasPort := strings.Cut(host, ":")
	if strings.HasPrefix(host, "[") || strings.Contains(host, "@") {
		return bareAllowed && !strings.ContainsAny(host, " \"") && host[0] != '@' && !formStart.MatchString(host)
	}
	if hasPort {
		return bareAllowed && port != "" && isDigit(port[0]) && !strings.Contains(name, " ")
	}
	return bareAllowed && !strings.ContainsAny(host, " ;\"{") && (strings.Contains(host, ".") || host == "localhost")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
