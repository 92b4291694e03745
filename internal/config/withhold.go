package config

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"stampede/internal/request"
	"stampede/internal/request/check"
	"stampede/internal/request/template"
	"stampede/internal/secret"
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

var choice = regexp.MustCompile(`\{\{\s*choice ([^{}]*)\}\}`)

// named is value for that of a header, a parameter or a field. A choice among credentials is withheld too.
func (w *withholder) named(kind, name, text string) string {
	about := kind + " " + name
	return w.value(about, choice.ReplaceAllStringFunc(text, func(found string) string {
		words := strings.Fields(choice.FindStringSubmatch(found)[1])
		if slices.ContainsFunc(words, func(word string) bool { return secret.MayBeCredential(name, word) }) {
			return w.variable(about)
		}
		return found
	}))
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
			items[i] = name + "=" + w.named(about, name, value)
		} else {
			items[i] = w.named(about, "", item)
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
	return field.Name + ": " + scheme + w.named("header", field.Name, field.Value[len(scheme):])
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
	// xmlToken matches a section that is not markup, a tag, or text.
	xmlToken       = regexp.MustCompile(`(?s)(<!\[CDATA\[|<!--)(.*?)(\]\]>|-->)|(<(?:[^<>"']|"[^"]*"|'[^']*')*>)|.[^<]*`)
	attributeValue = regexp.MustCompile(`"[^"]*"|'[^']*'|=[^\s"'>]+`)
)

// body withholds a body whole if it can. One with templates keeps its outline, since
// a variable's value is never searched for templates, and is escaped for where it lands.
func (w *withholder) body(text string, context template.Context) string {
	hasTemplates := template.ReplaceAround(text, func(string) string { return "" }) != ""
	switch {
	case !hasTemplates || context == template.Text:
		return w.named("body", "", text)
	case context == template.Form:
		return w.pairs("body", text)
	case context == template.XML:
		return w.xml(text)
	}
	return w.json(text)
}

// xml keeps only the names of elements and attributes.
func (w *withholder) xml(text string) string {
	return xmlToken.ReplaceAllStringFunc(text, func(found string) string {
		switch parts := xmlToken.FindStringSubmatch(found); {
		case parts[1] != "":
			return parts[1] + w.named("body", "", parts[2]) + parts[3]
		case parts[4] != "":
			return attributeValue.ReplaceAllStringFunc(found, func(value string) string {
				if value[0] == '=' {
					return "=" + w.named("body", "", value[1:])
				}
				return value[:1] + w.named("body", "", value[1:len(value)-1]) + value[:1]
			})
		case strings.TrimSpace(found) == "":
			return found
		}
		return w.named("body", "", found)
	})
}

// json keeps only keys, punctuation, true, false and null.
func (w *withholder) json(text string) string {
	var key string
	return jsonToken.ReplaceAllStringFunc(text, func(found string) string {
		switch parts := jsonToken.FindStringSubmatch(found); {
		case parts[2] != "" && secret.MayBeCredential("", parts[1]):
			key = ""
			return `"` + w.value("body key", parts[1]) + `"` + parts[2]
		case parts[2] != "":
			key = parts[1]
		case found[0] == '"':
			return `"` + w.named("body", key, parts[1]) + `"`
		case found != "true" && found != "false" && found != "null" && !template.IsBrace(found):
			return w.named("body", key, found)
		}
		return found
	})
}
