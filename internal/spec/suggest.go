package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longestWord keeps a pasted page from being echoed, or measured against every name.
const longestWord = 64

// shortestClue is the fewest letters from which a word can be guessed.
const shortestClue = 3

// Unknown is the error for a word that is not among the known ones. It offers
// the nearest if one is near, and otherwise all of them.
func Unknown[T ~string](kind, word string, known []T) error {
	if len(word) > longestWord {
		word = word[:longestWord] + "..."
	}
	all := make([]string, len(known))
	for i, candidate := range known {
		all[i] = string(candidate)
	}
	switch nearest := Nearest(word, all); {
	case nearest != "":
		return fmt.Errorf("unknown %s %q; did you mean %s?", kind, word, nearest)
	case len(all) == 0:
		return fmt.Errorf("unknown %s %q; there are none to choose from", kind, word)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", kind, word, strings.Join(all, ", "))
}

// Nearest returns the known word that word is most likely a typo of, or "" if none is close.
func Nearest(word string, known []string) string {
	if len(word) > longestWord {
		return ""
	}
	word = bare(word)
	// "retry" and "retries" are too many edits apart to count as close.
	isOtherNumber := func(name string) bool { return isPluralOf(word, bare(name)) || isPluralOf(bare(name), word) }
	if at := slices.IndexFunc(known, isOtherNumber); at >= 0 {
		return known[at]
	}
	var nearest string
	fewestEdits := math.MaxInt
	var completions []string // the names that start with word
	for _, candidate := range known {
		name := bare(candidate)
		completesWord := len(word) >= shortestClue && strings.HasPrefix(name, word)
		if completesWord && !slices.Contains(completions, candidate) {
			completions = append(completions, candidate)
		}
		if edits, isClose := editDistance(word, name); isClose && edits < fewestEdits {
			nearest = candidate
			fewestEdits = edits
		}
	}
	if len(completions) == 1 && fewestEdits > 0 {
		return completions[0]
	}
	return nearest
}

// bare drops a flag's dashes, which would make a short name pass for a longer one.
func bare(word string) string { return strings.TrimLeft(fold(word), "-") }

// editDistance counts the letters that are added, dropped or changed, and a swap of two neighbours as one edit.
// Words one edit apart are close. Words with the same first letter are close at two edits if the longer has
// seven letters or more, and at three edits if it has eleven or more.
func editDistance(word, name string) (edits int, isClose bool) {
	letters := []rune(word)
	nameLength := utf8.RuneCountInString(name)
	longer := max(len(letters), nameLength)
	shorter := min(len(letters), nameLength)
	allowed := 1
	switch {
	case longer < shortestClue || shorter == 0:
		allowed = 0
	case word[0] == name[0]:
		allowed = min(3, max(1, (longer+1)/4))
	}
	if longer-shorter > allowed {
		return 0, false
	}
	edits = levenshtein.ComputeDistance(word, name)
	if edits > allowed+1 { // a swap saves only one
		return 0, false
	}
	for i := range len(letters) - 1 {
		swapped := slices.Clone(letters)
		swapped[i], swapped[i+1] = swapped[i+1], swapped[i]
		edits = min(edits, 1+levenshtein.ComputeDistance(string(swapped), name))
	}
	return edits, edits <= allowed
}

func isPluralOf(plural, singular string) bool {
	stem, ok := strings.CutSuffix(plural, "ies")
	return ok && singular == stem+"y"
}
