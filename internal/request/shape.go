package request

import (
	"crypto/sha256"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"
)

var credentialName = regexp.MustCompile(`(?i)(^|[^a-z])(auth(orization|entication)?|sig(nature)?|session(id)?)($|[^a-z])|(key|token)$|token[^s]|secret|passw|cookie|credential|jwt|[cx]srf|^host$`)

// Shape sums up the work that the requests ask for, whatever their origins and
// credentials. outline covers what results show anyway: methods, paths and
// names. values covers queries, headers and bodies, which may be secret.
func (s *Set) Shape() (outline, values []byte) {
	outlines, contents := sha256.New(), sha256.New()
	credential := map[string]bool{}
	var line, content []byte
	add := func(name, value string) {
		is, known := credential[name]
		if !known {
			is = credentialName.MatchString(name)
			credential[name] = is
		}
		if !is {
			line, content = append(append(line, name...), 0), append(append(content, value...), 0)
		}
	}
	var body string
	var bodySum uint32
	for i := range s.requests {
		r := &s.requests[i]
		path, query, _ := strings.Cut(r.location.target, "?")
		line, content = append(append(append(line[:0], r.Method...), 0), strings.TrimPrefix(path, "/")...), content[:0]
		line = strconv.AppendInt(append(line, 0), int64(max(1, r.Weight)), 10)
		for item := range strings.SplitSeq(query, "&") {
			if name, value, named := strings.Cut(item, "="); named {
				add(name, value)
			}
		}
		for _, field := range r.Header {
			add(strings.ToLower(field.Name), field.Value)
		}
		for _, check := range r.Checks {
			add(check.String(), "")
		}
		if r.Body != body { // many requests share one
			body, bodySum = r.Body, crc32.ChecksumIEEE([]byte(r.Body))
		}
		outlines.Write(line)
		contents.Write(strconv.AppendUint(content, uint64(bodySum), 10))
	}
	return outlines.Sum(nil), contents.Sum(nil)
}

// DataSum sums up the rows of data.
func (s *Set) DataSum() (sum uint32) {
	var line []byte
	for _, row := range s.Rows {
		line = line[:0]
		for _, cell := range row {
			line = append(append(line, cell...), 0)
		}
		sum = crc32.Update(sum, crc32.IEEETable, line)
	}
	return sum
}
