package request

import (
	"strings"

	"stampede/internal/request/template"
)

const formType = "application/x-www-form-urlencoded"

// GuessType returns the Content-Type that a body is sent with if none is given.
func GuessType(body string) string {
	if looksLikeJSON(body) {
		return "application/json"
	}
	return formType
}

// looksLikeJSON goes by the first character, because a body is not valid JSON until its templates are filled in.
func looksLikeJSON(body string) bool {
	body = strings.TrimLeft(body, " \t\r\n\ufeff")
	startsObject := strings.HasPrefix(body, "{") && !strings.HasPrefix(body, "{{")
	return startsObject || strings.HasPrefix(body, "[")
}

// BodyContext returns the syntax that the values of templates in the body are escaped for.
func (r *Request) BodyContext() template.Context {
	contentType, given := r.header("Content-Type")
	contentType = strings.ToLower(contentType)
	switch {
	case strings.Contains(contentType, "json"), looksLikeJSON(r.Body):
		return template.JSON
	case strings.Contains(contentType, "xml"), strings.Contains(contentType, "html"), strings.HasPrefix(r.Body, "<"):
		return template.XML
	case !given, strings.Contains(contentType, formType):
		return template.Form
	}
	return template.Text
}
