package targets

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"stampede/internal/human"
	"stampede/internal/request"
)

var harStart = regexp.MustCompile(`^\{\s*"log"\s*:`)

func isHAR(text string) bool {
	text = strings.TrimSpace(text)
	return harStart.MatchString(text) || strings.HasPrefix(text, "{") && gjson.Get(text, "log.entries").IsArray()
}

// parseHAR reads a browser's or a proxy's recording (HAR 1.2), and keeps one host's requests.
func (p *parser) parseHAR(text string, replay Replay) error {
	if err := p.checkJSON(text); err != nil {
		return err
	}
	var left omissions
	entries := readEntries(gjson.Get(text, "log.entries"), &left)
	hosts, err := chooseHosts(entries, text, replay)
	if err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	p.Requests = make([]request.Request, 0, len(entries))
	var elsewhere, unconditional int
	for _, entry := range entries {
		if !hosts[entry.host] {
			elsewhere++
			continue
		}
		r, why := p.recordedRequest(entry)
		if why == kept && !replay.Deletes && isDelete(&r) {
			why = deletion
		}
		if why != kept {
			left.add(why, entry.number)
			continue
		}
		if !replay.Conditionals && dropValidators(&r) {
			unconditional++
		}
		r.File = fmt.Sprintf("%s: entry %d", p.path, entry.number)
		r.Confined = !replay.Credentials
		p.Requests = append(p.Requests, r)
	}
	if elsewhere > 0 {
		p.Notes = append(p.Notes, "kept the recording's requests to "+human.List(hosts.sorted())+
			", and left out "+human.Count(elsewhere)+" to other hosts; --har-host changes that")
	}
	if unconditional > 0 {
		p.Notes = append(p.Notes, "left If-None-Match and the other headers of the browser's cache out of "+
			human.Plural(unconditional, "request")+", to get whole responses; --har-keep conditionals sends them")
	}
	notes, cautions := left.summary()
	p.Notes, p.Cautions = append(p.Notes, notes...), cautions
	if reasons := slices.Concat(p.Cautions, p.Notes); len(p.Requests) == 0 && len(reasons) > 0 {
		return fmt.Errorf("%s has nothing to replay: %s", p.path, strings.Join(reasons, "; "))
	}
	return nil
}

// checkJSON comes first, since gjson reads what it can of a broken file and says nothing.
func (p *parser) checkJSON(text string) error {
	data := []byte(text)
	if json.Valid(data) {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(any))); ok {
		text = text[:syntax.Offset]
	}
	return p.errorAt(1+strings.Count(text, "\n"), errors.New("this is not a whole, valid HAR file; export it again"))
}

// validators are the headers by which a cache asks whether its copy is still good (RFC 9110, 13.1).
var validators = []string{"If-None-Match", "If-Modified-Since", "If-Range", "If-Match", "If-Unmodified-Since"}

// dropValidators reports whether a read had any. On a write they are the application's own, and stay.
func dropValidators(r *request.Request) bool {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return false
	}
	before := len(r.Header)
	r.Header = slices.DeleteFunc(r.Header, func(f request.Field) bool { return slices.ContainsFunc(validators, f.Is) })
	return len(r.Header) < before
}

// deleteField is how a form of any encoding, which can only POST, asks Rails, Laravel or Express for a DELETE.
var deleteField = regexp.MustCompile(`(?i)(^|[?&"])_method[\s"=:]{1,8}delete\b`)

func isDelete(r *request.Request) bool {
	overrides := func(f request.Field) bool {
		return strings.EqualFold(f.Value, http.MethodDelete) &&
			strings.Contains(strings.ToLower(f.Name), "-method") && !f.Is("Access-Control-Request-Method")
	}
	inForm := func(text string) bool { return strings.Contains(text, "_method") && deleteField.MatchString(text) }
	return r.Method == http.MethodDelete || slices.ContainsFunc(r.Header, overrides) || inForm(r.URL) || inForm(r.Body)
}
