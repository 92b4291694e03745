package targets

import (
	"errors"
	"io/fs"
	"strings"

	"stampede/internal/request/template"
)

// pieces is a body or a query that several options add to.
type pieces []string

// add appends a piece. As in curl, the separator is left out if there is no text before it.
func (p *pieces) add(separator, piece string) {
	if len(*p) == 0 || (*p)[0] == "" {
		*p = pieces{piece}
	} else {
		*p = append(*p, separator, piece)
	}
}

func (p pieces) size() int64 {
	var size int64
	for _, piece := range p {
		size += int64(len(piece))
	}
	return size
}

func (p pieces) String() string { return strings.Join(p, "") }

// addData applies --json, or one of the --data options.
func (c *curlCommand) addData(option, value string) error {
	text, err := c.dataText(option, value)
	if err != nil {
		return err
	}
	if option == "json" {
		c.json = true
		c.data.add("", text)
		return errors.Join(c.imply("Content-Type", "application/json"), c.imply("Accept", "application/json"))
	}
	c.data.add("&", text)
	if c.json {
		return nil
	}
	return c.imply("Content-Type", "application/x-www-form-urlencoded")
}

// dataText returns the text that a data option adds.
func (c *curlCommand) dataText(option, value string) (string, error) {
	name, isFile := strings.CutPrefix(value, "@")
	switch {
	case option == "data-urlencode":
		return c.encodedPair(value)
	case !isFile || option == "data-raw":
		return value, nil
	case option == "data" || option == "data-ascii":
		return c.convertFile(name, toOneLine)
	}
	return c.readFileOrStdin(name)
}

// addQuery applies --url-query. A value that starts with + is encoded already.
func (c *curlCommand) addQuery(value string) error {
	item, isEncoded := strings.CutPrefix(value, "+")
	var err error
	if !isEncoded {
		item, err = c.encodedPair(value)
	}
	c.query.add("&", item)
	return err
}

// encodedPair reads TEXT, =TEXT, NAME=TEXT, @FILE or NAME@FILE. As in curl, the name is not encoded.
func (c *curlCommand) encodedPair(value string) (string, error) {
	name, content, isText := strings.Cut(value, "=")
	if isText {
		encoded, err := formEncode(content)
		return formItem(name, encoded), err
	}
	name, file, isFile := strings.Cut(value, "@")
	if !isFile {
		return formEncode(value)
	}
	content, err := c.convertFile(file, toFormEncoding)
	if errors.Is(err, fs.ErrNotExist) { // the name is not quoted, because it may be the end of a password
		return "", errors.New("the text after the @ is taken as a file name, and there is no such file; " +
			"to send text that holds an @, write NAME=TEXT or =TEXT")
	}
	if err != nil || content == "" { // for an empty file, curl leaves out the name too
		return "", err
	}
	return formItem(name, content), nil
}

func formItem(name, value string) string {
	if name == "" {
		return value
	}
	return name + "=" + value
}

// curlSpelling turns the percent-encoding of package template into curl's.
var curlSpelling = strings.NewReplacer("%20", "+", "%2E", ".")

// formEncode percent-encodes text as curl does, and leaves its templates as they are.
// It checks for mistyped templates first, because they could not be recognized once they were encoded.
func formEncode(text string) (string, error) {
	if err := template.Check(text, template.Form); err != nil {
		return "", err
	}
	return template.ReplaceAround(template.EscapeAround(text), curlSpelling.Replace), nil
}

// readFileOrStdin returns the contents of a file that an option names. "-" is the command's standard input.
func (c *curlCommand) readFileOrStdin(name string) (string, error) {
	if name == "-" {
		return c.stdin.drain(c.readFile)
	}
	return c.readFile(name)
}

// conversion is what an option does to the file that it reads.
type conversion int

const (
	toOneLine conversion = iota
	toFormEncoding
)

type convertedFile struct {
	name string
	how  conversion
}

var lineBreakRemover = strings.NewReplacer("\r", "", "\n", "", "\x00", "")

func (c *curlCommand) convertFile(name string, how conversion) (string, error) {
	key := convertedFile{name, how}
	if text, known := c.converted[key]; known && name != "-" {
		return text, nil
	}
	text, err := c.readFileOrStdin(name)
	if err != nil {
		return "", err
	}
	if how == toOneLine {
		text = lineBreakRemover.Replace(text)
	} else {
		text, err = formEncode(text)
	}
	c.converted[key] = text
	return text, err
}
