package scenario

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"stampede/internal/check"
	"stampede/internal/request"
	"stampede/internal/secret"
	"stampede/internal/template"
)

// withholder puts variables in place of the values in a request's flags. It
// leaves templates as they are, so that with the variables set, the request is the same.
type withholder struct{ taken []string }

var notInNames = regexp.MustCompile(`[^A-Z0-9]+`)

// variable returns a template for a variable that is new, and named after what it stands for.
func (w *withholder) variable(about string) string {
	base := strings.Trim(notInNames.ReplaceAllString(strings.ToUpper(about), "_"), "_")
	name := base
	for n := 2; slices.Contains(w.taken, name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	w.taken = append(w.taken, name)
	return "{{env." + name + "}}"
}

// value withholds what is written between a value's templates, unless that is only punctuation.
func (w *withholder) value(about, text string) string {
	return template.ReplaceAround(text, func(literal string) string {
		if literal == "" || literal != text && !strings.ContainsFunc(literal, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			return literal
		}
		return w.variable(about)
	})
}

var urlParts = regexp.MustCompile(`(?s)^([A-Za-z][A-Za-z0-9+.-]*://)?(?:([^/?]*)@)?([^/?]*)([^?]*)(\?)?(.*)$`)

func (w *withholder) url(text string) string {
	text, _, _ = strings.Cut(text, "#")
	parts := urlParts.FindStringSubmatch(text)
	scheme, userInfo, host, path, mark, query := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]
	if user, password, hasPassword := strings.Cut(userInfo, ":"); hasPassword {
		userInfo = w.value("url user", user) + ":" + w.value("url password", password) + "@"
	} else if user != "" {
		userInfo = w.value("url user", user) + "@"
	}
	path = secret.ReplaceInPath(path, func(value string, _ bool) string { return w.value("path token", value) })
	return scheme + userInfo + host + path + mark + w.pairs("query", query)
}

// pairs withholds the values of a query or a form.
func (w *withholder) pairs(about, text string) string {
	items := strings.Split(text, "&")
	for i, item := range items {
		if name, value := request.QueryItem(item); name != "" {
			items[i] = name + "=" + w.value(about+" "+name, value)
		} else {
			items[i] = w.value(about, item)
		}
	}
	return strings.Join(items, "&")
}

var (
	// A media type or an encoding is no secret, and decides how a request is made.
	plainHeader = regexp.MustCompile(`(?i)^(content-type|content-encoding|accept|accept-encoding|connection)$`)
	authScheme  = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
)

func (w *withholder) header(text string) string {
	field, _ := request.ParseField(text)
	if field.Value == "" || plainHeader.MatchString(field.Name) {
		return text
	}
	scheme := authScheme.FindString(field.Value)
	return field.Name + ": " + scheme + w.value("header "+field.Name, field.Value[len(scheme):])
}

func (w *withholder) check(text string) string {
	c, _ := check.ParseAsWritten(text)
	start, hasValue := strings.CutSuffix(c.String(), secret.Masked)
	if !hasValue {
		return text
	}
	name, value := c.Expects()
	return start + w.value("check "+cmp.Or(name, "body"), value)
}

var (
	// jsonToken matches a string and any colon that makes it a key, a template, or a number.
	jsonToken = regexp.MustCompile(`(?s)"((?:\{\{.*?\}\}|[^"\\]|\\.)*)"(\s*:)?|\{\{.*?\}\}|[^\s{}\[\],:"]+`)
	// xmlValue matches an attribute's value, or an element's text.
	xmlValue = regexp.MustCompile(`="[^"]*"|='[^']*'|>[^<]*[^<\s][^<]*<`)
)

// body withholds a body whole if it can. One with templates keeps its outline, since
// a variable's value is never searched for templates, and is escaped for where it lands.
func (w *withholder) body(text string, context template.Context) string {
	hasTemplates := template.ReplaceAround(text, func(string) string { return "" }) != ""
	switch {
	case !hasTemplates || context == template.Text:
		return w.value("body", text)
	case context == template.Form:
		return w.pairs("body", text)
	case context == template.XML:
		return xmlValue.ReplaceAllStringFunc(text, func(found string) string {
			start, end := 1+strings.IndexAny(found, `>"'`), len(found)-1
			return found[:start] + w.value("body", found[start:end]) + found[end:]
		})
	}
	var key string
	return jsonToken.ReplaceAllStringFunc(text, func(found string) string {
		switch parts := jsonToken.FindStringSubmatch(found); {
		case parts[2] != "":
			key = parts[1]
		case found[0] == '"':
			return `"` + w.value("body "+key, parts[1]) + `"`
		case found != "true" && found != "false" && found != "null":
			return w.value("body "+key, found)
		}
		return found
	})
}
