package template

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// leadingWord matches the name that a template starts with, and what other languages put before one.
var leadingWord = regexp.MustCompile(`^(?:[$.]|process\.|os\.)?([A-Za-z]+)`)

// respell returns the template that the text inside {{ }} was probably meant to be, or "".
func respell(inside string) string {
	match := leadingWord.FindStringSubmatch(inside)
	if match == nil || len(inside) > nearby {
		return ""
	}
	word, rest := strings.ToLower(match[1]), inside[len(match[0]):]
	for _, s := range slips {
		if s.word(word) && s.rest.MatchString(rest) {
			return s.rest.ReplaceAllString(rest, s.meant)
		}
	}
	if inside[0] != '$' {
		return ""
	}
	if meant, known := dynamicVariables[word]; known {
		return meant
	}
	if strings.HasPrefix(word, "random") { // made-up names, addresses and so on
		return "data.COLUMN"
	}
	return ""
}

// dynamicVariables are what Postman and .http files write after a $.
var dynamicVariables = map[string]string{
	"randomuuid":   "uuid",
	"randomint":    "random 0 1000",
	"timestamp":    "time.unix",
	"isotimestamp": "time",
	"datetime":     "time",
}

// slip is one way to get a template wrong. The less its word is like the
// template's, the more the rest must be, so that {{date}} and {{end.time}} pass.
type slip struct {
	word  func(string) bool
	rest  *regexp.Regexp
	meant string // with $1 for a group of rest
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

var slips = []slip{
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

// mistyped accepts name, and name with a letter doubled or two swapped, which hardly ever makes another word.
func mistyped(name string) func(string) bool {
	words := []string{name}
	for i := range len(name) {
		words = append(words, name[:i+1]+name[i:])
		if i > 0 {
			words = append(words, name[:i-1]+name[i:i+1]+name[i-1:i]+name[i+1:])
		}
	}
	return oneOf(words...)
}

// commonNames are one letter from a template's name, and far more often meant.
var commonNames = []string{"date", "end", "uid", "uuids", "timer", "choices"}

// oneEditFrom also accepts name with one letter added, dropped or changed.
func oneEditFrom(name string) func(string) bool {
	isMistyped := mistyped(name)
	return func(word string) bool {
		return isMistyped(word) || levenshtein.ComputeDistance(word, name) == 1 && !slices.Contains(commonNames, word)
	}
}
