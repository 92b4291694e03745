package report

import (
	"regexp"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/secret"
)

// Command returns the command that repeats a run, quoted for a POSIX shell.
func Command(s result.Scenario) string {
	words := make([]string, len(s.Command))
	for i, word := range s.Command {
		words[i] = shellQuote(human.Plain(word))
	}
	return strings.Join(words, " ")
}

var safeInShell = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellQuote(word string) string {
	if safeInShell.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// envPlaceholder matches the {{env.NAME}} that a saved command has in place of a secret.
var envPlaceholder = regexp.MustCompile(`\{\{\s*env\.([^{}\r\n]+?)\s*\}\}`)

// BeforeRepeating says what the user must do before running the Command. It is empty if there is nothing to do.
func BeforeRepeating(s result.Scenario) string {
	var names []string
	for _, word := range s.Command {
		if strings.Contains(word, secret.Masked) { // the earliest result files have this in place of a variable
			return "Put your own values in place of " + secret.Masked + "."
		}
		for _, match := range envPlaceholder.FindAllStringSubmatch(word, -1) {
			if name := match[1]; !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Set " + human.List(names) + " in the environment first."
}
