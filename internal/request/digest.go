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

	"stampede/internal/request/template"
	"stampede/internal/secret"
)

// Digest sums up the work that some requests ask for, whatever their origin and credentials.
type Digest struct {
	Weight int64 // of them all
	Sum    []byte
	// Private says that Sum covers more than results show: a body, or the value of a header, a parameter or a check.
	Private bool
}

// Digests returns one for each of Names.
func (s *Set) Digests() []Digest {
	return s.digest(len(s.Names), func(r *compiled) int { return int(r.name) }, true)
}

// Digest covers all the requests, in order.
func (s *Set) Digest() Digest { return s.digest(1, func(*compiled) int { return 0 }, true)[0] }

// SameButForPaths reports whether two sets ask for the same work of a service, wherever it is mounted.
func (s *Set) SameButForPaths(other *Set) bool {
	sum := func(s *Set) []byte { return s.digest(1, func(*compiled) int { return 0 }, false)[0].Sum }
	return len(s.Names) == len(other.Names) && bytes.Equal(sum(s), sum(other))
}

func (s *Set) digest(groups int, groupOf func(*compiled) int, withPaths bool) []Digest {
	digests, hashes, sizes := make([]Digest, groups), make([]hash.Hash, groups), make([]int, groups)
	for i := range s.requests {
		sizes[groupOf(&s.requests[i])]++
	}
	for i := range hashes {
		hashes[i] = sha256.New()
	}
	w := workWriter{set: s, withPaths: withPaths}
	for i := range s.requests {
		r := &s.requests[i]
		group, weight := groupOf(r), max(1, r.Weight)
		w.describe(r.asWritten())
		if sizes[group] > 1 { // a lone request asks for the same work, whatever its share
			w.add("weight", strconv.Itoa(weight))
		}
		hashes[group].Write(w.text)
		digests[group].Weight += int64(weight)
		digests[group].Private = digests[group].Private || w.private
	}
	for i := range digests {
		digests[i].Sum = hashes[i].Sum(nil)
	}
	return digests
}

// workWriter writes out what one request asks for. Saved fingerprints rest on
// its text, so a change to that makes every saved baseline look different.
type workWriter struct {
	set       *Set
	withPaths bool
	text      []byte
	private   bool
	// Many requests share one body.
	last    *compiled
	bodySum [sha256.Size]byte
}

// add puts each part after its length, so that no two lists of parts give the same text.
func (w *workWriter) add(parts ...string) {
	for _, part := range parts {
		w.text = append(binary.AppendUvarint(w.text, uint64(len(part))), part...)
	}
}

func (w *workWriter) addPrivate(parts ...string) {
	w.add(parts...)
	w.private = true
}

func (w *workWriter) describe(r *compiled) {
	w.text, w.private = w.text[:0], false
	w.add("request", r.Method)
	w.describeTarget(r)
	w.describeHeader(r)
	for _, c := range r.Checks {
		w.add("check", c.String())
		if value := w.set.checkValue(&c); value != "" {
			w.addPrivate(value)
		}
	}
	if r.Body == "" {
		return
	}
	if w.last == nil || w.last.Body != r.Body || w.last.Literal != r.Literal {
		w.last, w.bodySum = r, sha256.Sum256([]byte(withoutCredentials(w.filled(r.Body, r.Literal))))
	}
	w.addPrivate("body", string(w.bodySum[:]))
}

func (w *workWriter) describeTarget(r *compiled) {
	written, query, _ := strings.Cut(r.canonical(r.location.target), "?")
	if w.withPaths {
		path := w.filled(written, r.Literal)
		w.private = path != written
		w.add("path", strings.TrimPrefix(secret.ReplaceInPath(path, func(value string, certain bool) string {
			w.private = true
			return maskIfCertain(value, certain)
		}), "/"))
	}
	for item := range strings.SplitSeq(query, "&") {
		if decoded, err := url.QueryUnescape(item); err == nil {
			item = decoded
		}
		if name, value := QueryItem(w.filled(item, r.Literal)); item != "" && !isCredential(name, value) {
			w.addPrivate("query", name, withoutCredentials(value))
		}
	}
}

func (w *workWriter) describeHeader(r *compiled) {
	fields := slices.Clone(r.Header)
	if _, given := r.header("Content-Type"); !given && r.Body != "" {
		fields = append(fields, Field{Name: "Content-Type", Value: GuessType(r.Body)})
	}
	for i := range fields {
		fields[i].Name = strings.ToLower(fields[i].Name)
	}
	slices.SortStableFunc(fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	for _, field := range fields {
		switch value := w.filled(field.Value, field.Literal); {
		case field.Is("Host") || isCredential(field.Name, value):
		case field.Is(IdempotencyKey): // its value says which call this is, not what it asks for
			w.add("header", field.Name)
		default:
			w.addPrivate("header", field.Name, withoutCredentials(value), strconv.FormatBool(field.Omit))
		}
	}
}

func isCredential(name, value string) bool {
	return value == secret.Masked || secret.IsCredential(name, value)
}

// withoutCredentials keeps what only may be one: two workloads must not be taken for the same over a guess.
func withoutCredentials(text string) string { return secret.Replace(text, maskIfCertain) }

func maskIfCertain(value string, certain bool) string {
	if certain {
		return secret.Masked
	}
	return value
}

// filled returns text with its variables filled in, and those that hold credentials masked.
func (w *workWriter) filled(text string, literal bool) string {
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

// DataDigest covers the rows of data, less the columns that hold credentials.
func (s *Set) DataDigest() []byte {
	var columns []int
	for i, name := range s.Columns {
		if !secret.IsCredential(name, s.Rows[0][i]) {
			columns = append(columns, i)
		}
	}
	sum := sha256.New()
	var w workWriter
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
