package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	uuid = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// issuerPrefixes start the keys of OpenAI, Stripe, GitHub, GitLab, Slack, AWS and Google.
	issuerPrefixes = strings.Fields("sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghs_ github_pat_ glpat- xoxb- xoxp- AKIA ASIA AIza ya29.")
)

const shortestToken = 16

// isToken reports whether text is a credential whatever it is called: a JWT, or a key with a well-known prefix.
func isToken(text string) bool {
	if len(text) < shortestToken {
		return false
	}
	issued := slices.ContainsFunc(issuerPrefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	isJWT := strings.HasPrefix(text, "eyJ") && strings.Count(text, ".") >= 2
	return (isJWT || issued && !isWordy(text) || issued && hasDigit(text)) && !strings.Contains(text, " ")
}

// LooksRandom reports whether text has the shape of a generated key, and not of
// words, a number, a UUID or a database's hexadecimal id.
func LooksRandom(text string) bool {
	if len(text) < shortestToken || strings.ContainsAny(text, " {") {
		return false
	}
	if strings.Count(text, "-") >= 4 {
		if text = uuid.ReplaceAllString(text, ""); len(text) < shortestToken {
			return false
		}
	}
	if strings.Trim(text, "0123456789abcdefABCDEF") == "" {
		const shortestHexKey = 32
		return len(text) >= shortestHexKey && strings.Trim(text, "0123456789") != ""
	}
	var digitChanges, caseChanges, unbroken, longest int
	for i := range len(text) {
		switch c := text[i]; {
		case !isLetter(c) && !isDigit(c):
			unbroken = -1
		case unbroken > 0 && isDigit(c) != isDigit(text[i-1]):
			digitChanges++
		case unbroken > 0 && isUpper(c) && isLower(text[i-1]):
			caseChanges++
		}
		unbroken++
		longest = max(longest, unbroken)
	}
	jumbled := digitChanges+caseChanges >= 4 && longest >= 8 || longest >= 20
	return jumbled && (digitChanges >= 6 || !isWordy(text))
}

var word = regexp.MustCompile(`[A-Z]?[a-z]{2,}`)

// isWordy reports whether most of text is in runs of letters that could be words.
func isWordy(text string) bool {
	var inWords int
	for _, run := range word.FindAllString(text, -1) {
		vowels := 0
		for _, r := range run {
			if strings.ContainsRune("aeiouAEIOU", r) {
				vowels++
			}
		}
		if len(run) >= 3 && 4*vowels >= len(run) {
			inWords += len(run)
		}
	}
	return 5*inWords > 3*len(text)
}

// isOpaque reports whether text is long enough to be a credential, and no plain word or number.
func isOpaque(text string) bool {
	return len(text) >= 8 && hasDigit(text) && strings.ContainsFunc(text, unicode.IsLetter) && !strings.Contains(text, " ")
}

// isProse reports whether text is a word or a phrase, such as "Required" or "is too short".
func isProse(text string) bool {
	return strings.Contains(text, " ") || len(text) < shortestToken && !strings.ContainsFunc(text[min(1, len(text)):], func(r rune) bool { return !unicode.IsLower(r) })
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
func isDigit(c byte) bool       { return '0' <= c && c <= '9' }
func isLower(c byte) bool       { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool       { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool      { return isLower(c) || isUpper(c) }
