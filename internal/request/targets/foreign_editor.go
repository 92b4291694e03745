package targets

import (
	"path/filepath"
	"regexp"
	"strings"
)

var (
	editorVariable = regexp.MustCompile(`^@[\w.-]+\s*=`)
	// editorHost matches an editor's variable before a URL's path, as in GET {{baseUrl}}/items.
	editorHost = regexp.MustCompile(`^([A-Z]+\s+)?(https?://[^/]*)?\{\{\s*[\w$-]+\s*\}\}`)
	inlineBody = regexp.MustCompile(`^(\{\s*("|$)|\[\s*([{"]|$))`)
	headerLine = regexp.MustCompile(`^[\w-]+\s*:`)
)

// firstEditorLine returns the number of the first line that only an editor's .http or .rest file could have, or 0.
// The extension does not settle it, because such a file is much like a list, and vegeta's lists are often named .http too.
func firstEditorLine(path string, s sample) int {
	if !plainRequest.MatchString(s.first) && !editorVariable.MatchString(s.first) && !editorHost.MatchString(s.first) {
		return 0
	}
	extension := strings.ToLower(filepath.Ext(path))
	hasSeparator := strings.Contains("\n"+s.text, "\n###")
	likelyEditor := extension == ".http" || extension == ".rest" || hasSeparator
	inRequest := false // under a request line, where a list has its headers and its @body
	for number, line := range lines(s.text) {
		_, _, isRequest := splitRequestLine(withoutComment(line), true)
		switch {
		case line == "":
			inRequest = false
		case isComment(line):
		case !inRequest && editorVariable.MatchString(line):
			return number
		case likelyEditor && (editorHost.MatchString(line) || inlineBody.MatchString(line)):
			return number
		case isRequest:
			inRequest = true
		case likelyEditor && !inRequest && !isHeaderOrBodyLine(line):
			return number
		}
	}
	return 0
}

func isHeaderOrBodyLine(line string) bool { return line[0] == '@' || headerLine.MatchString(line) }
