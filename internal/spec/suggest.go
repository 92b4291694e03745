package spec

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown is the error for a word that is not among the known ones. It offers
// the nearest if one is near, and otherwise all of them.
func Unknown[T ~string](kind, word string, known []T) error {
	const longest = 64
	if len(word) > longest {
		word = word[:longest] + "..."
	}
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q; there are none to choose from", kind, word)
	}
	all := make([]string, len(known))
	nearest, least := "", 2+len(word)/4
	for i, candidate := range known {
		all[i] = string(candidate)
		distance := levenshtein.ComputeDistance(fold(word), fold(all[i]))
		if len(word) >= 3 && strings.HasPrefix(all[i], fold(word)) {
			distance = 1
		}
		if distance < least {
			nearest, least = all[i], distance
		}
	}
	if nearest != "" {
		return fmt.Errorf("unknown %s %q; did you mean %s?", kind, word, nearest)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", kind, word, strings.Join(all, ", "))
}
