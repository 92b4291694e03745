package targets

import (
	"errors"
	"io/fs"
	"strings"

	"stampede/internal/request/template"
)

// pieces is a body or a query that several options add to.
type pieces []string

// add puts the separator only after something, as curl does.
func (p *pieces) add(separator, piece string) {
	if len(*p) == 0 || (*p)[0] == "" {
		*p = pieces{piece}
	} else {
		*p = append(*p, separator, piece)
	}
}

func (p pieces) size() (bytes int64) {
	for _, piece := range p {
		bytes += int64(len(piece))
	}
	return bytes
}

func (p pieces) String() string { return strings.Join(p, "") }

func (c *curlCommand) addData(option, value string) (err error) {
	switch name, isFile := strings.CutPrefix(value, "@"); {
	case option == "data-urlencode":
		value, err = c.encodedPair(value)
	case !isFile || option == "data-raw":
	case option == "data" || option == "data-ascii":
		value, err = c.convertFile(name, oneLine)
	default:
		value, err = c.file(name)
	}
	if err != nil {
		return err
	}
	if option == "json" {
		c.json = true
		c.data.add("", value)
		return errors.Join(c.imply("Content-Type", "application/json"), c.imply("Accept", "application/json"))
	}
	c.data.add("&", value)
	if c.json {
		return nil
	}
	return c.imply("Content-Type", "application/x-www-form-urlencoded")
}

func (c *curlCommand) addQuery(value string) (err error) {
	pair, isEncoded := strings.CutPrefix(value, "+")
	if !isEncoded {
		pair, err = c.encodedPair(value)
	}
	c.query.add("&", pair)
	return err
}

// encodedPair reads TEXT, =TEXT, NAME=TEXT, @FILE or NAME@FILE. As in curl, the name is not encoded.
func (c *curlCommand) encodedPair(value string) (string, error) {
	name, content, isText := strings.Cut(value, "=")
	if isText {
		encoded, err := formEncode(content)
		return pair(name, encoded), err
	}
	name, file, isFile := strings.Cut(value, "@")
	if !isFile {
		return formEncode(value)
	}
	content, err := c.convertFile(file, formEncoded)
	if errors.Is(err, fs.ErrNotExist) { // the name may be the end of a password
		return "", errors.New("there is no file of the name after the @; to send text that holds an @, write NAME=TEXT or =TEXT")
	}
	if err != nil || content == "" { // for an empty file, curl leaves out the name too
		return "", err
	}
	return pair(name, content), nil
}

func pair(name, value string) string {
	if name == "" {
		return value
	}
	return name + "=" + value
}

// curlSpelling is where curl's encoding differs from that of a template's values.
var curlSpelling = strings.NewReplacer("%20", "+", "%2E", ".")

// formEncode refuses a near miss of a template, which could not be seen once it was encoded.
func formEncode(text string) (string, error) {
	return template.ReplaceAround(template.EscapeAround(text), curlSpelling.Replace), template.Check(text, template.Form)
}

// file returns what is in a file that an option names. "-" is the command's standard input.
func (c *curlCommand) file(name string) (string, error) {
	if name == "-" {
		return c.stdin.drain(c.bodyFile)
	}
	return c.bodyFile(name)
}

// conversion is what an option does to the file that it reads.
type conversion int

const (
	oneLine conversion = iota
	formEncoded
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
	text, err := c.file(name)
	if err != nil {
		return "", err
	}
	if how == oneLine {
		text = lineBreakRemover.Replace(text)
	} else {
		text, err = formEncode(text)
	}
	c.converted[key] = text
	return text, err
}
