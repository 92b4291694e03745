package targets

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/charmap"
)

// unknownLength is how HAR writes a size that it does not have.
const unknownLength = -1

// harBody is what a recording holds of a request's body. HAR has no standard way to hold bytes, so its text can
// stand for several different bodies, called readings here. The recorded length decides which one was sent.
type harBody struct {
	postData      gjson.Result
	contentType   string
	contentLength int  // from the header, and so exact
	bodySize      int  // often worked out by the exporter from the text, and so weaker evidence
	expected      bool // the entry shows that there was a body, though perhaps not how long it was
	compressed    bool
}

var compression = regexp.MustCompile(`(?i)\b(gzip|deflate|br|zstd)\b`)

func (e *harEntry) body(method string) harBody {
	postData := e.request.Get("postData")
	b := harBody{
		postData:      postData,
		contentType:   cmp.Or(e.headers.get("Content-Type"), postData.Get("mimeType").Str),
		contentLength: parseLength(e.headers.get("Content-Length")),
		bodySize:      parseLength(e.request.Get("bodySize").String()),
		compressed:    compression.MatchString(e.headers.get("Content-Encoding")),
	}
	if content := e.request.Get("_content"); content.IsObject() { // HTTP Toolkit's place for a binary body
		b.postData = content
	}
	b.expected = b.isExpectedFor(method)
	if e.headers.get("Transfer-Encoding") != "" {
		b.expected = true
		b.bodySize = unknownLength // it may include the framing of the chunks
	}
	if b.bodySize == 0 { // some exporters write this for every body
		b.bodySize = unknownLength
	}
	return b
}

// isExpectedFor reports whether the recorded size and type show that a request with this method had a body.
func (b *harBody) isExpectedFor(method string) bool {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		return false
	case http.MethodPost, http.MethodPut, http.MethodPatch:
		hasOnlyType := b.bodySize == unknownLength && b.contentType != ""
		return b.bodySize > 0 || hasOnlyType || b.hasType("multipart/")
	}
	return b.bodySize > 0
}

func parseLength(text string) int {
	length, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || length < 0 {
		return unknownLength
	}
	return length
}

// hasType reports whether the content type contains any of parts.
func (b *harBody) hasType(parts ...string) bool {
	contentType := strings.ToLower(b.contentType)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(contentType, part) })
}

// attachment matches the name of a body that Playwright keeps beside the HAR. A recording may not name any other file.
var attachment = regexp.MustCompile(`^[0-9a-f]{40}\.\w+$`)

// bytes returns the body that was sent, or why it cannot be known.
func (b *harBody) bytes(readFile func(name string) (string, error)) (string, omission) {
	body, why := b.decode(readFile)
	if why != kept || body == "" {
		return "", why
	}
	if b.compressed && !isBinary(body) {
		return "", bodyDecompressed
	}
	return body, kept
}

func (b *harBody) decode(readFile func(name string) (string, error)) (string, omission) {
	if b.postData.Type != gjson.Null && !b.postData.IsObject() {
		return "", malformed
	}
	text := b.postData.Get("text")
	params := b.postData.Get("params")
	file := b.postData.Get("_file").Str
	switch {
	case text.Type == gjson.JSON:
		return "", malformed
	case text.Str != "" && strings.EqualFold(b.postData.Get("encoding").Str, "base64"):
		body, err := base64.StdEncoding.DecodeString(text.Str)
		if err != nil {
			return "", malformed
		}
		return b.firstThatFits(string(body))
	case text.String() != "":
		return b.fromText(scalarText(text))
	case attachment.MatchString(file):
		body, err := readFile(file)
		if err != nil || body == "" {
			return "", bodyMissing
		}
		return b.firstThatFits(body)
	case params.Get("0").Exists():
		return b.fromParams(params)
	case b.contentLength > 0 || b.contentLength == unknownLength && b.expected:
		return "", bodyMissing
	}
	return "", kept
}

