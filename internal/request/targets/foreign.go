package targets

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"stampede/internal/files"
)

// MaxRecognized is how much of a file is looked at to tell what it is.
const MaxRecognized = 4 * files.MiB

// What to do with another tool's file.
const (
	adviceListRequests = "list the requests to test, as URLs or curl commands, in a file for --targets, " +
		"or under requests in a scenario for -f"
	adviceListGETs = "write the path of each GET on a line of its own, and give that list to --targets, with the server's URL"
	adviceCopyCurl = "copy each request's cURL code snippet from Postman into one file, and give that to --targets"
	adviceCutGETs  = `replay its GETs with: cut -d'"' -f2 FILE | grep '^GET ' | stampede run URL --targets -`
)

// sample is the start of a file.
type sample struct {
	text  string
	first string // the first line that is neither blank nor a comment
}

// foreignFormats are the formats that people often try to use, but that stampede does not read.
var foreignFormats = []struct {
	name, advice string
	matches      func(sample) bool
}{
	{"a compressed file", "unpack it first", startsWith("\x1f\x8b", "PK\x03\x04")},
	{"an OpenAPI document", adviceListRequests, hasKey("openapi", `^\d`)},
	{"a Swagger (OpenAPI 2) document", adviceListRequests, hasKey("swagger", `^\d`)},
	{"a Postman collection", adviceCopyCurl, isPostman},
	{"an Insomnia export", "export it from Insomnia as HAR, and give that to --targets", isInsomnia},
	{"a JMeter plan", adviceListRequests, isJMeter},
	{"a k6 script", adviceListRequests, isK6},
	{"an access log", adviceCutGETs, firstLineMatches(`^[^"/]+ \[\d+/\w+/\d{4}:[^\]]+\] "`)},
	{"an AWS load balancer's access log", adviceCutGETs, firstLineMatches(`^(\w+ )?\d{4}-\d\d-\d\dT\S+Z [^"]+ "\S+ \S+ `)},
	{"an access log", adviceListGETs, isW3CLog},
	{"an access log in JSON", adviceListGETs, isJSONLog},
}

// Foreign recognizes another tool's file, and returns an error that names it and says what to do instead.
// It returns nil for any other file. It could mistake a valid file, so call it only after reading the file has failed.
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
	if line := firstEditorLine(path, s); line > 0 {
		return fmt.Errorf("%s:%d: this is an editor's .http file, "+
			"and stampede does not read its variables, inline bodies or scripts; "+
			"for --targets, write each variable as {{env.NAME}}, and move each body to a file, "+
			"named by a line such as @body.json right under its headers", shownPath(path), line)
	}
	return nil
}

// Format describes the kind of targets file that text is. It returns "" if text is not clearly one of them.
func Format(text string) string {
	_, first := firstContent(text)
	switch {
	case isRecording(text):
		return "a HAR recording"
	case startsWithCurl.MatchString(first):
		return "a file of curl commands"
	case plainRequest.MatchString(first) || hostAndPort.MatchString(withoutComment(first)):
		return "a list of requests"
	case isJSONRequest(first) && strings.Contains(text, "\n{"): // a single object could also be a scenario
		return "a list of requests in JSON"
	}
	return ""
}

func isJSONRequest(line string) bool {
	return gjson.Get(line, "url").Exists() && strings.HasSuffix(line, "}")
}

// isRecording is stricter than isHAR, because each line of a container's log also starts with the key "log".
func isRecording(text string) bool { return isHAR(text) && gjson.Get(text, "log").IsObject() }

// plainRequest matches a line that is clearly a request. It is stricter than the reader of lists,
// because rate:100 is more likely a mistake in a scenario than a host and a port.
var plainRequest = regexp.MustCompile(`^([A-Z]+\s+(\S*[/.]|\{\{)|https?://|/[^/*])`)

func startsWith(prefixes ...string) func(sample) bool {
	return func(s sample) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.text, prefix) })
	}
}

func firstLineMatches(pattern string) func(sample) bool {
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

// isJSONLog looks for a response's status beside a time or a client. A log with vegeta's keys is a valid targets file.
func isJSONLog(s sample) bool {
	if !strings.HasPrefix(s.first, "{") || new(parser).parseJSONLines(s.first) == nil {
		return false
	}
	if gjson.Get(s.first, "body").IsObject() || gjson.Get(s.first, "requests").Exists() { // a scenario on one line
		return false
	}
	status := firstLineMatches(`(?i)"[\w.]*(status|response_?code)\w*"\s*:\s*"?[1-5]\d\d\b`)
	timeOrClient := firstLineMatches(`(?i)"(ts|@?timestamp|(start_?)?(time|utc|date)(_\w+)?|(remote|client)\w*)"\s*:`)
	inContainer := firstLineMatches(`^\{"log":".* HTTP/\d`)
	return status(s) && timeOrClient(s) || inContainer(s)
}
