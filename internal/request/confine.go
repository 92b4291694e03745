package request

import "stampede/internal/secret"

// dropCredentials takes the recorded credentials out of a request, and reports
// whether it had any. Headers that the user gave are not Literal, and stay.
func (c *compiled) dropCredentials() (had bool) {
	without := func(text, rest string) string {
		had = had || rest != text
		return rest
	}
	var kept []Field
	for _, field := range c.Header {
		switch {
		case !field.Literal:
		case secret.MayBeCredentialHeader(field.Name, field.Value):
			had = true
			continue
		default: // a Referer may hold one
			field.Value = without(field.Value, secret.Remove(field.Value))
		}
		kept = append(kept, field)
	}
	c.Header = kept
	c.Body = without(c.Body, secret.Remove(c.Body))
	c.location.target = without(c.location.target, secret.Remove(c.location.target))
	if c.url.User != nil {
		had, c.site = true, nil // all that a moved request takes from its old site is the password
	}
	return had
}