// firstThatFits returns the first reading that has the recorded length. Any reading fits if no length was recorded.
func (b *harBody) firstThatFits(readings ...string) (string, omission) {
	length := b.contentLength
	if length == unknownLength {
		length = b.bodySize
	}
	for _, body := range readings {
		if length == unknownLength || length == len(body) {
			return body, kept
		}
	}
	return "", bodyDiffers
}

// emptyUpload finds a part that names a file and holds nothing, which is how browsers record an upload.
var emptyUpload = regexp.MustCompile(`filename="[^"]+"\r\n([^\r\n]+\r\n)*\r\n\r\n--`)

// fromText returns the body that the recorded text stands for.
func (b *harBody) fromText(text string) (string, omission) {
	switch {
	case b.contentLength == len(text):
		return text, kept
	case b.hasType("multipart/") && emptyUpload.MatchString(text):
		return "", bodyMissing
	case b.contentLength == unknownLength:
		return b.fromTextWithoutLength(text)
	}
	// Some proxies write a binary body as base64 without saying so.
	if b.couldBeBinary() {
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			return b.firstThatFits(string(decoded))
		}
	}
	return b.firstThatFits(asLatin1(text))
}

// fromTextWithoutLength is fromText for an entry with no Content-Length, which leaves only bodySize to go by.
func (b *harBody) fromTextWithoutLength(text string) (string, omission) {
	binary := isBinary(text)
	likelyUTF8 := b.couldBeText() && !binary && !b.hasType("8859-1")
	latin1 := asLatin1(text)
	switch {
	case !likelyUTF8 && latin1 != text && len(latin1) == b.bodySize:
		return latin1, kept
	case binary && utf8.RuneCountInString(text) < len(text):
		return "", bodyUnverified
	case b.bodySize != len(text) && b.bodySize == len(utf16.Encode([]rune(text))): // Firefox counts UTF-16 code units
		return text, kept
	}
	return b.firstThatFits(text)
}

func (b *harBody) couldBeText() bool {
	return b.contentType == "" || b.hasType("text/", "json", "xml", "form", "graphql")
}

func (b *harBody) couldBeBinary() bool {
	return !b.couldBeText() || b.compressed || b.contentType == "" || b.hasType("multipart/")
}

// asLatin1 returns one byte for each character, which is how browsers record bytes that are not UTF-8.
// It returns text unchanged if a character does not fit in a byte.
func asLatin1(text string) string {
	latin1, err := charmap.ISO8859_1.NewEncoder().String(text)
	if err != nil {
		return text
	}
	return latin1
}

// isBinary reports whether text holds control characters, or bytes that are not UTF-8, or U+FFFD in place of those.
func isBinary(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r)
	})
}

var (
	encodedForm = regexp.MustCompile(`^([!-$&-~]|%[[:xdigit:]]{2})*$`)
	// formStyles turn what url.QueryEscape writes into what other clients do.
	formStyles = []*strings.Replacer{
		strings.NewReplacer("%2A", "*", "~", "%7E"),                                                 // a browser's form
		strings.NewReplacer("+", "%20"),                                                             // RFC 3986
		strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*"), // encodeURIComponent
	}
)

// fromParams rebuilds a form from its params. Some exporters decode those and others do not, so it tries both.
func (b *harBody) fromParams(list gjson.Result) (string, omission) {
	if b.contentType != "" && !b.hasType("urlencoded") {
		return "", bodyMissing
	}
	params, ok := readPairs(list)
	if !ok {
		return "", malformed
	}
	var plain, escaped []string
	for _, param := range params {
		plain = append(plain, param.name+"="+param.value)
		escaped = append(escaped, url.QueryEscape(param.name)+"="+url.QueryEscape(param.value))
	}
	readings := []string{strings.Join(escaped, "&")}
	for _, style := range formStyles {
		readings = append(readings, style.Replace(readings[0]))
	}
	asListed := strings.Join(plain, "&")
	switch {
	case strings.Count(asListed, "&") >= len(params): // a param holds an &, so the params were decoded
	case strings.Contains(asListed, "%") && encodedForm.MatchString(asListed): // they look encoded already
		readings = slices.Insert(readings, 0, asListed)
	default:
		readings = append(readings, asListed)
	}
	return b.firstThatFits(readings...)
}
