package request

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request/template"
	"stampede/internal/secret"
)

// Digest is a hash of the work that some requests ask for. It does not depend on their origin or their credentials.
type Digest struct {
	Weight int64 // the sum of the requests' weights
	Sum    []byte
	// Private says that Sum covers text that results do not show: a body, or the value of a header, a parameter or a check.
	Private bool
}

// Digests returns a digest for each of Names.
func (s *Set) Digests() []Digest {
	byName := func(r *compiled) int { return int(r.name) }
	return s.digestGroups(digestWriter{set: s}, len(s.Names), byName)
}

// Digest returns one digest of all the requests, in order.
func (s *Set) Digest() Digest { return s.digestAll(digestWriter{set: s}) }

// SameButForPaths reports whether two sets differ in nothing but their paths,
// as they do when one service is mounted at two places.
func (s *Set) SameButForPaths(other *Set) bool {
	return len(s.Names) == len(other.Names) && bytes.Equal(s.sumWithoutPaths(), other.sumWithoutPaths())
}

func (s *Set) sumWithoutPaths() []byte {
	return s.digestAll(digestWriter{set: s, omitPaths: true}).Sum
}

func (s *Set) digestAll(w digestWriter) Digest {
	oneGroup := func(*compiled) int { return 0 }
	return s.digestGroups(w, 1, oneGroup)[0]
}

// digestGroups returns a digest for each group of requests. groupOf returns an index below groups.
func (s *Set) digestGroups(w digestWriter, groups int, groupOf func(*compiled) int) []Digest {
	sizes := make([]int, groups)
	for i := range s.requests {
		sizes[groupOf(&s.requests[i])]++
	}
	hashes := make([]hash.Hash, groups)
	for i := range hashes {
		hashes[i] = sha256.New()
	}
	digests := make([]Digest, groups)
	for i := range s.requests {
		r := &s.requests[i]
		group := groupOf(r)
		w.describe(r.asWritten())
		if sizes[group] > 1 { // a request that is alone in its group asks for the same work whatever its weight
			w.add("weight", strconv.Itoa(r.weight()))
		}
		hashes[group].Write(w.text)
		digests[group].Weight += int64(r.weight())
		digests[group].Private = digests[group].Private || w.private
	}
	for i := range digests {
		digests[i].Sum = hashes[i].Sum(nil)
	}
	return digests
}

// digestWriter writes the text that is hashed for one request. Saved fingerprints depend on
// that text, so any change to it makes every saved baseline look like a different workload.
type digestWriter struct {
	set       *Set
	omitPaths bool

	text    []byte
	private bool // the text holds something that results do not show

	// Many requests may share one large body, which is hashed only once.
	lastWithBody *compiled
	bodySum      [sha256.Size]byte
}

// add puts each part after its length, so that no two lists of parts give the same text.
func (w *digestWriter) add(parts ...string) {
	for _, part := range parts {
		w.text = binary.AppendUvarint(w.text, uint64(len(part)))
		w.text = append(w.text, part...)
	}
}

func (w *digestWriter) addPrivate(parts ...string) {
	w.add(parts...)
	w.private = true
}

func (w *digestWriter) describe(r *compiled) {
	w.text = w.text[:0]
	w.private = false
	w.add("request", r.Method)
	w.describeTarget(r)
	w.describeHeader(r)
	for _, c := range r.Checks {
		w.add("check", c.String())
		if value := w.set.checkValue(&c); value != "" {
			w.addPrivate(value)
		}
	}
	if r.Body != "" {
		w.describeBody(r)
	}
}

func (w *digestWriter) describeBody(r *compiled) {
	last := w.lastWithBody
	if last == nil || last.Body != r.Body || last.Literal != r.Literal {
		w.lastWithBody = r
		w.bodySum = sha256.Sum256([]byte(withoutCredentials(w.filled(r.Body, r.Literal))))
	}
	w.addPrivate("body", string(w.bodySum[:]))
}

func (w *digestWriter) describeTarget(r *compiled) {
	path, query := r.canonicalPathAndQuery()
	if !w.omitPaths {
		w.describePath(path, r.Literal)
	}
	for item := range strings.SplitSeq(query, "&") {
		if item == "" {
			continue
		}
		if decoded, err := url.QueryUnescape(item); err == nil {
			item = decoded
		}
		name, value := QueryItem(w.filled(item, r.Literal))
		if !isCredential(name, value) {
			w.addPrivate("query", name, withoutCredentials(value))
		}
	}
}

// describePath counts a path as private if results show it differently: with a variable's name, or with a part masked.
func (w *digestWriter) describePath(written string, literal bool) {
	path := w.filled(written, literal)
	w.private = path != written
	path = secret.ReplaceInPath(path, func(value string, certain bool) string {
		w.private = true
		return maskIfCertain(value, certain)
	})
	w.add("path", strings.TrimPrefix(path, "/"))
}

func (w *digestWriter) describeHeader(r *compiled) {
	fields := slices.Clone(r.Header)
	if _, given := r.header("Content-Type"); !given && r.Body != "" {
		fields = append(fields, Field{Name: "Content-Type", Value: GuessType(r.Body)})
	}
	for i := range fields {
		fields[i].Name = strings.ToLower(fields[i].Name)
	}
	slices.SortStableFunc(fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	for _, field := range fields {
		value := w.filled(field.Value, field.Literal)
		switch {
		case field.Is("Host") || isCredential(field.Name, value):
		case field.Is(message.IdempotencyKey): // its value says which call this is, not what it asks for
			w.add("header", field.Name)
		default:
			w.addPrivate("header", field.Name, withoutCredentials(value), strconv.FormatBool(field.Omit))
		}
	}
}

func isCredential(name, value string) bool {
	return value == secret.Masked || secret.IsCredential(name, value)
}

// withoutCredentials masks only what is certainly a credential, so that a wrong guess cannot make two workloads look the same.
func withoutCredentials(text string) string { return secret.Replace(text, maskIfCertain) }

func maskIfCertain(value string, certain bool) string {
	if certain {
		return secret.Masked
	}
	return value
}

// filled returns text with its variables filled in, and those that hold credentials masked.
func (w *digestWriter) filled(text string, literal bool) string {
	if literal {
		return text
	}
	return template.ReplaceEnv(template.Canonical(text), func(name string) string {
		if value := w.set.Variables[name]; !secret.IsCredential(name, value) {
			return value
		}
		return secret.Masked
	})
}

// DataDigest returns a hash of the rows of data, without the columns that hold credentials.
func (s *Set) DataDigest() []byte {
	var columns []int
	for i, name := range s.Columns {
		if !secret.IsCredential(name, s.Rows[0][i]) {
			columns = append(columns, i)
		}
	}
	sum := sha256.New()
	var w digestWriter
	for _, row := range s.Rows {
		w.text = w.text[:0]
		w.add("row")
		for _, i := range columns {
			w.add(row[i])
		}
		sum.Write(w.text)
	}
	return sum.Sum(nil)
}
