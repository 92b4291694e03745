package secret

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Redactor masks credentials in text that came from elsewhere: those that it
// was told of, wherever they are echoed, and any that it can tell by their
// names or shapes. The zero value is ready.
type Redactor struct{ known []string }

// shortestKnown is the least that can be searched for without masking innocent text.
const shortestKnown = 4

// Add tells r of credentials.
func (r *Redactor) Add(values ...string) {
	for _, value := range values {
		decoded, _ := url.PathUnescape(value)
		// An echo may be cut short, or take a JWT apart.
		for _, form := range append(longRun.FindAllString(value, -1), value, decoded) {
			if len(form) >= shortestKnown && !slices.Contains(r.known, form) {
				r.known = append(r.known, strings.ToValidUTF8(form[:min(len(form), longestValue)], "\ufffd"))
			}
		}
	}
}

var longRun = regexp.MustCompile(`[\w-]{16,}`)

// AddFrom tells r of the credentials that Replace finds in text.
func (r *Redactor) AddFrom(text string) {
	Replace(text, func(value string, _ bool) string {
		unquoted, _ := strconv.Unquote(`"` + value + `"`)
		r.Add(value, unquoted, strings.ReplaceAll(value, "+", " "))
		if _, password, isUser := strings.Cut(value, ":"); isUser {
			r.Add(password)
		}
		return Masked
	})
}

// AddHeader tells r of the credentials in a request's header.
func (r *Redactor) AddHeader(name, value string) {
	r.AddFrom(value)
	switch scheme, rest, hasScheme := strings.Cut(value, " "); {
	case !MayBeCredentialHeader(name, value):
	case strings.EqualFold(name, "Cookie"):
		r.Add(value)
		for cookie := range strings.SplitSeq(value, ";") {
			if _, content, _ := strings.Cut(cookie, "="); len(content) >= 8 && !isProse(content) { // not theme=dark
				r.Add(content)
			}
		}
	case strings.EqualFold(scheme, "Basic"):
		plain, _ := base64.StdEncoding.DecodeString(rest)
		user, password, _ := strings.Cut(string(plain), ":")
		r.Add(rest, string(plain), password)
		if len(password) < shortestKnown || LooksRandom(user) { // some APIs take their key as the user
			r.Add(user)
		}
	case hasScheme && strings.HasSuffix(strings.ToLower(name), "authorization"):
		r.Add(rest)
	default:
		r.Add(value)
	}
}

// MayBeCredentialHeader is MayBeCredential for a request's header. A standard
// header, such as If-Match, may look random and be no credential.
func MayBeCredentialHeader(name, value string) bool {
	return IsCredential(name, value) || strings.HasPrefix(strings.ToLower(name), "x-") && MayBeCredential(name, value)
}

// MaskHeader returns the value of a request's header with its credentials masked.
func MaskHeader(name, value string) string {
	scheme, rest, hasScheme := strings.Cut(value, " ")
	switch {
	case !MayBeCredentialHeader(name, value):
		return Mask(maskURLs(value))
	case hasScheme && isScheme(scheme):
		return scheme + " " + maskValue(rest)
	}
	return maskValue(value)
}

// Text returns text with its credentials masked.
func (r *Redactor) Text(text string) string {
	return Replace(maskURLs(r.MaskKnown(text)), func(value string, _ bool) string {
		if isProse(value) { // as in {"password": "Required"}
			return value
		}
		return Masked
	})
}

// Header returns the value of a response's header with its credentials masked.
func (r *Redactor) Header(name, value string) string {
	switch lower := strings.ToLower(name); {
	case lower == "set-cookie":
		cookie, attributes, hasAttributes := strings.Cut(value, ";")
		if value = Masked; strings.Contains(strings.TrimRight(cookie, "="), "=") {
			value = cookie[:strings.Index(cookie, "=")+1] + Masked
		}
		if hasAttributes {
			value += ";" + attributes
		}
	case IsCredential(name, value):
		return Masked
	case strings.HasSuffix(lower, "location") && !strings.Contains(value, "://"):
		end := indexOrEnd(value, "?#")
		value = MaskPath(value[:end]) + value[end:]
	}
	return r.Text(value)
}

var urlPath = regexp.MustCompile(`(https?://[^/\s"'<>]+)(/[^?#\s"'<>]*)`)

func maskURLs(text string) string {
	return urlPath.ReplaceAllStringFunc(text, func(found string) string {
		parts := urlPath.FindStringSubmatch(found)
		return parts[1] + MaskPath(parts[2])
	})
}

// MaskKnown masks only the credentials that r was told of.
func (r *Redactor) MaskKnown(text string) string {
	// The longest first, or a part of one would be masked and the rest left.
	for _, value := range slices.SortedFunc(slices.Values(r.known), func(a, b string) int { return len(b) - len(a) }) {
		if len(value) <= len(text) {
			text = echoOf(value).ReplaceAllString(text, "${1}"+Masked)
		}
	}
	return text
}

// echoOf matches value, however an echo has escaped what is between its letters
// and digits. A short value must stand alone, since it may be part of any word.
func echoOf(value string) *regexp.Regexp {
	const escape = `|(?:%(?:25)?[0-9A-Fa-f]{2}){1,4}|(?:\\+u[0-9A-Fa-f]{4}){1,2}|&#?\w+;|\+)`
	var pattern strings.Builder
	for _, r := range value {
		if r < utf8.RuneSelf && (isLetter(byte(r)) || isDigit(byte(r))) {
			pattern.WriteRune(r)
		} else {
			pattern.WriteString(`(?:\\*` + regexp.QuoteMeta(string(r)) + escape)
		}
	}
	if len(value) < 8 && isNameByte(value[0]) && isNameByte(value[len(value)-1]) {
		return regexp.MustCompile(`(^|\W|%[0-9A-Fa-f]{2})` + pattern.String() + `\b`)
	}
	return regexp.MustCompile(`(?i)()` + pattern.String())
}
