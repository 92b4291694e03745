package targets

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"stampede/internal/request"
	"stampede/internal/spec"
)

var jsonKeys = []string{"method", "url", "body", "header"}

// maxIgnoredKeys is the most ignored keys that get a note.
const maxIgnoredKeys = 5

// jsonReader reads vegeta's json format.
type jsonReader struct {
	*parser
	ignored map[string]bool // the keys that have a note
}

func (p *parser) parseJSONLines(text string) error {
	r := jsonReader{parser: p, ignored: map[string]bool{}}
	for number, line := range lines(text) {
		if line == "" || isComment(line) {
			continue
		}
		if err := r.readLine(number, line); err != nil {
			return p.errorAt(number, err)
		}
	}
	return nil
}

func (r *jsonReader) readLine(number int, line string) error {
	if line[0] != '{' || !json.Valid([]byte(line)) {
		return errors.New(`expected one JSON object on the line, as in {"method":"GET","url":"http://host/"}`)
	}
	parsed := request.Request{File: r.path, Line: number}
	for key, value := range gjson.Parse(line).ForEach {
		switch {
		case slices.Contains(jsonKeys, key.Str):
			if err := readJSONKey(&parsed, key.Str, value); err != nil {
				return err
			}
		case spec.Nearest(key.Str, jsonKeys) != "": // probably a typing mistake, which vegeta would silently ignore
			return spec.Unknown("key", key.Str, jsonKeys)
		case !r.ignored[key.Str] && len(r.ignored) < maxIgnoredKeys:
			r.ignored[key.Str] = true
			r.Notes = append(r.Notes, fmt.Sprintf("%s:%d: the key %.40q is ignored", r.path, number, key.Str))
		}
	}
	if parsed.URL == "" {
		return errors.New(`the object has no "url"`)
	}
	r.Requests = append(r.Requests, parsed)
	return nil
}

func readJSONKey(r *request.Request, key string, value gjson.Result) error {
	switch {
	case value.Type == gjson.Null:
		return nil
	case key == "header":
		return readJSONHeader(r, value)
	case value.Type != gjson.String:
		return fmt.Errorf("%q must be a string", key)
	case key == "body":
		return readJSONBody(r, value.Str)
	case key == "url":
		r.URL = value.Str
		return nil
	}
	var err error
	r.Method, err = request.ParseMethod(value.Str)
	return err
}

func readJSONBody(r *request.Request, encoded string) error {
	body, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return errors.New(`"body" is not valid base64; vegeta's JSON format holds each body in base64`)
	}
	r.Body = string(body)
	r.HasBody = len(body) > 0
	return nil
}

func readJSONHeader(r *request.Request, header gjson.Result) error {
	if !header.IsObject() {
		return errors.New(`"header" must be an object, as in {"Name": ["value"]}`)
	}
	for name, values := range header.ForEach {
		for _, value := range values.Array() {
			field, err := request.NewField(name.Str, scalarText(value))
			if err != nil {
				return err
			}
			r.Header = append(r.Header, field)
		}
	}
	return nil
}

// scalarText returns a JSON value as text. A number keeps the digits that it was written with.
func scalarText(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.String()
}
