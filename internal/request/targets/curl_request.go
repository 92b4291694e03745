package targets

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"stampede/internal/files"
	"stampede/internal/request"
)

// addRequests adds a request for each URL, once all the options have been read.
func (c *curlCommand) addRequests() error {
	if err := c.checkOptions(); err != nil {
		return err
	}
	data := c.data.String()
	query := c.query.String()
	if c.data != nil && c.dataInQuery {
		query = data // curl also ignores --url-query in this case
		if !c.json {
			c.implied = slices.DeleteFunc(c.implied, func(f request.Field) bool { return f.Is("Content-Type") })
		}
	}
	for i, pattern := range c.urls {
		addresses, err := c.expandGlobs(pattern, len(query)+len(c.requestTarget))
		if err != nil {
			return err
		}
		for j, address := range addresses {
			addresses[j] = c.finalURL(address, query)
		}
		switch {
		case i < len(c.uploads) && c.uploads[i] != "":
			err = c.addUploads(c.uploads[i], addresses)
		case c.dataInBody():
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

func (c *curlCommand) dataInBody() bool { return c.data != nil && !c.dataInQuery }

// checkOptions returns an error if the options, taken together, do not make a request.
func (c *curlCommand) checkOptions() error {
	switch {
	case len(c.urls) == 0:
		return errors.New("the curl command has no URL")
	case c.uploads != nil && c.data != nil:
		return errors.New("curl takes a body from -T or from -d, not both; remove one")
	case c.head && (c.dataInBody() || c.uploads != nil):
		return errors.New("curl's -I sends a HEAD request, which cannot have a body; to see the response's headers, use -i")
	case c.data.size()+c.query.size() > MaxBody:
		return fmt.Errorf("the command's data is larger than the limit of %d MiB", MaxBody/files.MiB)
	}
	return nil
}

func (c *curlCommand) expandGlobs(pattern string, extraBytes int) ([]string, error) {
	if c.noGlobs {
		return []string{pattern}, nil
	}
	return c.globs.expand(pattern, extraBytes)
}

// addUploads adds a request for each pair of an address and a file that -T names.
func (c *curlCommand) addUploads(pattern string, addresses []string) error {
	names, err := c.expandGlobs(pattern, 0)
	if err != nil {
		return err
	}
	for i, name := range names {
		if i > 0 { // the addresses were counted once when they were expanded
			if err := c.globs.spend(len(addresses), len(addresses[0])); err != nil {
				return err
			}
		}
		if err := c.addUpload(name, slices.Clone(addresses)); err != nil {
			return err
		}
	}
	return nil
}

// addUpload adds a request that sends one file to each address. It may change addresses.
func (c *curlCommand) addUpload(name string, addresses []string) error {
	if name == "." { // curl's other name for standard input
		name = "-"
	}
	if name != "-" && c.requestTarget == "" {
		for i, address := range addresses {
			addresses[i] = withFileName(address, name)
		}
	}
	body, err := c.readFileOrStdin(name)
	if err != nil {
		return err
	}
	implied := request.Override(c.implied, []request.Field{{Name: "Content-Type", Omit: true}})
	return c.addEach(addresses, http.MethodPut, body, implied)
}

// addEach adds the same request for each address. method is the one that curl would use without -X, which replaces only that.
func (c *curlCommand) addEach(addresses []string, method, body string, implied []request.Field) error {
	derived, err := c.derivedHeaders(method, body)
	if err != nil {
		return err
	}
	r := request.Request{
		Method:  cmp.Or(c.method, method),
		Header:  request.Override(request.Override(implied, derived), c.header),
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
		c.recordTLS(&r)
	}
	return nil
}

// checkRoute keeps the load away from a host that curl itself would not have connected to.
func (c *curlCommand) checkRoute(address string) error {
	if c.rerouting.name == "" {
		return nil
	}
	origin := variables(c.replay.Getenv).origin(address)
	if c.replay.Reroutes != nil && c.replay.Reroutes(origin) {
		return nil
	}
	return fmt.Errorf("curl's --%s has no effect in a targets file, so the load would go to the host in the URL; %s",
		c.rerouting.name, c.rerouting.advice)
}
