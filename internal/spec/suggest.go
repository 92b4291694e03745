package spec

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord keeps a pasted page from being echoed, or measured against every name.
const longestWord = 64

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

// Nearest returns the known word that word is most likely a slip for, or "".
func Nearest(word string, known []string) string {
	nearest, least := "", 2+len(word)/4
	for _, candidate := range known {
		if len(candidate) > longestWord || len(word) > longestWord {
			continue
		}
		distance := levenshtein.ComputeDistance(fold(word), fold(candidate))
		if len(word) >= 3 && strings.HasPrefix(candidate, fold(word)) {
			distance = 1
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}
