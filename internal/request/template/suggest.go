package template

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// leadingWord matches the name that a template starts with, and any prefix that other template languages put before it.
var leadingWord = regexp.MustCompile(`^(?:[$.]|process\.|os\.)?([A-Za-z]+)`)

// suggest returns the template that the text inside {{ }} was probably meant to be, or "" if there is none.
func suggest(inside string) string {
	match := leadingWord.FindStringSubmatch(inside)
	if match == nil || len(inside) > maxLookaround {
		return ""
	}
	word := strings.ToLower(match[1])
	rest := inside[len(match[0]):]
	for _, m := range mistakes {
		if m.word(word) && m.rest.MatchString(rest) {
			return m.rest.ReplaceAllString(rest, m.suggestion)
		}
	}
	if inside[0] != '$' {
		return ""
	}
	if suggestion, known := dynamicVariables[word]; known {
		return suggestion
	}
	if strings.HasPrefix(word, "random") { // Postman's made-up names, addresses and so on
		return "data.COLUMN"
	}
	return ""
}

// dynamicVariables maps the names that Postman and .http files write after a $ to the templates that do the same.
var dynamicVariables = map[string]string{
	"randomuuid":   "uuid",
	"randomint":    "random 0 1000",
	"timestamp":    "time.unix",
	"isotimestamp": "time",
	"datetime":     "time",
}

// mistake is one way to write a template wrongly. The less its first word resembles a template's name,
// the more closely the rest must match, so that {{date}} and {{end.time}} are not taken for mistakes.
type mistake struct {
	word       func(string) bool
	rest       *regexp.Regexp
	suggestion string // $1 and $2 stand for the groups of rest
}

// opening and closing match what people put around an argument: .x, :x, ("x"), ['x'].
const (
	opening = `(?:\s*[.:=/(\[]|\s+)["']?`
	closing = `["')\]]*`
)

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

var (
	nothing     = whole(``)
	anyName     = whole(opening + `(\w+)` + closing)
	capitalName = whole(`(?:` + opening + `|: )([A-Z][A-Z0-9_]+)` + closing)
	twoNumbers  = whole(`\W*?(-?\d+)\W+?(-?\d+)\W*`)
)

var mistakes = []mistake{
	{mistyped("env"), anyName, "env.$1"},
	{mistyped("env"), whole(`\.`), "env.NAME"},
	{oneEditFrom("env"), capitalName, "env.$1"},
	{oneOf("environment", "environ", "getenv", "processenv", "dotenv"), capitalName, "env.$1"},
	{oneEditFrom("data"), whole(opening + `(\w[\w -]*)` + closing), "data.$1"},
	{mistyped("data"), whole(`\.`), "data.COLUMN"},
	{oneEditFrom("uuid"), whole(`[._ -]?[vV]?4?(?:\(\))?`), "uuid"},
	{oneEditFrom("uuid"), whole(opening + `(\d+)` + closing), "uuid $1"},
	{mistyped("seq"), whole(`\(\)|[\s+:(]+\d+\)?|`), "seq"},
	{oneEditFrom("time"), whole(`[\s.:]+(?:unix|Unix|UNIX)`), "time.unix"},
	{oneEditFrom("time"), whole(`[\s.:]+(?:ms|Ms|MS)`), "time.ms"},
	{mistyped("time"), whole(`\(\)|`), "time"},
	{oneEditFrom("random"), twoNumbers, "random $1 $2"},
	{oneOf("rand", "rnd", "randint", "randomint", "randomnumber"), twoNumbers, "random $1 $2"},
	{oneEditFrom("random"), whole(`[\s(:][\s\d,)-]*|`), "random 1 100"},
	{oneEditFrom("choice"), whole(`(?:[(:]|\s+[^\s|]).*`), "choice red green"},
	{oneOf("choose"), whole(`\s+[^\s|].*`), "choice red green"},
	{mistyped("choice"), nothing, "choice red green"},
	{mistyped("lbrace"), nothing, "lbrace"},
	{mistyped("rbrace"), nothing, "rbrace"},
}

func oneOf(words ...string) func(string) bool {
	return func(word string) bool { return slices.Contains(words, word) }
}

// mistyped accepts name, and name with one letter doubled or two letters swapped. Those rarely make another real word.
func mistyped(name string) func(string) bool {
	words := []string{name}
	for i := range len(name) {
		doubled := name[:i+1] + name[i:]
		words = append(words, doubled)
		if i > 0 {
			swapped := name[:i-1] + name[i:i+1] + name[i-1:i] + name[i+1:]
			words = append(words, swapped)
		}
	}
	return oneOf(words...)
}

// commonNames differ from a template's name by one letter, but are far more often written on purpose.
var commonNames = []string{"date", "end", "uid", "uuids", "timer", "choices"}

// oneEditFrom accepts what mistyped does, and also name with one letter added, dropped or changed.
func oneEditFrom(name string) func(string) bool {
	isMistyped := mistyped(name)
	return func(word string) bool {
		if isMistyped(word) {
			return true
		}
		return levenshtein.ComputeDistance(word, name) == 1 && !slices.Contains(commonNames, word)
	}
}
