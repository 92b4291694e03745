package targets

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"stampede/internal/files"
)

// MaxRecognized is how much of a file is looked at to tell what it is.
const MaxRecognized = 4 * files.MiB

const (
	listThem = "list the requests to test, as URLs or curl commands, in a file for --targets, or under requests in a scenario for -f"
	listGets = "write the path of each GET on a line of its own, and give that list to --targets, with the server's URL"
	copyCurl = "copy each request's cURL code snippet from Postman into one file, and give that to --targets"
	cutGets  = `replay its GETs with: cut -d'"' -f2 FILE | grep '^GET ' | stampede run URL --targets -`
)

// sample is the start of a file, and the first line of that which is no comment.
type sample struct{ text, first string }

// foreignFormats are the files that people try, and that stampede does not read.
var foreignFormats = []struct {
	name, advice string
	matches      func(sample) bool
}{
	{"a compressed file", "unpack it first", startsWith("\x1f\x8b", "PK\x03\x04")},
	{"an OpenAPI document", listThem, hasKey("openapi", `^\d`)},
	{"a Swagger (OpenAPI 2) document", listThem, hasKey("swagger", `^\d`)},
	{"a Postman collection", copyCurl, isPostman},
	{"an Insomnia export", "export it from Insomnia as HAR, and give that to --targets", isInsomnia},
	{"a JMeter plan", listThem, isJMeter},
	{"a k6 script", listThem, isK6},
	{"an access log", cutGets, firstLine(`^[^"/]+ \[\d+/\w+/\d{4}:[^\]]+\] "`)},
	{"an AWS load balancer's access log", cutGets, firstLine(`^(\w+ )?\d{4}-\d\d-\d\dT\S+Z [^"]+ "\S+ \S+ `)},
	{"an access log", listGets, isW3CLog},
	{"an access log in JSON", listGets, isJSONLog},
}

// Foreign returns an error that says what another tool's file is and what to do instead, or nil for any other
// file. It is only for a file that could not be read, so that no valid one can be mistaken.
func Foreign(path, text string) error {
	s := sample{text: text[:min(len(text), MaxRecognized)]}
	_, s.first = firstContent(s.text)
	if isRecording(s.text) || startsWithCurl.MatchString(s.first) { // their bodies may hold anything
		return nil
	}
	for _, format := range foreignFormats {
		if format.matches(s) {
			return fmt.Errorf("%s is %s, which stampede does not read; %s", shownPath(path), format.name, format.advice)
		}
	}
	if line := editorSyntax(path, s); line > 0 {
		return fmt.Errorf("%s:%d: this is an editor's .http file, whose variables, inline bodies and scripts stampede does not read; "+
			"for --targets, write each variable as {{env.NAME}}, and move each body to a file, "+
			"named by a line such as @body.json right under its headers", shownPath(path), line)
	}
	return nil
}

// Format names the kind of targets file that text plainly is, or is empty.
func Format(text string) string {
	_, first := firstContent(text)
	switch {
	case isRecording(text):
		return "a HAR recording"
	case startsWithCurl.MatchString(first):
		return "a file of curl commands"
	case plainRequest.MatchString(first) || hostAndPort.MatchString(withoutComment(first)):
		return "a list of requests"
	case gjson.Get(first, "url").Exists() && strings.HasSuffix(first, "}") && strings.Contains(text, "\n{"):
		return "a list of requests in JSON"
	}
	return ""
}

// isRecording tells a HAR from a container's log, whose lines start with the same key.
func isRecording(text string) bool { return isHAR(text) && gjson.Get(text, "log").IsObject() }

// plainRequest is stricter than a list is, since rate:100 is more likely a scenario's slip than a host and a port.
var plainRequest = regexp.MustCompile(`^([A-Z]+\s+(\S*[/.]|\{\{)|https?://|/[^/*])`)

func startsWith(prefixes ...string) func(sample) bool {
	return func(s sample) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.text, prefix) })
	}
}

func firstLine(pattern string) func(sample) bool {
	return func(s sample) bool { return regexp.MustCompile(pattern).MatchString(s.first) }
}

