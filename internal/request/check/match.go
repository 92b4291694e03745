package check

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"stampede/internal/message"
	"stampede/internal/outcome"
)

// holds reports whether the check holds of a response. body is needed only if the check is on that.
func (c *Check) holds(response *message.Response, body *content) bool {
	found := false
	switch c.subject {
	case statusSubject:
		found = slices.ContainsFunc(c.statuses, func(shape string) bool { return fits(response.Outcome, shape) })
	case headerSubject:
		for value := range message.HeaderValues(response.Header, c.name) {
			found = found || c.matches(value)
		}
	case bodySubject:
		found = c.matches(bytes.TrimSpace(body.text))
	case jsonSubject:
		if !body.isJSON() {
			return false
		}
		field := gjson.GetBytes(body.text, c.name)
		found = field.Exists() && c.matchesJSON(field)
	}
	return found != c.negated
}

// fits reports whether a status has a shape such as 2xx.
func fits(o outcome.Outcome, shape string) bool {
	for i := 2; i >= 0; i, o = i-1, o/10 {
		if shape[i] != 'x' && shape[i] != '0'+byte(o%10) {
			return false
		}
	}
	return true
}

func (c *Check) matches(text []byte) bool {
	switch c.operator {
	case "=":
		return bytes.Equal(text, c.value)
	case "~":
		return bytes.Contains(text, c.value)
	}
	return true // it need only exist
}

func (c *Check) matchesJSON(field gjson.Result) bool {
	if field.Type == gjson.String {
		return c.matches([]byte(field.Str))
	}
	// 1.0 equals 1, but long whole numbers are compared by their digits, which a float would round.
	if field.Type == gjson.Number && c.operator == "=" && strings.ContainsAny(field.Raw+string(c.value), ".eE") {
		want, err := strconv.ParseFloat(string(c.value), 64)
		return err == nil && want == field.Num
	}
	return c.matches([]byte(field.Raw))
}
