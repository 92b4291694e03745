package targets

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"stampede/internal/files"
	"stampede/internal/request"
)

// curlCommand is one set of curl's options, as far as they have been read.
type curlCommand struct {
	*curlFile
	line  int
	stdin *input
	words []string // that are still to be read
	ended bool     // by --next

	method        string
	urls          []string
	uploads       []string // the nth goes to the nth URL
	data, query   pieces
	requestTarget string
	defaultScheme string
	byteRange     string
	tls           tlsNames
	rerouting     curlOption // such as --resolve, if the command has one
	// header is what -H gave, which replaces what other options implied.
	header, implied []request.Field

	head, dataInQuery, noGlobs, pathAsIs bool
	compressed, json, bearer, resumes    bool
}

func (c *curlCommand) setSwitch(name string, on bool) {
	switch name {
	case "next":
		c.ended = on
	case "head":
		c.head = on
	case "get":
		c.dataInQuery = on
	case "globoff":
		c.noGlobs = on
	case "path-as-is":
		c.pathAsIs = on
	case "compressed":
		c.compressed = on
	}
}

// set applies an option that takes a value.
func (c *curlCommand) set(name, value string) error {
	switch name {
	case "url":
		if strings.HasPrefix(value, "@") {
			return errors.New("a list of URLs is a targets file of its own; give it to --targets")
		}
		c.urls = append(c.urls, value)
	case "upload-file":
		c.uploads = append(c.uploads, value)
	case "proto-default":
		c.defaultScheme = strings.ToLower(value)
	case "request-target":
		if !strings.HasPrefix(value, "/") || strings.Contains(value, "#") {
			return errors.New("stampede sends only a path and a query; start it with /, and write # as %23")
		}
		c.requestTarget = value
	case "request":
		return c.setMethod(value)
	case "url-query":
		return c.addQuery(value)
	case "data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json":
		return c.addData(name, value)
	case "cert", "key", "cacert", "cert-type", "key-type":
		return c.tls.set(name, value)
	default:
		return c.setHeader(name, value)
	}
	return nil
}

func (c *curlCommand) setMethod(text string) (err error) {
	c.method, err = request.ParseMethod(text)
	if err == nil && c.method != text {
		c.Notes = appendOnce(c.Notes, "methods are sent in capitals, though curl sends its -X as it is written")
	}
	return err
}

// addRequests adds a request for each URL, once all the options are read.
func (c *curlCommand) addRequests() error {
	hasBody := c.data != nil && !c.dataInQuery
	switch {
	case len(c.urls) == 0:
		return errors.New("the curl command has no URL")
	case c.uploads != nil && c.data != nil:
		return errors.New("curl takes a body from -T or from -d, not both; remove one")
	case c.head && (hasBody || c.uploads != nil):
		return errors.New("curl's -I asks for HEAD, which has no body; to see the response's headers, use -i")
	case c.data.size()+c.query.size() > MaxBody:
		return fmt.Errorf("the command's data is larger than the limit of %d MiB", MaxBody/files.MiB)
	}
	data, query := c.data.String(), c.query.String()
	if c.data != nil && c.dataInQuery {
		query = data // curl too drops --url-query then
		if !c.json {
			c.implied = slices.DeleteFunc(c.implied, func(f request.Field) bool { return f.Is("Content-Type") })
		}
	}
	for i, pattern := range c.urls {
		addresses, err := c.expand(pattern, len(query)+len(c.requestTarget))
		if err != nil {
			return err
		}
		for at, address := range addresses {
			addresses[at] = c.address(address, query)
		}
		switch {
		case i < len(c.uploads) && c.uploads[i] != "":
			err = c.addUploads(c.uploads[i], addresses)
		case hasBody:
			err = c.addEach(addresses, http.MethodPost, data, c.implied)
		case c.head:
			err = c.addEach(addresses, http.MethodHead, "", c.implied)
		default:
			err = c.addEach(addresses, http.MethodGet, "", c.implied)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *curlCommand) expand(pattern string, added int) ([]string, error) {
	if c.noGlobs {
		return []string{pattern}, nil
	}
	return c.globs.expand(pattern, added)
}

// addUploads sends each file that a -T names to each address.
func (c *curlCommand) addUploads(pattern string, addresses []string) error {
	names, err := c.expand(pattern, 0)
	if err != nil {
		return err
	}
	implied := request.Override(c.implied, []request.Field{{Name: "Content-Type", Omit: true}})
	for i, name := range names {
		if i > 0 {
			if err := c.globs.spend(len(addresses), len(addresses[0])); err != nil {
				return err
			}
		}
		targets := slices.Clone(addresses)
		if name == "." { // standard input too
			name = "-"
		}
		if name != "-" && c.requestTarget == "" {
			for at, address := range targets {
				targets[at] = withFileName(address, name)
			}
		}
		body, err := c.file(name)
		if err != nil {
			return err
		}
		if err := c.addEach(targets, http.MethodPut, body, implied); err != nil {
			return err
		}
	}
	return nil
}

// addEach adds the same request for each address. -X replaces its method, and nothing else.
func (c *curlCommand) addEach(addresses []string, method, body string, implied []request.Field) error {
	more, err := c.lastHeaders(method, body)
	if err != nil {
		return err
	}
	r := request.Request{
		Method:  cmp.Or(c.method, method),
		Header:  request.Override(request.Override(implied, more), c.header),
		Body:    body,
		HasBody: true,
		File:    c.path,
		Line:    c.line,
	}
	for _, address := range addresses {
		if err := c.checkRoute(address); err != nil {
			return err
		}
		r.URL = address
		c.Requests = append(c.Requests, r)
		c.recordTLS(address)
	}
	return nil
}

// checkRoute keeps the load from a host that the command itself would not have connected to.
func (c *curlCommand) checkRoute(address string) error {
	if c.rerouting.name == "" || c.reroutes != nil && c.reroutes(serverOf(address)) {
		return nil
	}
	return fmt.Errorf("curl's --%s is not taken from the file, so the load would go to the URL's own host; %s",
		c.rerouting.name, c.rerouting.advice)
}
