package targets

import (
	"errors"
	"strings"

	"stampede/internal/request"
)

// curlCommand is one set of curl's options, as far as they have been read.
type curlCommand struct {
	*curlFile
	line    int
	stdin   *input
	words   []string // those that have not been read yet
	sawNext bool     // --next has ended this set of options

	method        string
	urls          []string
	uploads       []string // the nth file goes to the nth URL
	data, query   pieces
	requestTarget string
	defaultScheme string
	byteRange     string
	tls           tlsNames
	rerouting     curlOption // an option such as --resolve, if the command has one

	header  []request.Field // from -H
	implied []request.Field // from other options, such as -u; header replaces these

	head        bool // --head
	dataInQuery bool // --get
	noGlobs     bool // --globoff
	pathAsIs    bool // --path-as-is
	compressed  bool // --compressed
	json        bool // --json
	bearer      bool // --oauth2-bearer
	resumes     bool // --continue-at
}

// setSwitch applies an option that takes no value.
func (c *curlCommand) setSwitch(name string, on bool) {
	switch name {
	case "next":
		c.sawNext = on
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

// setValue applies an option that takes a value.
func (c *curlCommand) setValue(name, value string) error {
	switch name {
	case "url":
		if strings.HasPrefix(value, "@") {
			return errors.New("stampede does not read URLs from a file here; give that file to --targets")
		}
		c.urls = append(c.urls, value)
	case "upload-file":
		c.uploads = append(c.uploads, value)
	case "proto-default":
		c.defaultScheme = strings.ToLower(value)
	case "request-target":
		if !strings.HasPrefix(value, "/") || strings.Contains(value, "#") {
			return errors.New("stampede sends only a path and a query as the target; start it with /, and write # as %23")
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

func (c *curlCommand) setMethod(text string) error {
	method, err := request.ParseMethod(text)
	if err != nil {
		return err
	}
	if method != text {
		c.note("stampede sends the method of curl's -X in upper case, although curl would send it as it is written")
	}
	c.method = method
	return nil
}
