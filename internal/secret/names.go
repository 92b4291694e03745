// Package secret tells credentials from other text, so that they can be masked,
// withheld or left out of a fingerprint. It goes by a value's name and its shape. It is pure.
package secret

import (
	"slices"
	"strings"
	"unicode"
)

// Masked stands in for a secret in everything that stampede shows or saves.
const Masked = "***"

// Names are compared in lower case and without separators, so api_key, apiKey and X-Api-Key all end in apikey.
var (
	// Whatever has a name with one of these endings is a credential.
	credentialEndings = strings.Fields(`password passwd passphrase passwordconfirmation passwordhash secret token authorization
		cookie credential credentials signature sessionid sessid assertion samlresponse jwt csrf xsrf codeverifier authcode accesscode
		apikey accesskey accesskeyid secretkey privatekey authkey subscriptionkey appkey clientkey licensekey sessionkey masterkey signingkey`)
	// These are too short to be endings, as in compass, so they must be the name's last word.
	credentialWords = strings.Fields("auth authentication pass pwd pw sig otp totp pin cvv cvc hmac bearer")
	// These may also name a talk or a story, so the value must be more than a word or a number.
	sessionNames = strings.Fields("sid session xsession")
	// A name that merely holds one of these is a credential only if its value looks random.
	hints = strings.Fields("auth token secret session passw credential key code ticket")
	// These only look like credentials: they say which data is wanted.
	dataEndings = strings.Fields(`pagetoken nexttoken paginationtoken continuationtoken synctoken resumetoken cursortoken
		maxtoken sortkey shardkey partitionkey primarykey cachekey objectkey routingkey publickey idempotencykey author authorid`)
)

// longestName keeps text that is plainly no name from being taken apart.
const longestName = 80

// IsCredential reports whether the value of a header, a parameter, a field, a column or a variable is a credential.
func IsCredential(name, value string) bool {
	if value == "" || value == "true" || value == "false" || value == "null" || len(name) > longestName {
		return false
	}
	if isToken(value) {
		return true
	}
	name = strings.TrimRight(name, "0123456789_-") // as in password2
	folded := fold(name)
	switch {
	case endsInAny(folded, dataEndings):
		return false
	case endsInAny(folded, credentialEndings) || slices.Contains(credentialWords, lastWord(name)):
		return true
	case slices.Contains(sessionNames, folded) || isKeyHeader(name):
		return len(value) >= 20 || isOpaque(value)
	}
	return holdsAny(folded, hints) && (LooksRandom(value) || uuid.MatchString(value) && !strings.HasSuffix(folded, "id"))
}

// isDoubtful reports whether a value is as likely to name some data as to be a credential, as in key=report2024.
func isDoubtful(name, value string) bool {
	return strings.EqualFold(name, "key") && (isOpaque(value) || len(value) >= 20) || value != "" && isKeyHeader(name) && !endsInAny(fold(name), dataEndings)
}

func isKeyHeader(name string) bool {
	return len(name) > 2 && strings.EqualFold(name[:2], "x-") && lastWord(name) == "key"
}

// mayNameCredential reports whether any value could be a credential by that name.
func mayNameCredential(name string) bool { return IsCredential(name, "4Qx7Tz9Kd8Vb6Wm2Ln") }

// MayBeCredential is IsCredential, but also takes in doubtful values and those
// that look random. It is for what is shown, where hiding an id costs less than showing a key.
func MayBeCredential(name, value string) bool {
	return IsCredential(name, value) || isDoubtful(name, value) || LooksRandom(value) && !endsInAny(fold(name), dataEndings)
}

// holdsCredentials reports whether a name is that of an object or a list of them, as in "tokens": [...].
func holdsCredentials(name string) bool {
	return len(name) <= longestName && (IsCredential(strings.TrimSuffix(name, "s"), "any") || endsInAny(fold(name), []string{"recoverycodes", "backupcodes"}))
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// lastWord is the end of a name in lower case: the pass of db_pass, DB-PASS and dbPass.
func lastWord(name string) string {
	start := len(name)
	for start > 0 && isLetter(name[start-1]) {
		if start--; start > 0 && isUpper(name[start]) && isLower(name[start-1]) {
			break
		}
	}
	return strings.ToLower(name[start:])
}

func endsInAny(text string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
}

func holdsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
