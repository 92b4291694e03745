package targets

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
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
		tag, err := c.file(value)
		if err != nil {
			return err
		}
		return c.imply("If-None-Match", tag)
	}
	return nil
}

// imply adds a header that -H may replace. With no value, it is left out.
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
	text, err := c.file(name)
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
		return errors.New("a cookie file cannot be read; give the cookies as -b 'name=value'")
	}
	if at := slices.IndexFunc(c.implied, func(f request.Field) bool { return f.Is("Cookie") }); at >= 0 {
		value = c.implied[at].Value + "; " + strings.TrimSpace(value)
	}
	return c.imply("Cookie", value)
}

func (c *curlCommand) setUser(value string) error {
	if strings.Contains(value, "{{") {
		return errors.New("a template cannot go here; put it in the URL, as in https://user:{{env.PASSWORD}}@host/")
	}
	if c.bearer { // which wins, wherever it stands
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
	case offset == "-": // wherever the saved file ends, and stampede saves none
		c.resumes = true
	case !wholeNumber.MatchString(offset):
		return errors.New("give a number of bytes")
	case strings.Trim(offset, "0") != "":
		c.resumes, c.byteRange = true, offset+"-"
	}
	return nil
}

var dateLayouts = []string{http.TimeFormat, time.RFC1123Z, time.ANSIC, "2 Jan 2006 15:04:05", "2 Jan 2006", "Jan 2 2006", "20060102"}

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

// lastHeaders returns those that depend on more than one option. method is the one that curl would use without -X.
func (c *curlCommand) lastHeaders(method, body string) ([]request.Field, error) {
	var fields []request.Field
	if c.compressed {
		fields = append(fields, request.Field{Name: "Accept-Encoding", Value: "deflate, gzip, br, zstd"})
	}
	switch sendsBody := method == http.MethodPost || method == http.MethodPut; {
	case sendsBody && c.resumes:
		return nil, errors.New("curl's -C cannot resume an upload here; put the rest in a file, and give its Content-Range with -H")
	case c.byteRange == "":
	case !sendsBody:
		fields = append(fields, request.Field{Name: "Range", Value: "bytes=" + c.byteRange})
	case strings.Contains(body, "{{"):
		return nil, errors.New("curl's --range needs the body's length, which templates change; give Content-Range with -H")
	default:
		fields = append(fields, request.Field{Name: "Content-Range", Value: "bytes " + c.byteRange + "/" + strconv.Itoa(len(body))})
	}
	return fields, nil
}