// hasKey matches JSON or YAML that has a key at its top level, with a value that fits a pattern.
func hasKey(key, pattern string) func(sample) bool {
	return func(s sample) bool {
		value := gjson.Get(s.text, key).String()
		if !strings.HasPrefix(s.first, "{") {
			_, value, _ = strings.Cut("\n"+s.text, "\n"+key+":")
			value = strings.TrimLeft(value, ` "'`)
		}
		return regexp.MustCompile(pattern).MatchString(value)
	}
}

func isPostman(s sample) bool {
	if !strings.HasPrefix(s.first, "{") {
		return false
	}
	collection := gjson.Parse(s.text)
	if wrapped := collection.Get("collection"); wrapped.IsObject() { // as Postman's API returns it
		collection = wrapped
	}
	return collection.Get("info").IsObject() && collection.Get("item").IsArray()
}

func isInsomnia(s sample) bool {
	return hasKey("__export_format", `^\d`)(s) || hasKey("type", `^\w+\.insomnia\.rest/`)(s)
}

func isJMeter(s sample) bool {
	return strings.HasPrefix(s.first, "<") && strings.Contains(s.text, "<jmeterTestPlan")
}

func isK6(s sample) bool {
	return regexp.MustCompile(`(?m)^(import .*|\} )from ['"]k6['"/]`).MatchString(s.text)
}

func isW3CLog(s sample) bool {
	return strings.HasPrefix(s.text, "#") && strings.Contains("\n"+s.text, "\n#Fields: ")
}

// isJSONLog looks for a response's status beside a time or a client. A log with vegeta's keys is a list, and is read.
func isJSONLog(s sample) bool {
	if !strings.HasPrefix(s.first, "{") || new(parser).parseJSONLines(s.first) == nil {
		return false
	}
	if gjson.Get(s.first, "body").IsObject() || gjson.Get(s.first, "requests").Exists() { // a scenario on one line
		return false
	}
	status := firstLine(`(?i)"[\w.]*(status|response_?code)\w*"\s*:\s*"?[1-5]\d\d\b`)
	timeOrClient := firstLine(`(?i)"(ts|@?timestamp|(start_?)?(time|utc|date)(_\w+)?|(remote|client)\w*)"\s*:`)
	inContainer := firstLine(`^\{"log":".* HTTP/\d`)
	return status(s) && timeOrClient(s) || inContainer(s)
}

var (
	editorVariable = regexp.MustCompile(`^@[\w.-]+\s*=`)
	// An editor's variable before a URL's path, as in GET {{baseUrl}}/items.
	editorHost = regexp.MustCompile(`^([A-Z]+\s+)?(https?://[^/]*)?\{\{\s*[\w$-]+\s*\}\}`)
	inlineBody = regexp.MustCompile(`^(\{\s*("|$)|\[\s*([{"]|$))`)
	headerLine = regexp.MustCompile(`^[\w-]+\s*:`)
)

// editorSyntax returns the first line of a .http or .rest file that a list cannot have, or 0.
// Such a file is much like a list, and vegeta's lists often have the same extension.
func editorSyntax(path string, s sample) int {
	if !plainRequest.MatchString(s.first) && !editorVariable.MatchString(s.first) && !editorHost.MatchString(s.first) {
		return 0
	}
	extension := strings.ToLower(filepath.Ext(path))
	marked := extension == ".http" || extension == ".rest" || strings.Contains("\n"+s.text, "\n###")
	inRequest := false // where a list has its headers and its @body
	for number, line := range lines(s.text) {
		_, _, isRequest := requestLine(withoutComment(line), true)
		switch {
		case line == "":
			inRequest = false
		case isComment(line):
		case !inRequest && editorVariable.MatchString(line):
			return number
		case marked && (editorHost.MatchString(line) || inlineBody.MatchString(line)):
			return number
		case isRequest:
			inRequest = true
		case marked && !inRequest && line[0] != '@' && !headerLine.MatchString(line):
			return number
		}
	}
	return 0
}
