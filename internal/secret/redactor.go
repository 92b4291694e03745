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

// Redactor masks credentials in text that came from a server. It masks those that were added to it, wherever
// they are echoed, and any others that it recognizes by name or by shape. The zero value is ready to use.
type Redactor struct{ known []string }

const (
	// minKnownLength is the shortest value that can be searched for without masking unrelated text.
	minKnownLength = 4
	// minDistinctLength is the length from which a value is unlikely to occur by chance within other text.
	minDistinctLength = 8
)

var longRun = regexp.MustCompile(`[\w-]{16,}`)

// Add adds credentials to those that r masks.
func (r *Redactor) Add(values ...string) {
	for _, value := range values {
		// A server may echo only a part of a value, such as one section of a JWT.
		for _, part := range longRun.FindAllString(value, -1) {
			r.addExactly(part)
		}
		r.addExactly(value)
		if decoded, err := url.PathUnescape(value); err == nil {
			r.addExactly(decoded)
		}
	}
}

func (r *Redactor) addExactly(value string) {
	if len(value) < minKnownLength || slices.Contains(r.known, value) {
		return
	}
	value = value[:min(len(value), maxValueLength)]
	r.known = append(r.known, strings.ToValidUTF8(value, "\ufffd")) // a regular expression must be valid UTF-8
}

// AddFrom adds the credentials that Replace finds in text.
func (r *Redactor) AddFrom(text string) {
	Replace(text, func(value string, _ bool) string {
		unquoted, _ := strconv.Unquote(`"` + value + `"`)
		r.Add(value, unquoted, strings.ReplaceAll(value, "+", " "))
		if _, password, hasUser := strings.Cut(value, ":"); hasUser {
			r.Add(password)
		}
		return Masked
	})
}

// AddHeader adds the credentials in a request's header.
func (r *Redactor) AddHeader(name, value string) {
	r.AddFrom(value)
	if !MayBeCredentialHeader(name, value) {
		return
	}
	scheme, token, hasScheme := strings.Cut(value, " ")
	switch {
	case strings.EqualFold(name, "Cookie"):
		r.addCookies(value)
	case strings.EqualFold(scheme, "Basic"):
		r.addBasicAuth(token)
	case hasScheme && strings.HasSuffix(strings.ToLower(name), "authorization"):
		r.Add(token)
	default:
		r.Add(value)
	}
}

func (r *Redactor) addCookies(header string) {
	r.Add(header)
	for cookie := range strings.SplitSeq(header, ";") {
		_, value, _ := strings.Cut(cookie, "=")
		if len(value) >= minDistinctLength && !isProse(value) { // not a setting, such as theme=dark
			r.Add(value)
		}
	}
}

func (r *Redactor) addBasicAuth(token string) {
	decoded, _ := base64.StdEncoding.DecodeString(token)
	user, password, _ := strings.Cut(string(decoded), ":")
	r.Add(token, string(decoded), password)
	if len(password) < minKnownLength || LooksRandom(user) { // some APIs take their key as the user
		r.Add(user)
	}
}

// Text returns text with its credentials masked.
func (r *Redactor) Text(text string) string {
	return Replace(maskURLPaths(r.MaskKnown(text)), func(value string, _ bool) string {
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
		value = maskSetCookie(value)
	case IsCredential(name, value):
		return Masked
	case strings.HasSuffix(lower, "location") && !strings.Contains(value, "://"): // Text finds only absolute URLs
		path := prefixBefore(value, "?#")
		value = MaskPath(path) + value[len(path):]
	}
	return r.Text(value)
}

// MaskKnown masks only the credentials that were added to r.
func (r *Redactor) MaskKnown(text string) string {
	// If a part of a value were masked first, the whole would not be found, and its other parts would show.
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, value := range slices.SortedFunc(slices.Values(r.known), longestFirst) {
		if len(value) <= len(text) {
			text = echoPattern(value).ReplaceAllString(text, "${1}"+Masked)
		}
	}
	return text
}

// anyEscape matches one character as a URL, JSON, HTML or a form escapes it. The first two may be applied twice.
const anyEscape = `(?:%(?:25)?[0-9A-Fa-f]{2}){1,4}|(?:\\+u[0-9A-Fa-f]{4}){1,2}|&#?\w+;|\+`

// echoPattern matches value, however a server has escaped the characters that are not letters or digits.
// Its first group is the text before the value, which must be kept.
func echoPattern(value string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range value {
		if r < utf8.RuneSelf && isAlphanumeric(byte(r)) {
			pattern.WriteRune(r)
		} else {
			pattern.WriteString(`(?:\\*` + regexp.QuoteMeta(string(r)) + `|` + anyEscape + `)`)
		}
	}
	couldBeInWord := len(value) < minDistinctLength && isNameByte(value[0]) && isNameByte(value[len(value)-1])
	if couldBeInWord { // so it must stand alone
		return regexp.MustCompile(`(^|\W|%[0-9A-Fa-f]{2})` + pattern.String() + `\b`)
	}
	return regexp.MustCompile(`(?i)()` + pattern.String())
}
