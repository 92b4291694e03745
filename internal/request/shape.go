package request

import (
	"crypto/sha256"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/secret"
)

// Shape returns two rough hashes of the requests, by which any result of format 1 can be compared.
//
// outline covers methods, paths, weights, and the names of parameters, headers and checks. It is saved in results.
// values covers the values of parameters and headers, and the bodies. It is not saved, because it is a fast
// hash, from which a private value could be guessed.
//
// Saved results depend on the text that is hashed, so it must not change.
func (s *Set) Shape() (outline, values []byte) {
	outlineHash := sha256.New()
	valuesHash := sha256.New()
	w := shapeWriter{isCredential: map[string]bool{}}
	for i := range s.requests {
		w.describe(s.requests[i].asWritten())
		outlineHash.Write(w.outline)
		valuesHash.Write(w.values)
	}
	return outlineHash.Sum(nil), valuesHash.Sum(nil)
}

// shapeCredential matches the names that Shape leaves out. It cannot follow package secret, since Shape must not change.
var shapeCredential = regexp.MustCompile(`(?i)(^|[^a-z])(auth(orization|entication)?|sig(nature)?|session(id)?)($|[^a-z])|` +
	`(key|token)$|token[^s]|secret|passw|cookie|credential|jwt|[cx]srf|^host$`)

// shapeWriter writes the two texts that Shape hashes for one request.
type shapeWriter struct {
	outline, values []byte

	// These save work in a long list, whose requests share names and often a body.
	isCredential map[string]bool
	lastBody     string
	lastBodySum  uint32
}

func (w *shapeWriter) describe(r *compiled) {
	path, query := r.canonicalPathAndQuery()
	w.outline = appendTerminated(w.outline[:0], r.Method)
	w.outline = appendTerminated(w.outline, strings.TrimPrefix(secret.MaskPath(path), "/"))
	w.outline = strconv.AppendInt(w.outline, int64(r.weight()), 10)
	w.values = w.values[:0]
	for item := range strings.SplitSeq(query, "&") {
		if name, value, named := strings.Cut(item, "="); named {
			w.add(name, value)
		}
	}
	for _, field := range r.Header {
		w.add(strings.ToLower(field.Name), field.Value)
	}
	for _, check := range r.Checks {
		w.add(check.String(), "")
	}
	if r.Body != w.lastBody {
		w.lastBody = r.Body
		w.lastBodySum = crc32.ChecksumIEEE([]byte(r.Body))
	}
	w.values = strconv.AppendUint(w.values, uint64(w.lastBodySum), 10)
}

// add writes a name and its value, unless the name is that of a credential.
func (w *shapeWriter) add(name, value string) {
	isCredential, known := w.isCredential[name]
	if !known {
		isCredential = shapeCredential.MatchString(name)
		w.isCredential[name] = isCredential
	}
	if !isCredential {
		w.outline = appendTerminated(w.outline, name)
		w.values = appendTerminated(w.values, value)
	}
}

// appendTerminated appends text and a zero byte.
func appendTerminated(out []byte, text string) []byte { return append(append(out, text...), 0) }

// HasPathTokens reports whether any path holds a token. The earliest results of format 1 hashed
// paths without masking them, so their outline of such a set differs from the one that Shape returns.
func (s *Set) HasPathTokens() bool {
	return slices.ContainsFunc(s.requests, func(r compiled) bool {
		path, _, _ := strings.Cut(r.asWritten().pathAndQuery, "?")
		return secret.MaskPath(path) != path
	})
}
