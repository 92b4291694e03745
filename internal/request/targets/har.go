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
	if harStart.MatchString(text) {
		return true
	}
	return strings.HasPrefix(text, "{") && gjson.Get(text, "log.entries").IsArray()
}

// harReader reads a browser's or a proxy's recording (HAR 1.2), and counts what it leaves out.
type harReader struct {
	*parser
	hosts          hostSet // those whose requests are kept
	omitted        omissions
	toOtherHosts   int // how many requests were left out for their host
	lostValidators int // how many requests were kept without their validators
}

func (p *parser) parseHAR(text string) error {
	if err := p.checkJSON(text); err != nil {
		return err
	}
	r := harReader{parser: p}
	entries := readEntries(gjson.Get(text, "log.entries"), &r.omitted)
	var err error
	r.hosts, err = chooseHosts(entries, text, p.replay)
	if err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	p.Requests = make([]request.Request, 0, len(entries))
	for _, entry := range entries {
		r.add(entry)
	}
	r.explainOmissions()
	if reasons := slices.Concat(p.Cautions, p.Notes); len(p.Requests) == 0 && len(reasons) > 0 {
		return fmt.Errorf("%s has nothing to replay: %s", p.path, strings.Join(reasons, "; "))
	}
	return nil
}

// add adds an entry's request, or counts it as left out.
func (r *harReader) add(entry *harEntry) {
	if !r.hosts[entry.host] {
		r.toOtherHosts++
		return
	}
	recorded, why := entry.toRequest(r.readFile)
	if why == kept && !r.replay.Deletes && isDelete(&recorded) {
		why = deletion
	}
	if why != kept {
		r.omitted.add(why, entry.number)
		return
	}
	if !r.replay.Conditionals && dropValidators(&recorded) {
		r.lostValidators++
	}
	recorded.File = fmt.Sprintf("%s: entry %d", r.path, entry.number)
	recorded.Confined = !r.replay.Credentials
	r.Requests = append(r.Requests, recorded)
}

func (r *harReader) explainOmissions() {
	if r.toOtherHosts > 0 {
		r.note(fmt.Sprintf("kept the recording's requests to %s, and left out %s to other hosts; "+
			"choose the hosts with --har-host", human.List(r.hosts.sorted()), human.Count(r.toOtherHosts)))
	}
	if r.lostValidators > 0 {
		r.note(fmt.Sprintf("removed the browser's cache headers, such as If-None-Match, from %s, so that the server "+
			"sends whole responses; add --har-keep conditionals to send them", human.Plural(r.lostValidators, "request")))
	}
	r.omitted.explain(&r.File)
}

// checkJSON is needed because gjson reads what it can of a broken file, and reports no error.
func (p *parser) checkJSON(text string) error {
	data := []byte(text)
	if json.Valid(data) {
		return nil
	}
	err := json.Unmarshal(data, new(any))
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		text = text[:syntaxErr.Offset]
	}
	line := 1 + strings.Count(text, "\n")
	return p.errorAt(line, errors.New("this HAR file is cut short or is not valid JSON; export it again"))
}

// validators are the headers with which a cache asks whether its copy is still good (RFC 9110, 13.1).
var validators = []string{"If-None-Match", "If-Modified-Since", "If-Range", "If-Match", "If-Unmodified-Since"}

// dropValidators removes the validators of a GET or a HEAD, and reports whether there were any.
// On other methods they come from the application and not from the cache, so they stay.
func dropValidators(r *request.Request) bool {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return false
	}
	before := len(r.Header)
	r.Header = slices.DeleteFunc(r.Header, func(f request.Field) bool { return slices.ContainsFunc(validators, f.Is) })
	return len(r.Header) < before
}

// isDelete reports whether a request is a DELETE, or asks the server to treat it as one.
func isDelete(r *request.Request) bool {
	if r.Method == http.MethodDelete || slices.ContainsFunc(r.Header, overridesToDelete) {
		return true
	}
	return hasDeleteField(r.URL) || hasDeleteField(r.Body)
}

// overridesToDelete reports whether a header is like X-HTTP-Method-Override: DELETE.
func overridesToDelete(f request.Field) bool {
	if !strings.EqualFold(f.Value, http.MethodDelete) || f.Is("Access-Control-Request-Method") {
		return false
	}
	return strings.Contains(strings.ToLower(f.Name), "-method")
}

// deleteField matches _method=delete in any encoding. It is how an HTML form asks Rails, Laravel or Express for a DELETE.
var deleteField = regexp.MustCompile(`(?i)(^|[?&"])_method[\s"=:]{1,8}delete\b`)

func hasDeleteField(text string) bool {
	return strings.Contains(text, "_method") && deleteField.MatchString(text)
}
