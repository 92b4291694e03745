// Package check judges a response by its status, headers and body.
package check

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/message"
	"stampede/internal/outcome"
)

type subject int

const (
	statusSubject subject = iota
	headerSubject
	bodySubject
	jsonSubject
)

var subjects = map[string]subject{"status": statusSubject, "header": headerSubject, "body": bodySubject, "json": jsonSubject}

// Check is one thing that must hold of a response for its call to succeed.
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
	errSyntax   = errors.New("write a check as status=200,201 or header:Content-Type~json or body~TEXT or json:items.0.id=7; " +
		"use != or !~ for the opposite")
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
	c := Check{
		subject:  subjects[strings.ToLower(kind)],
		name:     name,
		negated:  parts[2] != "",
		operator: strings.Replace(parts[3], "==", "=", 1),
		value:    []byte(value),
		label:    parts[1],
	}
	if c.operator != "" {
		c.label += parts[2] + c.operator + "***"
	}
	switch {
	case c.subject == statusSubject && c.operator == "=":
		c.label = text // a status is no secret
		c.statuses = strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return strings.ContainsRune(",+| ", r) })
		if len(c.statuses) == 0 || slices.ContainsFunc(c.statuses, func(s string) bool { return !statusShape.MatchString(s) }) {
			return c, errSyntax
		}
	case c.subject == statusSubject, c.subject == bodySubject && c.operator == "", c.operator == "~" && value == "":
		return c, errSyntax
	case c.subject == jsonSubject && ordering.MatchString(name):
		return c, errors.New("a check cannot compare with < or >; it has =, !=, ~ and !~")
	case c.subject == jsonSubject: // $.items[0].id is the same as items.0.id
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
	if c.subject == statusSubject {
		return "", ""
	}
	return c.name, string(c.value)
}

// Replaces reports whether a later check takes the place of an earlier one: both
// say what one status, header or field must be. Other checks can hold side by side.
func Replaces(later, earlier string) bool {
	x, errX := ParseAsWritten(strings.TrimSpace(later))
	y, errY := ParseAsWritten(strings.TrimSpace(earlier))
	sameName := x.name == y.name || x.subject == headerSubject && strings.EqualFold(x.name, y.name)
	return errX == nil && errY == nil && x.subject == y.subject && sameName && x.pinsValue() && y.pinsValue()
}

func (c *Check) pinsValue() bool {
	return !c.negated && (c.operator == "=" || c.operator == "~" && c.subject != bodySubject)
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
	isStatus := func(c Check) bool { return c.subject == statusSubject }
	if slices.ContainsFunc(own, isStatus) {
		s = slices.DeleteFunc(slices.Clone(s), isStatus)
	}
	return slices.Concat(s, own)
}

// NeedsHeaderOrBody reports whether judging takes more than the status.
func (s Set) NeedsHeaderOrBody() bool {
	return slices.ContainsFunc(s, func(c Check) bool { return c.subject != statusSubject })
}

// NeedsBody reports whether judging takes the body.
func (s Set) NeedsBody() bool {
	return slices.ContainsFunc(s, func(c Check) bool { return c.needsBody() })
}

// AcceptsStatus reports whether a response with this status can be a success.
func (s Set) AcceptsStatus(status outcome.Outcome) bool {
	checker := Checker{StatusOnly: true}
	succeeded, _ := checker.Judge(s, &message.Response{Outcome: status})
	return succeeded
}

func (c *Check) needsBody() bool { return c.subject == bodySubject || c.subject == jsonSubject }

// listsStatuses reports whether the check says which statuses are a success.
func listsStatuses(c Check) bool { return c.subject == statusSubject && !c.negated }
