package targets

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"stampede/internal/request"
	"stampede/internal/template"
	"stampede/internal/transport"
)

// curlShort maps curl's one-letter options to their long names.
var curlShort = map[byte]string{
	'A': "user-agent", 'b': "cookie", 'd': "data", 'e': "referer", 'f': "fail", 'F': "form", 'G': "get", 'g': "globoff", 'H': "header",
	'I': "head", 'i': "include", 'k': "insecure", 'L': "location", 'm': "max-time", 'N': "no-buffer", 'o': "output", 'S': "show-error",
	's': "silent", 'u': "user", 'v': "verbose", 'w': "write-out", 'X': "request", '#': "progress-bar",
}

var (
	curlValues = strings.Fields(`user-agent cookie data data-ascii data-binary data-raw data-urlencode json referer header user request url
		oauth2-bearer max-time connect-timeout retry output write-out`)
	// curlQuiet change only what curl shows.
	curlQuiet = strings.Fields(`fail fail-with-body globoff include no-buffer output show-error silent verbose write-out progress-bar path-as-is http1.1`)
	// curlRunWide are settings of a whole run here, and so cannot come from one request.
	curlRunWide = map[string]string{
		"insecure": "-k", "location": "-L", "http2": "--http 2", "http2-prior-knowledge": "--http 2",
		"max-time": "--timeout", "connect-timeout": "--timeout", "retry": "--retry",
	}
)

func (p *parser) parseCurl(text string) error {
	commands, err := p.commands(text)
	if err != nil {
		return err
	}
	for _, command := range commands {
		c := curlCommand{parser: p}
		err := errors.New("expected a curl command; is a \\ missing from the line above?")
		if startsWithCurl.MatchString(command.words[0]) {
			err = c.read(command.words[1:])
		}
		if err != nil {
			return p.errorAt(command.line, err)
		}
		for _, address := range c.urls {
			r := c.request(address)
			r.File, r.Line = p.path, command.line
			p.Requests = append(p.Requests, r)
		}
	}
	return nil
}

// curlCommand is one command's options, as far as they have been read.
type curlCommand struct {
	*parser
	method        string
	urls, data    []string
	header, usual []request.Field
	dataInQuery   bool
	noGlobs       bool
}

func (c *curlCommand) read(words []string) error {
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		name, isLong := strings.CutPrefix(word, "--")
		switch {
		case isLong:
		case len(word) < 2 || word[0] != '-':
			name, words = "url", slices.Insert(words, 0, word)
		default:
			name = cmp.Or(curlShort[word[1]], word[:2])
			if rest := word[2:]; rest != "" && slices.Contains(curlValues, name) { // -XPOST
				words = slices.Insert(words, 0, rest)
			} else if rest != "" { // -sSL
				words = slices.Insert(words, 0, "-"+rest)
			}
		}
		var value string
		if slices.Contains(curlValues, name) {
			if len(words) == 0 {
				return fmt.Errorf("--%s has no value", name)
			}
			value, words = words[0], words[1:]
		}
		if err := c.option(name, value); err != nil {
			return err
		}
	}
	if len(c.urls) == 0 {
		return errors.New("the curl command has no URL")
	}
	return nil
}

func (c *curlCommand) option(name, value string) (err error) {
	switch name {
	case "url":
		c.urls = append(c.urls, value)
	case "request":
		c.method, err = request.ParseMethod(value)
	case "head":
		c.method = cmp.Or(c.method, http.MethodHead)
	case "get":
		c.dataInQuery = true
	case "globoff":
		c.noGlobs = true
	case "header":
		field, err := request.ParseField(value)
		c.header = append(c.header, field)
		return err
	case "cookie":
		if !strings.Contains(value, "=") && !strings.Contains(value, "{{") {
			return errors.New("a cookie file cannot be read; give the cookies as -b 'name=value'")
		}
		return c.imply("Cookie", value)
	case "user-agent", "referer":
		return c.imply(http.CanonicalHeaderKey(name), value)
	case "user":
		user, password, _ := strings.Cut(value, ":")
		if strings.Contains(value, "{{") {
			return errors.New("a template cannot go in --user; put it in the URL, as in https://user:{{env.PASSWORD}}@host/")
		}
		return c.imply("Authorization", transport.BasicAuth(url.UserPassword(user, password)))
	case "oauth2-bearer":
		return c.imply("Authorization", "Bearer "+value)
	case "compressed":
		return c.imply("Accept-Encoding", "gzip")
	case "data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json":
		return c.addData(name, value)
	default:
		return c.other(name)
	}
	return err
}

func (c *curlCommand) other(name string) error {
	flag, runWide := curlRunWide[name]
	note := fmt.Sprintf("curl's --%s is not taken from the file; give stampede %s for that", name, flag)
	switch {
	case runWide && !slices.Contains(c.Notes, note):
		c.Notes = append(c.Notes, note)
	case !runWide && !slices.Contains(curlQuiet, name):
		name, _, _ = strings.Cut(name, "=")
		return fmt.Errorf("curl's option %.30q is not supported here; remove it, or give the body with --data-binary", name)
	}
	return nil
}

// imply adds a header that -H may replace.
func (c *curlCommand) imply(name, value string) error {
	field, err := request.NewField(name, value)
	if at := slices.IndexFunc(c.usual, func(f request.Field) bool { return f.Name == "Cookie" }); at >= 0 && name == "Cookie" {
		field.Value = c.usual[at].Value + "; " + field.Value
	}
	c.usual = request.Override(c.usual, []request.Field{field})
	return err
}

func (c *curlCommand) addData(option, value string) (err error) {
	switch name, isFile := strings.CutPrefix(value, "@"); {
	case option == "data-urlencode":
		key, content, named := strings.Cut(value, "=")
		if !named {
			key, content = "", value
		}
		value = strings.TrimPrefix(key+"="+template.EscapeAround(content), "=")
	case isFile && option != "data-raw":
		if value, err = c.bodyFile(name); option == "data" || option == "data-ascii" {
			value = strings.NewReplacer("\r", "", "\n", "").Replace(value)
		}
	}
	c.data = append(c.data, value)
	if option == "json" {
		return errors.Join(err, c.imply("Content-Type", "application/json"), c.imply("Accept", "application/json"))
	}
	return errors.Join(err, c.imply("Content-Type", "application/x-www-form-urlencoded"))
}

// Browsers put a backslash before these, so that curl does not take them for a range.
var unglob = strings.NewReplacer(`\[`, "[", `\]`, "]", `\{`, "{", `\}`, "}")

func (c *curlCommand) request(address string) request.Request {
	r := request.Request{Method: cmp.Or(c.method, http.MethodGet), URL: address, HasBody: true}
	if !c.noGlobs {
		r.URL = unglob.Replace(address)
	}
	usual, data := c.usual, strings.Join(c.data, "&")
	switch {
	case c.data == nil:
	case !c.dataInQuery:
		r.Method, r.Body = cmp.Or(c.method, http.MethodPost), data
	default:
		separator := "?"
		if strings.Contains(r.URL, "?") {
			separator = "&"
		}
		r.URL += separator + data
		usual = slices.DeleteFunc(slices.Clone(usual), func(f request.Field) bool { return f.Is("Content-Type") })
	}
	r.Header = request.Override(usual, c.header)
	return r
}
