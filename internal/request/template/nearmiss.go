package template

import (
	"fmt"
	"regexp"
	"strings"
)

// maxLookaround is how many bytes Check reads on each side of a single brace,
// and the length of the longest text that it suggests a template for.
const maxLookaround = 200

// nearMiss is text that was probably meant as a template, but is not one. The zero value means that none was found.
type nearMiss struct {
	problem    string
	suggestion string // without its braces
}

// Check returns an error if text holds something that was probably meant as a template, but is not one.
func Check(text string, context Context) error {
	if !strings.Contains(text, "{") {
		return nil
	}
	for _, literal := range templatePattern.Split(text, -1) {
		if miss := findNearMiss(literal, context); miss.suggestion != "" {
			return fmt.Errorf("%s; did you mean {{%s}}? %s", miss.problem, miss.suggestion, howToSendBraces)
		}
	}
	return nil
}

// findNearMiss returns the first near miss in text that holds no templates.
func findNearMiss(text string, context Context) nearMiss {
	for at := range len(text) - 1 {
		if text[at] != '{' {
			continue
		}
		before := text[max(0, at-maxLookaround):at]
		after := text[at+1 : min(len(text), at+maxLookaround)]
		var miss nearMiss
		switch next := after[0]; {
		case next == '{':
			miss = missAfterTwoBraces(text[at+2:])
		case 'a' <= next && next <= 'z' && !strings.HasSuffix(before, "{"):
			miss = missAfterOneBrace(before, after, context)
		}
		if miss.suggestion != "" {
			return miss
		}
	}
	return nearMiss{}
}

// templateStart matches what follows the {{ of a template, whether or not the }} comes after it.
var templateStart = regexp.MustCompile(`^\s*(` +
	`(?:env|data)\.\w*|random(?: +-?\d+)+|` + // a name with its argument
	`(?:uuid|random|choice) |` + // a name that arguments may follow
	`(?:uuid|seq|time(?:\.\w+)?|[lr]brace)\s*(?:$|[}"'/&<]))`) // a name at the end of a value

// missAfterTwoBraces looks in the text after {{ for a mistyped name, or for a template that is not closed.
func missAfterTwoBraces(after string) nearMiss {
	nextBrace := strings.IndexAny(after, "{}")
	if nextBrace == 0 {
		return nearMiss{}
	}
	if nextBrace > 0 && strings.HasPrefix(after[nextBrace:], "}}") {
		inside := strings.TrimSpace(after[:nextBrace])
		if IsBrace("{{" + inside + "}}") {
			return nearMiss{}
		}
		if suggestion := suggest(inside); suggestion != "" {
			if strings.HasPrefix(suggestion, "choice") {
				inside = leadingWord.FindString(inside) + " ..." // the choices may be secret
			}
			return nearMiss{fmt.Sprintf("unknown template %q", inside), suggestion}
		}
	}
	match := templateStart.FindStringSubmatch(after)
	if match == nil {
		return nearMiss{}
	}
	suggestion := strings.TrimRight(match[1], "}\"'/&< \t\r\n")
	if suggestion == "choice" || suggestion == "random" {
		suggestion += " ..."
	}
	return nearMiss{"a template is missing its closing }}", suggestion}
}

var (
	// unambiguous matches what, after one brace, can only have been meant as a template.
	unambiguous = regexp.MustCompile(`^(env\.[A-Z][A-Z0-9_]*|random -?\d+ -?\d+|time\.(?:unix|ms))\}\}?`)
	// ambiguous matches what may also be GraphQL, as in {user {uuid}}, or a program's own placeholder.
	ambiguous = regexp.MustCompile(`^(uuid|seq|time|(?:env|data)\.\w+)\}\}?`)
	// expectsValue matches text that ends where a value would start.
	expectsValue       = regexp.MustCompile(`(^|["'=/>_-]|:\s*)$`)
	endsInEscapedBrace = regexp.MustCompile(escapedBrace.String() + `$`)
)

// missAfterOneBrace looks in the text after a single { for a template that lacks its second opening brace.
func missAfterOneBrace(before, after string, context Context) nearMiss {
	inBody := context != Target && context != Header
	match := unambiguous.FindStringSubmatch(after)
	if match == nil {
		match = ambiguous.FindStringSubmatch(after)
		if match == nil || !expectsValue.MatchString(before) {
			return nearMiss{}
		}
		if inBody && !strings.HasSuffix(match[0], "}}") { // bodies often hold placeholders such as {time}
			return nearMiss{}
		}
	}
	isScriptVariable := inBody && strings.HasSuffix(before, "$") // as in ${env.BUILD_ID}
	if isScriptVariable || endsInEscapedBrace.MatchString(before) {
		return nearMiss{}
	}
	return nearMiss{"a template needs two braces at each end", match[1]}
}
