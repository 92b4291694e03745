package targets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/request"
	"stampede/internal/spec"
)

type harPair struct{ Name, Value, FileName string }

type harEntry struct {
	Type    string `json:"_resourceType"`
	Request struct {
		Method, URL string
		Headers     []harPair
		PostData    struct {
			MimeType, Text string
			Params         []harPair
		}
	}
	Response struct{ Content struct{ MimeType string } }

	number int
	host   string
}

// parseHAR reads a browser's recording (HAR 1.2), and keeps one host's requests.
func (p *parser) parseHAR(text string, replay Replay) error {
	var har struct{ Log struct{ Entries []harEntry } }
	if err := json.Unmarshal([]byte(text), &har); err != nil {
		offset := len(text)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = int(syntax.Offset)
		} else if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			offset = int(kind.Offset)
		}
		return p.errorAt(1+strings.Count(text[:offset], "\n"), errors.New("this is not a whole, valid HAR file; export it again"))
	}
	var entries []harEntry
	counts := map[string]int{}
	for i, entry := range har.Log.Entries {
		if entry.number, entry.host = i+1, hostOf(entry.Request.URL); entry.host != "" && entry.Type != "websocket" {
			entries = append(entries, entry)
			counts[entry.host]++
		}
	}
	if len(entries) == 0 {
		return nil
	}
	keep, err := chooseHosts(entries, counts, replay)
	if err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	var elsewhere, deletes int
	for _, entry := range entries {
		if !slices.Contains(keep, entry.host) {
			elsewhere++
			continue
		}
		r, err := entry.request()
		if r.File = fmt.Sprintf("%s: entry %d", p.path, entry.number); err != nil {
			return fmt.Errorf("%s: %w", r.File, err)
		}
		if r.Confined = !replay.Credentials; isDelete(&r) && !replay.Deletes {
			deletes++
			continue
		}
		p.Requests = append(p.Requests, r)
	}
	if elsewhere > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("kept the recording's requests to %s, and left out %s to other hosts; --har-host changes that", human.List(keep), human.Count(elsewhere)))
	}
	if deletes > 0 && len(p.Requests) == 0 {
		return fmt.Errorf("%s holds only DELETE requests, which are left out unless you add --har-keep deletes", p.path)
	} else if deletes > 0 {
		p.Cautions = append(p.Cautions, "left out the recording's "+human.Plural(deletes, "DELETE request")+"; add --har-keep deletes to replay those too")
	}
	return nil
}

// deleteField is how a form of any encoding, which can only POST, asks Rails, Laravel or Express for a DELETE.
var deleteField = regexp.MustCompile(`(?i)(^|[?&"])_method[\s"=:]{1,8}delete\b`)

func isDelete(r *request.Request) bool {
	overrides := func(f request.Field) bool {
		return strings.EqualFold(f.Value, http.MethodDelete) && strings.Contains(strings.ToLower(f.Name), "-method") && !f.Is("Access-Control-Request-Method")
	}
	inForm := func(text string) bool { return strings.Contains(text, "_method") && deleteField.MatchString(text) }
	return r.Method == http.MethodDelete || slices.ContainsFunc(r.Header, overrides) || inForm(r.URL) || inForm(r.Body)
}

// hostOf is empty for what is not HTTP, such as data: and extensions' URLs.
func hostOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return strings.ToLower(u.Host)
}

// chooseHosts never guesses: a wrong guess would send load to a third party.
func chooseHosts(entries []harEntry, counts map[string]int, replay Replay) ([]string, error) {
	all := slices.Sorted(maps.Keys(counts))
	if slices.Contains(replay.Hosts, "all") {
		return all, nil
	}
	for _, host := range replay.Hosts {
		if counts[host] == 0 {
			return nil, spec.Unknown("host", host, all)
		}
	}
	first := entries[0]
	switch page := cmp.Or(pageHost(entries), replay.titled); {
	case len(replay.Hosts) > 0:
		return replay.Hosts, nil
	case counts[hostOf(replay.Target)] > 0:
		return []string{hostOf(replay.Target)}, nil
	case len(all) == 1:
		return all, nil
	case counts[page] > 0:
		return []string{page}, nil
	case page == "" && counts[first.host] == slices.Max(slices.Collect(maps.Values(counts))):
		return []string{first.host}, nil
	}
	return nil, fmt.Errorf("the recording does not show which host is yours; pick one with --har-host: %s", strings.Join(all[:min(len(all), 20)], ", "))
}

// pageHost is the host of the page that was being recorded, or "" if nothing says.
func pageHost(entries []harEntry) string {
	for _, entry := range entries {
		for _, header := range entry.Request.Headers {
			// A frame's document has its page as referrer, and a page's own has wherever the user came from.
			if strings.EqualFold(header.Name, "Sec-Fetch-Dest") && header.Value == "iframe" {
				entry.Type, entry.Response.Content.MimeType = "", ""
			}
		}
		if entry.Type == "document" || entry.Type == "" && strings.HasPrefix(entry.Response.Content.MimeType, "text/html") {
			return entry.host
		}
		for _, header := range entry.Request.Headers {
			if strings.EqualFold(header.Name, "Referer") || strings.EqualFold(header.Name, "Origin") {
				return hostOf(header.Value)
			}
		}
	}
	return ""
}

// ofTheConnection are the recorded headers that described the browser's connection, not its request.
var ofTheConnection = []string{"host", "connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "upgrade"}

func (e *harEntry) request() (r request.Request, err error) {
	post := e.Request.PostData
	r = request.Request{URL: e.Request.URL, Body: post.Text, HasBody: true, Literal: true}
	if r.Method, err = request.ParseMethod(e.Request.Method); err != nil {
		return r, err
	}
	if post.Text == "" && len(post.Params) > 0 {
		if strings.HasPrefix(post.MimeType, "multipart/") {
			return r, errors.New("the recording leaves out this upload's body; remove the entry")
		}
		var pairs []string
		for _, param := range post.Params {
			pairs = append(pairs, url.QueryEscape(param.Name)+"="+url.QueryEscape(param.Value))
		}
		r.Body = strings.Join(pairs, "&")
	}
	headers := e.Request.Headers
	if post.MimeType != "" && !slices.ContainsFunc(headers, func(h harPair) bool { return strings.EqualFold(h.Name, "Content-Type") }) {
		headers = append(headers, harPair{Name: "Content-Type", Value: post.MimeType})
	}
	for _, header := range headers {
		if strings.HasPrefix(header.Name, ":") || slices.Contains(ofTheConnection, strings.ToLower(header.Name)) {
			continue
		}
		field, err := request.NewField(header.Name, header.Value)
		if err != nil {
			return r, err
		}
		field.Literal = true
		r.Header = append(r.Header, field)
	}
	return r, nil
}
