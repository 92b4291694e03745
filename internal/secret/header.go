package secret

import "strings"

// MaskHeader returns the value of a request's header with its credentials masked.
func MaskHeader(name, value string) string {
	scheme, token, hasScheme := strings.Cut(value, " ")
	switch {
	case !MayBeCredentialHeader(name, value):
		return Mask(maskURLPaths(value))
	case hasScheme && isAuthScheme(scheme):
		return scheme + " " + maskValue(token)
	}
	return maskValue(value)
}

// maskSetCookie masks the value in a Set-Cookie header, and keeps the cookie's name and attributes.
func maskSetCookie(header string) string {
	cookie := prefixBefore(header, ";")
	attributes := header[len(cookie):]
	name, _, hasName := strings.Cut(strings.TrimRight(cookie, "="), "=") // a trailing = may be base64 padding
	if !hasName {
		return Masked + attributes
	}
	return name + "=" + Masked + attributes
}
