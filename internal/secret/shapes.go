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
	issuerPrefixes = strings.Fields(`sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghs_ github_pat_ glpat-
		xoxb- xoxp- AKIA ASIA AIza ya29.`)
)

const (
	minTokenLength = 16
	// minHexKeyLength is longer than the hexadecimal ids that databases make.
	minHexKeyLength = 32
)

// isToken reports whether text is a credential whatever it is called: a JWT, or a key with a well-known prefix.
func isToken(text string) bool {
	if len(text) < minTokenLength || strings.Contains(text, " ") {
		return false
	}
	if isJWT := strings.HasPrefix(text, "eyJ") && strings.Count(text, ".") >= 2; isJWT {
		return true
	}
	hasPrefix := slices.ContainsFunc(issuerPrefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	return hasPrefix && (hasDigit(text) || !isWordy(text))
}

// LooksRandom reports whether text has the shape of a generated key, and not of
// words, a number, a UUID or a database's hexadecimal id.
func LooksRandom(text string) bool {
	if len(text) < minTokenLength || strings.ContainsAny(text, " {") {
		return false
	}
	if strings.Count(text, "-") >= 4 {
		text = uuid.ReplaceAllString(text, "")
	}
	if len(text) < minTokenLength {
		return false
	}
	if isHex := strings.Trim(text, "0123456789abcdefABCDEF") == ""; isHex {
		isNumber := strings.Trim(text, "0123456789") == ""
		return len(text) >= minHexKeyLength && !isNumber
	}
	m := measureMixing(text)
	changesOften := m.digitChanges+m.caseChanges >= 4 && m.longestRun >= 8
	if !changesOften && m.longestRun < 20 {
		return false
	}
	return m.digitChanges >= 6 || !isWordy(text)
}

// mixing measures how jumbled the runs of letters and digits in a text are.
type mixing struct {
	digitChanges int // from a letter to a digit, or back
	caseChanges  int // from lower case to upper case
	longestRun   int
}

func measureMixing(text string) mixing {
	var m mixing
	run := 0
	for i := range len(text) {
		c := text[i]
		if !isAlphanumeric(c) {
			run = 0
			continue
		}
		switch {
		case run == 0:
		case isDigit(c) != isDigit(text[i-1]):
			m.digitChanges++
		case isUpper(c) && isLower(text[i-1]):
			m.caseChanges++
		}
		run++
		m.longestRun = max(m.longestRun, run)
	}
	return m
}

var letterRun = regexp.MustCompile(`[A-Z]?[a-z]{2,}`)

// isWordy reports whether more than three fifths of text is in runs of letters that could be words.
// Such a run has at least three letters, of which at least a quarter are vowels.
func isWordy(text string) bool {
	inWords := 0
	for _, run := range letterRun.FindAllString(text, -1) {
		if len(run) >= 3 && 4*countVowels(run) >= len(run) {
			inWords += len(run)
		}
	}
	return 5*inWords > 3*len(text)
}

func countVowels(text string) int {
	count := 0
	for _, r := range text {
		if strings.ContainsRune("aeiouAEIOU", r) {
			count++
		}
	}
	return count
}

// isOpaque reports whether text is long enough to be a credential, and mixes letters with digits.
func isOpaque(text string) bool {
	if len(text) < 8 || strings.Contains(text, " ") {
		return false
	}
	return hasDigit(text) && strings.ContainsFunc(text, unicode.IsLetter)
}

// isProse reports whether text is a word or a phrase, such as "Required" or "is too short".
func isProse(text string) bool {
	if strings.Contains(text, " ") {
		return true
	}
	afterInitial := text[min(1, len(text)):]
	return len(text) < minTokenLength && strings.TrimFunc(afterInitial, unicode.IsLower) == ""
}
