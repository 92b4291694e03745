// Package check judges an answer by its status, headers and body.
package check

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"stampede/internal/outcome"
)

type subject int

const (
	status subject = iota
	header
	body
	jsonField
)

// Check is one thing that must hold of an answer for its call to succeed.
type Check struct {
	subject  subject
	name     string // of the header, or the path of the JSON field
	operator string // =, ~ or nothing, which asks only that the subject exist
	negated  bool
	value    []byte
	statuses []string // each three digits, where x stands for any
	label    string
}

var (
	syntax      = regexp.MustCompile(`(?is)^(status|body|header\s*[:.]\s*[\w-]+|json\s*[:.]\s*[^\s=~!]+)\s*(?:(!?)(==?|~)\s*(.*))?$`)
	ordering    = regexp.MustCompile(`[<>][^)]*$`)
	statusShape = regexp.MustCompile(`^[1-9][\dx]{2}$`)
	errSyntax   = errors.New("write a check as status=200,201 or header:Content-Type~json or body~TEXT or json:items.0.id=7; != and !~ negate")
)

// Parse reads a check. expand fills the variables in its value. Neither its
// errors nor its label repeat the value, which may be a secret.
func Parse(text string, expand func(string) (string, error)) (Check, error) {
	parts := syntax.FindStringSubmatch(text)
	if parts == nil {
		return Check{}, errSyntax
	}
	kind, name := parts[1], ""
	if at := strings.IndexAny(kind, ":."); at >= 0 {
		kind, name = strings.TrimSpace(kind[:at]), strings.TrimSpace(kind[at+1:])
	}
	value, err := expand(unquote(parts[4]))
	if err != nil {
		return Check{}, err
	}
	c := Check{name: name, negated: parts[2] != "", operator: parts[3][:min(1, len(parts[3]))], value: []byte(value), label: parts[1]}
	c.subject = subject(slices.Index([]string{"status", "header", "body", "json"}, strings.ToLower(kind)))
	if c.operator != "" {
		c.label += parts[2] + c.operator + "***"
	}
	switch {
	case c.subject == status && c.operator == "=":
		c.label, c.statuses = text, strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return strings.ContainsRune(",+| ", r) })
		if len(c.statuses) == 0 || slices.ContainsFunc(c.statuses, func(s string) bool { return !statusShape.MatchString(s) }) {
			return c, errSyntax
		}
	case c.subject == status, c.subject == body && c.operator == "", c.operator == "~" && value == "":
		return c, errSyntax
	case c.subject == jsonField && ordering.MatchString(name):
		return c, errors.New("a check cannot compare with < or >; it has =, !=, ~ and !~")
	case c.subject == jsonField: // $.items[0].id is the same as items.0.id
		c.name = strings.TrimLeft(strings.NewReplacer("[", ".", "]", "").Replace(name), "$.")
	}
	return c, nil
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == '"' && text[last] == '"' && !strings.Contains(text[1:last], `"`) {
		return text[1:last]
	}
	return text
}

// String names the check, without its value.
func (c *Check) String() string { return c.label }

// Expects returns the header or field that the check is on, if any, and the value that it is held to, which may be secret.
func (c *Check) Expects() (name, value string) {
	if c.subject == status {
		return "", ""
	}
	return c.name, string(c.value)
}

// Replaces reports whether a later check takes the place of an earlier one: both
// say what one status, header or field must be. Other checks can hold side by side.
func Replaces(later, earlier string) bool {
	x, errX := ParseAsWritten(strings.TrimSpace(later))
	y, errY := ParseAsWritten(strings.TrimSpace(earlier))
	sameName := x.name == y.name || x.subject == header && strings.EqualFold(x.name, y.name)
	return errX == nil && errY == nil && x.subject == y.subject && sameName && x.pinsValue() && y.pinsValue()
}

func (c *Check) pinsValue() bool {
	return !c.negated && (c.operator == "=" || c.operator == "~" && c.subject != body)
}

// ParseAsWritten is Parse with variables left unfilled.
func ParseAsWritten(text string) (Check, error) {
	return Parse(text, func(value string) (string, error) { return value, nil })
}

// Set is the checks of one request.
type Set []Check

// With returns s and then own. A status check in own replaces those in s.
func (s Set) With(own Set) Set {
	if len(own) == 0 {
		return s
	}
	isStatus := func(c Check) bool { return c.subject == status }
	if slices.ContainsFunc(own, isStatus) {
		s = slices.DeleteFunc(slices.Clone(s), isStatus)
	}
	return slices.Concat(s, own)
}

// NeedsAnswer reports whether judging takes more than the status.
func (s Set) NeedsAnswer() bool {
	return slices.ContainsFunc(s, func(c Check) bool { return c.subject != status })
}

// NeedsBody reports whether judging takes the body.
func (s Set) NeedsBody() bool {
	return slices.ContainsFunc(s, func(c Check) bool { return c.subject >= body })
}

// Judge reports whether an answer is a success, and if a check is why not, says
// which. Unless a check says otherwise, the status must be 2xx or 304. A status!=
// check only takes statuses away from those.
func (s Set) Judge(a *Answer) (succeeded bool, failed string) {
	if len(s) == 0 {
		return a.Status.IsSuccess(), ""
	}
	if !a.Status.IsStatus() || !a.Status.IsSuccess() && !slices.ContainsFunc(s, func(c Check) bool { return c.subject == status && !c.negated }) {
		return false, ""
	}
	for i := range s {
		c := &s[i]
		if a.StatusOnly && c.subject != status {
			continue
		}
		if c.subject >= body {
			if err := a.decode(); err != nil {
				return false, err.Error()
			}
		}
		if !c.holds(a) {
			return false, c.label
		}
	}
	return true, ""
}

func (c *Check) holds(a *Answer) bool {
	switch c.subject {
	case status:
		return c.negated != slices.ContainsFunc(c.statuses, func(shape string) bool { return fits(a.Status, shape) })
	case header:
		found := false
		for line := range bytes.Lines(a.Header) {
			name, value, _ := bytes.Cut(line, []byte(":"))
			found = found || bytes.EqualFold(name, []byte(c.name)) && c.matches(bytes.TrimSpace(value))
		}
		return found != c.negated
	case body:
		return c.matches(bytes.TrimSpace(a.Body)) != c.negated
	default:
		if !a.isJSON() {
			return false
		}
		field := gjson.GetBytes(a.Body, c.name)
		return (field.Exists() && c.matchesJSON(field)) != c.negated
	}
}

func fits(o outcome.Outcome, shape string) bool {
	for i := 2; i >= 0; i, o = i-1, o/10 {
		if shape[i] != 'x' && shape[i] != '0'+byte(o%10) {
			return false
		}
	}
	return true
}

func (c *Check) matches(text []byte) bool {
	return c.operator == "" || c.operator == "=" && bytes.Equal(text, c.value) || c.operator == "~" && bytes.Contains(text, c.value)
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
