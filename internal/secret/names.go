package secret

import (
	"slices"
	"strings"
	"unicode"
)

// Names are compared in lower case and without separators, so api_key, apiKey and X-Api-Key all end in apikey.
var (
	// A value whose name has one of these endings is a credential.
	credentialEndings = strings.Fields(`password passwd passphrase passwordconfirmation passwordhash secret token authorization
		cookie credential credentials signature sessionid sessid assertion samlresponse jwt csrf xsrf codeverifier authcode
		accesscode apikey accesskey accesskeyid secretkey privatekey authkey subscriptionkey appkey clientkey licensekey
		sessionkey masterkey signingkey`)
	// These also end other words, as pass does compass, so they count only as a name's whole last word.
	credentialWords = strings.Fields("auth authentication pass pwd pw sig otp totp pin cvv cvc hmac bearer")
	// These may also name data, such as a session of a conference, so the value must be more than a word or a number.
	sessionNames = strings.Fields("sid session xsession")
	// A name that only contains one of these makes a credential only of a value that looks random.
	nameHints = strings.Fields("auth token secret session passw credential key code ticket")
	// These look like the names of credentials, but their values say which data is wanted.
	dataEndings = strings.Fields(`pagetoken nexttoken paginationtoken continuationtoken synctoken resumetoken cursortoken
		maxtoken sortkey shardkey partitionkey primarykey cachekey objectkey routingkey publickey idempotencykey
		author authorid`)
	// These name a list of credentials, though their singular would not name one.
	groupEndings = strings.Fields("recoverycodes backupcodes")
)

const (
	// maxNameLength saves the work of examining text that is too long to be a name.
	maxNameLength = 80
	// minKeyLength is the length from which any value with a name such as "key" or "session" may be a credential.
	minKeyLength = 20
)

// IsCredential reports whether the value of a header, a parameter, a field, a column or a variable is a credential.
func IsCredential(name, value string) bool {
	switch value {
	case "", "true", "false", "null":
		return false
	}
	if len(name) > maxNameLength {
		return false
	}
	if isToken(value) {
		return true
	}
	name = strings.TrimRight(name, "0123456789_-") // as in password2
	folded := fold(name)
	switch {
	case hasAnySuffix(folded, dataEndings):
		return false
	case hasAnySuffix(folded, credentialEndings) || slices.Contains(credentialWords, lastWord(name)):
		return true
	case slices.Contains(sessionNames, folded) || isKeyHeader(name):
		return couldBeKey(value)
	case containsAny(folded, nameHints):
		return LooksRandom(value) || uuid.MatchString(value) && !strings.HasSuffix(folded, "id")
	}
	return false
}

// MayBeCredential is like IsCredential, but also accepts doubtful values and those that look random.
// It is for text that is shown, where hiding an id does less harm than showing a key.
func MayBeCredential(name, value string) bool {
	if IsCredential(name, value) || isDoubtful(name, value) {
		return true
	}
	return LooksRandom(value) && !namesData(name)
}

// MayBeCredentialHeader is MayBeCredential for a request's header. Only an X- header is judged by how its value looks,
// because a standard header, such as If-Match, may look random without being a credential.
func MayBeCredentialHeader(name, value string) bool {
	if strings.HasPrefix(strings.ToLower(name), "x-") {
		return MayBeCredential(name, value)
	}
	return IsCredential(name, value)
}

// isDoubtful reports whether a value is as likely to name some data as to be a credential, as in key=report2024.
func isDoubtful(name, value string) bool {
	if strings.EqualFold(name, "key") {
		return couldBeKey(value)
	}
	return value != "" && isKeyHeader(name) && !namesData(name)
}

func couldBeKey(value string) bool { return len(value) >= minKeyLength || isOpaque(value) }

func namesData(name string) bool { return hasAnySuffix(fold(name), dataEndings) }

// isKeyHeader reports whether a name is like X-Something-Key.
func isKeyHeader(name string) bool {
	return len(name) > 2 && strings.EqualFold(name[:2], "x-") && lastWord(name) == "key"
}

// mayNameCredential reports whether a name could make some value a credential.
func mayNameCredential(name string) bool {
	const randomValue = "4Qx7Tz9Kd8Vb6Wm2Ln"
	return IsCredential(name, randomValue)
}

// namesCredentialGroup reports whether a name is that of an object or an array of credentials, as in "tokens": [...].
func namesCredentialGroup(name string) bool {
	if len(name) > maxNameLength {
		return false
	}
	singular := strings.TrimSuffix(name, "s")
	return IsCredential(singular, "any") || hasAnySuffix(fold(name), groupEndings)
}

// fold returns the letters and digits of a name, in lower case.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// lastWord returns the last word of a name in lower case: "pass" for db_pass, DB-PASS and dbPass.
func lastWord(name string) string {
	start := len(name)
	for start > 0 && isLetter(name[start-1]) {
		start--
		if start > 0 && isUpper(name[start]) && isLower(name[start-1]) {
			break
		}
	}
	return strings.ToLower(name[start:])
}
