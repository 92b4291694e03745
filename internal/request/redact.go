package request

import (
	"bytes"
	"encoding/base64"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	word = regexp.MustCompile(`[\pL\pN]+`)
	// key finds the names in a JSON body, a form or a query, which are not secret.
	key = regexp.MustCompile(`"[\w-]+"\s*:|(?:^|&)[\w.-]+=([^=&])`)
)

// Redactor returns a function that masks, in a server's text, whatever d's
// message could have told the server. It masks word by word, because an echo
// may have escaped the characters between words in any number of ways.
func (s *Set) Redactor(d *Draft) func(string) string {
	_, query, _ := bytes.Cut(d.Target, []byte("?"))
	secrets := append([]string{key.ReplaceAllString(string(query), " $1"), key.ReplaceAllString(string(d.Body), " $1")}, s.Secrets...)
	if len(s.Rows) > 0 {
		secrets = append(secrets, d.call.Row()...)
	}
	for line := range bytes.Lines(d.Header) {
		name, value, _ := strings.Cut(strings.TrimSpace(string(line)), ": ")
		if _, given := d.request.header(name); (given || name == "Authorization") && !mediaType.MatchString(value) {
			plain, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(value, "Basic "))
			secrets = append(secrets, value, string(plain))
		}
	}
	words := map[string]bool{}
	for _, secret := range secrets {
		decoded, _ := url.QueryUnescape(secret)
		for _, w := range word.FindAllString(secret+" "+decoded, -1) {
			words[strings.ToLower(w)] = true
		}
	}
	// A short word is masked only where it stands alone, or little would be left to read.
	long := slices.DeleteFunc(slices.Collect(maps.Keys(words)), func(w string) bool { return len(w) < 4 })
	return func(text string) string {
		return word.ReplaceAllStringFunc(text, func(found string) string {
			lower := strings.ToLower(found)
			if words[lower] || slices.ContainsFunc(long, func(w string) bool { return strings.Contains(lower, w) }) {
				return Masked
			}
			return found
		})
	}
}

var mediaType = regexp.MustCompile(`^(application/(json|xml|x-www-form-urlencoded)|text/(plain|html|event-stream))(; ?charset=(?i:utf-8))?$`)
