package targets

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"stampede/internal/message"
	"stampede/internal/request"
)

// setHeader applies an option that stands for a header.
func (c *curlCommand) setHeader(option, value string) error {
	switch option {
	case "header":
		return c.addHeaders(value)
	case "user-agent":
		return c.imply("User-Agent", value)
	case "referer":
		return c.imply("Referer", strings.TrimSuffix(value, ";auto"))
	case "cookie":
		return c.addCookie(value)
	case "user":
		return c.setUser(value)
	case "oauth2-bearer":
		c.bearer = true
		return c.imply("Authorization", "Bearer "+value)
	case "range":
		return c.setRange(value)
	case "continue-at":
		return c.resumeAt(value)
	case "time-cond":
		return c.setTimeCondition(value)
	case "etag-compare":
		tag, err := c.readFileOrStdin(value)
		if err != nil {
			return err
		}
		return c.imply("If-None-Match", tag)
	}
	return nil
}

// imply sets a header that -H may replace. An empty value means that the header is not sent.
func (c *curlCommand) imply(name, value string) error {
	field, err := request.NewField(name, value)
	field.Omit = field.Value == ""
	c.implied = request.Override(c.implied, []request.Field{field})
	return err
}

// addHeaders reads a header, or @FILE with one on each line.
func (c *curlCommand) addHeaders(value string) error {
	name, isFile := strings.CutPrefix(value, "@")
	if !isFile {
		return c.addHeader(value)
	}
	text, err := c.readFileOrStdin(name)
	if err != nil {
		return err
	}
	for number, line := range lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if err := c.addHeader(line); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	return nil
}

func (c *curlCommand) addHeader(text string) error {
	if text == "" {
		return nil
	}
	field, err := request.ParseField(text)
	c.header = append(c.header, field)
	return err
}

func (c *curlCommand) addCookie(value string) error {
	switch {
	case value == "": // only turns on curl's cookie jar
		return nil
	case !strings.Contains(value, "=") && !strings.Contains(value, "{{"):
		return errors.New("stampede does not read cookie files; give the cookies as -b 'name=value'")
	}
	if at := slices.IndexFunc(c.implied, func(f request.Field) bool { return f.Is("Cookie") }); at >= 0 {
		value = c.implied[at].Value + "; " + strings.TrimSpace(value)
	}
	return c.imply("Cookie", value)
}

func (c *curlCommand) setUser(value string) error {
	if strings.Contains(value, "{{") {
		return errors.New("this option cannot hold a template; " +
			"put the user and password in the URL, as in https://user:{{env.PASSWORD}}@host/")
	}
	if c.bearer { // --oauth2-bearer wins, in whichever order the two are given
		return nil
	}
	user, password, _ := strings.Cut(value, ":")
	return c.imply("Authorization", message.BasicAuth(url.UserPassword(user, password)))
}

var wholeNumber = regexp.MustCompile(`^\d+$`)

func (c *curlCommand) setRange(value string) error {
	if wholeNumber.MatchString(value) {
		value += "-"
	}
	c.byteRange = value
	_, err := request.NewField("Range", value)
	return err
}

func (c *curlCommand) resumeAt(offset string) error {
	switch {
	case offset == "-": // this means the end of the output file, and stampede writes none
		c.resumes = true
	case !wholeNumber.MatchString(offset):
		return errors.New("the offset must be a number of bytes, or -")
	case strings.Trim(offset, "0") != "":
		c.resumes = true
		c.byteRange = offset + "-"
	}
	return nil
}

var dateLayouts = []string{
	http.TimeFormat, time.RFC1123Z, time.ANSIC,
	"2 Jan 2006 15:04:05", "2 Jan 2006", "Jan 2 2006", "20060102",
}

func (c *curlCommand) setTimeCondition(value string) error {
	name := "If-Modified-Since"
	date, older := strings.CutPrefix(strings.TrimPrefix(value, "+"), "-")
	if older {
		name = "If-Unmodified-Since"
	}
	for _, layout := range dateLayouts {
		if when, err := time.Parse(layout, date); err == nil {
			return c.imply(name, when.UTC().Format(http.TimeFormat))
		}
	}
	return errors.New("stampede takes only a date here, not a file; write it as 'Wed, 21 Oct 2015 07:28:00 GMT'")
}

// derivedHeaders returns the headers that can be worked out only once all the options are known.
// method is the one that curl would use without -X.
func (c *curlCommand) derivedHeaders(method, body string) ([]request.Field, error) {
	var fields []request.Field
	if c.compressed {
		fields = append(fields, request.Field{Name: "Accept-Encoding", Value: "deflate, gzip, br, zstd"})
	}
	sendsBody := method == http.MethodPost || method == http.MethodPut
	switch {
	case sendsBody && c.resumes:
		return nil, errors.New("stampede cannot resume an upload with curl's -C; " +
			"put the remaining bytes in a file, and give their Content-Range with -H")
	case c.byteRange == "":
		return fields, nil
	case !sendsBody:
		return append(fields, request.Field{Name: "Range", Value: "bytes=" + c.byteRange}), nil
	case strings.Contains(body, "{{"):
		return nil, errors.New("curl's --range needs the body's length, which the templates in it may change; " +
			"give Content-Range with -H")
	}
	contentRange := fmt.Sprintf("bytes %s/%d", c.byteRange, len(body))
	return append(fields, request.Field{Name: "Content-Range", Value: contentRange}), nil
}
