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

// parseJSONLines reads vegeta's json format.
func (p *parser) parseJSONLines(text string) error {
	ignored := map[string]bool{}
	for number, line := range lines(text) {
		if line == "" || isComment(line) {
			continue
		}
		if line[0] != '{' || !json.Valid([]byte(line)) {
			return p.errorAt(number, errors.New(`expected one JSON object on the line, as in {"method":"GET","url":"http://host/"}`))
		}
		r := request.Request{File: p.path, Line: number}
		var err error
		gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
			switch {
			case slices.Contains(jsonKeys, key.Str):
				err = readJSONKey(&r, key.Str, value)
			case spec.Nearest(key.Str, jsonKeys) != "": // vegeta would send nothing for it, and say nothing
				err = spec.Unknown("key", key.Str, jsonKeys)
			case !ignored[key.Str] && len(ignored) < 5:
				ignored[key.Str] = true
				p.Notes = append(p.Notes, fmt.Sprintf("%s:%d: the key %.40q is ignored", p.path, number, key.Str))
			}
			return err == nil
		})
		if err == nil && r.URL == "" {
			err = errors.New("the url is missing")
		}
		if err != nil {
			return p.errorAt(number, err)
		}
		p.Requests = append(p.Requests, r)
	}
	return nil
}

func readJSONKey(r *request.Request, key string, value gjson.Result) (err error) {
	switch {
	case value.Type == gjson.Null:
	case key == "header":
		return readJSONHeader(r, value)
	case value.Type != gjson.String:
		return fmt.Errorf("%s must be a string", key)
	case key == "method":
		r.Method, err = request.ParseMethod(value.Str)
	case key == "url":
		r.URL = value.Str
	default:
		body, err := base64.StdEncoding.DecodeString(value.Str)
		if err != nil {
			return errors.New("in this format the body is base64")
		}
		r.Body, r.HasBody = string(body), len(body) > 0
	}
	return err
}

func readJSONHeader(r *request.Request, header gjson.Result) (err error) {
	if !header.IsObject() {
		return errors.New(`write header as {"Name": ["value"]}`)
	}
	header.ForEach(func(name, values gjson.Result) bool {
		for _, value := range values.Array() {
			var field request.Field
			if field, err = request.NewField(name.Str, scalarText(value)); err != nil {
				return false
			}
			r.Header = append(r.Header, field)
		}
		return true
	})
	return err
}
