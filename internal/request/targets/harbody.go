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

// harBody is what a recording holds of a request's body. HAR has no standard
// way to hold bytes, so what the text stands for is decided by the recorded length.
type harBody struct {
	postData    gjson.Result
	contentType string
	// contentLength is the header, which is exact. bodySize is often worked out from the text, and so proves less.
	contentLength, bodySize int
	expected                bool // the entry shows that there was a body, if not how long
	compressed              bool
}

var compression = regexp.MustCompile(`(?i)\b(gzip|deflate|br|zstd)\b`)

func (e *harEntry) body(method string) harBody {
	b := harBody{postData: e.request.Get("postData")}
	b.contentType = cmp.Or(e.headers.get("Content-Type"), b.postData.Get("mimeType").Str)
	b.contentLength = parseLength(e.headers.get("Content-Length"))
	b.bodySize = parseLength(e.request.Get("bodySize").String())
	b.compressed = compression.MatchString(e.headers.get("Content-Encoding"))
	if content := e.request.Get("_content"); content.IsObject() { // HTTP Toolkit's place for a binary body
		b.postData = content
	}
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
	case http.MethodPost, http.MethodPut, http.MethodPatch:
		b.expected = b.bodySize > 0 || b.bodySize == unknownLength && b.contentType != "" || b.hasType("multipart/")
	default:
		b.expected = b.bodySize > 0
	}
	if e.headers.get("Transfer-Encoding") != "" { // a size may then count the chunks' framing
		b.expected, b.bodySize = true, unknownLength
	}
	if b.bodySize == 0 { // some exporters write this for every body
		b.bodySize = unknownLength
	}
	return b
}

func parseLength(text string) int {
	length, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || length < 0 {
		return unknownLength
	}
	return length
}

func (b *harBody) hasType(parts ...string) bool {
	contentType := strings.ToLower(b.contentType)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(contentType, part) })
}

// attachment is how Playwright names a body that it keeps beside the HAR. A recording may name no other file.
var attachment = regexp.MustCompile(`^[0-9a-f]{40}\.\w+$`)

// bytes returns the body that was sent, or why it cannot be known.
func (b *harBody) bytes(readFile func(name string) (string, error)) (string, omission) {
	body, why := b.decode(readFile)
	if why == kept && b.compressed && body != "" && !isBinary(body) {
		return "", bodyDecompressed
	}
	return body, why
}

func (b *harBody) decode(readFile func(name string) (string, error)) (string, omission) {
	text, params, file := b.postData.Get("text"), b.postData.Get("params"), b.postData.Get("_file").Str
	switch {
	case text.Type == gjson.JSON || b.postData.Type != gjson.Null && !b.postData.IsObject():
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

// firstThatFits picks the reading of a body that has the recorded length, or the first if none was recorded.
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

func (b *harBody) fromText(text string) (string, omission) {
	if b.contentLength == len(text) {
		return text, kept
	}
	if b.hasType("multipart/") && emptyUpload.MatchString(text) {
		return "", bodyMissing
	}
	// Browsers write bytes that are not UTF-8 as one character each.
	latin1, err := charmap.ISO8859_1.NewEncoder().String(text)
	if err != nil {
		latin1 = text
	}
	textual := b.contentType == "" || b.hasType("text/", "json", "xml", "form", "graphql")
	if b.contentLength != unknownLength {
		// Some proxies write a binary body as base64 without saying so.
		couldBeBinary := !textual || b.compressed || b.contentType == "" || b.hasType("multipart/")
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && couldBeBinary {
			return b.firstThatFits(string(decoded))
		}
		return b.firstThatFits(latin1)
	}
	binary := isBinary(text)
	likelyUTF8 := textual && !binary && !b.hasType("8859-1")
	switch {
	case !likelyUTF8 && len(latin1) < len(text) && len(latin1) == b.bodySize:
		return latin1, kept
	case binary && utf8.RuneCountInString(text) < len(text):
		return "", bodyUnverified
	case b.bodySize != len(text) && b.bodySize == len(utf16.Encode([]rune(text))): // Firefox counts as JavaScript does
		return text, kept
	}
	return b.firstThatFits(text)
}

// isBinary reports whether text holds control characters, or has lost bytes on its way to being text.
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

// fromParams puts a form together. Some exporters decode its params, and others do not.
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
	switch asListed := strings.Join(plain, "&"); {
	case strings.Count(asListed, "&") >= len(params): // only a decoded param can hold one
	case strings.Contains(asListed, "%") && encodedForm.MatchString(asListed):
		readings = slices.Insert(readings, 0, asListed)
	default:
		readings = append(readings, asListed)
	}
	return b.firstThatFits(readings...)
}
