package config

import (
	"regexp"
	"strings"
)

// noBreakSpaces look like ordinary spaces, and come along with text that is copied from a web page or a chat.
// YAML reads them as letters.
const noBreakSpaces = "\u00a0\u2007\u202f"

const noBreakAdvice = "this line has a no-break space where YAML needs an ordinary one, " +
	"as text copied from a web page often does; retype the spaces that indent the line, and those around its - or :"

const anySpace = `[ \t` + noBreakSpaces + `]`

var (
	// linePrefix matches the part of a line in which spaces are syntax: its indent, a list's dashes, and a key with its colon.
	linePrefix = regexp.MustCompile(`(?m)^(?:` + anySpace + `|-)*(?:["']?[\w.<-]+["']?` + anySpace + `*:` + anySpace + `*)?`)
	// brokenListItem matches what YAML makes of a list's entry that has a no-break space after its dash.
	brokenListItem = regexp.MustCompile(`^-[` + noBreakSpaces + `]`)
	noBreakSpace   = regexp.MustCompile(`[` + noBreakSpaces + `]`)
)

// blameNoBreakSpace replaces the error of parsing text, if a no-break space is the cause. The parser's own error
// would point at a line that looks right. Such a space is the cause if ordinary spaces make that error go away.
func (d document) blameNoBreakSpace(text string, err error) error {
	line := firstNoBreakLine(text)
	if line == 0 {
		return err
	}
	retyped := linePrefix.ReplaceAllStringFunc(text, func(prefix string) string {
		return noBreakSpace.ReplaceAllString(prefix, " ")
	})
	if _, retypedErr := d.parse(retyped); retypedErr != nil && lineOf(retypedErr) == lineOf(err) {
		return err
	}
	return errorAt(line, "%s", noBreakAdvice)
}

// firstNoBreakLine is the number of the first line that has a no-break space as part of its syntax, or zero.
func firstNoBreakLine(text string) int {
	for i, line := range strings.Split(text, "\n") {
		if strings.ContainsAny(linePrefix.FindString(line), noBreakSpaces) {
			return i + 1
		}
	}
	return 0
}
