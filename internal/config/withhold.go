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

// withholder keeps secrets out of the command that a result saves, by putting {{env.NAME}} in place of the values
// in a request's flags. It leaves templates as they are, so the command sends the same once the variables are set.
type withholder struct {
	taken []string // the names of the variables in use
}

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

// named withholds the value of a header, a parameter or a field. A {{choice}} among credentials is withheld too.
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
		isSeparator := literal != text && !strings.ContainsFunc(literal, isLetterOrDigit)
		if literal == "" || isSeparator {
			return literal
		}
		return w.variable(about)
	})
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// urlParts splits a URL as it was typed. net/url would refuse its templates, and would encode it anew.
var urlParts = regexp.MustCompile(`(?s)^` +
	`(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*://|(?:[A-Za-z]*\{\{[^{}]*\}\})+[A-Za-z]*:?//)?` + // which may be a template
	`(?:(?P<userinfo>[^/?]*)@)?` +
	`(?P<host>[^/?]*)` +
	`(?P<path>[^?]*)` +
	`(?P<mark>\?)?` +
	`(?P<query>.*)$`)

func (w *withholder) url(text string) string {
	text, _, _ = strings.Cut(text, "#")
	parts := urlParts.FindStringSubmatch(text)
	part := func(name string) string { return parts[urlParts.SubexpIndex(name)] }
	userInfo := w.userInfo(part("userinfo"))
	path := secret.ReplaceInPath(part("path"), func(value string, _ bool) string { return w.value("path token", value) })
	query := w.pairs("query", part("query"))
	return part("scheme") + userInfo + part("host") + path + part("mark") + query
}

// userInfo withholds a URL's user and password, and adds the @ that ends them.
func (w *withholder) userInfo(text string) string {
	user, password, hasPassword := strings.Cut(text, ":")
	switch {
	case hasPassword:
		return w.value("url user", user) + ":" + w.value("url password", password) + "@"
	case user != "":
		return w.value("url user", user) + "@"
	}
	return ""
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
		parts := xmlToken.FindStringSubmatch(found)
		sectionStart, section, sectionEnd, tag := parts[1], parts[2], parts[3], parts[4]
		switch {
		case sectionStart != "":
			return sectionStart + w.named("body", "", section) + sectionEnd
		case tag != "":
			return attributeValue.ReplaceAllStringFunc(tag, w.xmlAttribute)
		case strings.TrimSpace(found) == "":
			return found
		}
		return w.named("body", "", found)
	})
}

// xmlAttribute withholds a match of attributeValue.
func (w *withholder) xmlAttribute(found string) string {
	if unquoted, ok := strings.CutPrefix(found, "="); ok {
		return "=" + w.named("body", "", unquoted)
	}
	quote := found[:1]
	return quote + w.named("body", "", found[1:len(found)-1]) + quote
}

// json keeps only keys, punctuation, true, false and null.
func (w *withholder) json(text string) string {
	var key string
	return jsonToken.ReplaceAllStringFunc(text, func(found string) string {
		parts := jsonToken.FindStringSubmatch(found)
		content, colon := parts[1], parts[2]
		isKey := colon != ""
		isKeyword := found == "true" || found == "false" || found == "null"
		switch {
		case isKey && secret.MayBeCredential("", content):
			key = ""
			return `"` + w.value("body key", content) + `"` + colon
		case isKey:
			key = content
		case found[0] == '"':
			return `"` + w.named("body", key, content) + `"`
		case !isKeyword && !template.IsBrace(found):
			return w.named("body", key, found)
		}
		return found
	})
}
