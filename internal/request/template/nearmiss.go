package template

import (
	"fmt"
	"regexp"
	"strings"
)

// nearby is how far around a single brace Check looks, and the longest text that it respells.
const nearby = 200

// Check refuses text that was probably meant as a template, and is not one.
func Check(text string, context Context) error {
	if !strings.Contains(text, "{") {
		return nil
	}
	done := 0
	for _, match := range ours.FindAllStringIndex(text, -1) {
		if err := checkLiteral(text[done:match[0]], context); err != nil {
			return err
		}
		done = match[1]
	}
	return checkLiteral(text[done:], context)
}

// checkLiteral checks the text between two templates.
func checkLiteral(text string, context Context) error {
	for at := range len(text) - 1 {
		if text[at] != '{' {
			continue
		}
		before, after := text[max(0, at-nearby):at], text[at+1:min(len(text), at+nearby)]
		var fault, meant string
		switch {
		case after[0] == '{':
			fault, meant = missAfterTwoBraces(text[at+2:])
		case 'a' <= after[0] && after[0] <= 'z' && !strings.HasSuffix(before, "{"):
			fault, meant = missAfterOneBrace(before, after, context)
		}
		if meant != "" {
			return fmt.Errorf("%s; did you mean {{%s}}? %s", fault, meant, howToSendBraces)
		}
	}
	return nil
}

// unclosed matches how every template starts.
var unclosed = regexp.MustCompile(`^\s*(` +
	`(?:env|data)\.\w*|random(?: +-?\d+)+|` + // with what it takes
	`(?:uuid|random|choice) |` +
	`(?:uuid|seq|time(?:\.\w+)?|[lr]brace)\s*(?:$|[}"'/&<]))`)

// missAfterTwoBraces looks for a wrong name, and for missing braces at the end.
func missAfterTwoBraces(after string) (fault, meant string) {
	end := strings.IndexAny(after, "{}")
	if end == 0 {
		return "", ""
	}
	if end > 0 && strings.HasPrefix(after[end:], "}}") {
		inside := strings.TrimSpace(after[:end])
		if IsBrace("{{" + inside + "}}") {
			return "", ""
		}
		if meant = respell(inside); strings.HasPrefix(meant, "choice") {
			inside = leadingWord.FindString(inside) + " ..." // the choices may be secret
		}
		if meant != "" {
			return fmt.Sprintf("unknown template %q", inside), meant
		}
	}
	if match := unclosed.FindStringSubmatch(after); match != nil {
		start := strings.TrimRight(match[1], "}\"'/&< \t\r\n")
		if start == "choice" || start == "random" {
			start += " ..."
		}
		return "a template lacks its }}", start
	}
	return "", ""
}

var (
	// Nothing else is written as these are.
	unmistakable = regexp.MustCompile(`^(env\.[A-Z][A-Z0-9_]*|random -?\d+ -?\d+|time\.(?:unix|ms))\}\}?`)
	// These may also be GraphQL, as in {user {uuid}}, or a program's own placeholders.
	mistakable  = regexp.MustCompile(`^(uuid|seq|time|(?:env|data)\.\w+)\}\}?`)
	startsValue = regexp.MustCompile(`(^|["'=/>_-]|:\s*)$`)
	endsEscaped = regexp.MustCompile(escapedBrace.String() + `$`)
)

// missAfterOneBrace looks for a missing brace at the start.
func missAfterOneBrace(before, after string, context Context) (fault, meant string) {
	inBody := context != Target && context != Header
	match := unmistakable.FindStringSubmatch(after)
	if match == nil {
		match = mistakable.FindStringSubmatch(after)
		if match == nil || !startsValue.MatchString(before) || inBody && !strings.HasSuffix(match[0], "}}") {
			return "", ""
		}
	}
	isProgram := inBody && strings.HasSuffix(before, "$") // ${env.BUILD_ID}
	if isProgram || endsEscaped.MatchString(before) {
		return "", ""
	}
	return "a template needs two braces at each end", match[1]
}
