package config

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/request"
	"stampede/internal/request/check"
	"stampede/internal/request/targets"
	"stampede/internal/request/template"
	"stampede/internal/spec"
)

const maxWeight = 1_000_000

// readRequests reads what to send and where. The requests come from a targets file, from a scenario's list of
// requests, or else from the top-level options alone. Those options are also the defaults for a file or a list.
func (c *Config) readRequests(r *reader) {
	c.Transport = readConnection(r)
	c.FollowRedirects = get(r, "location", false, spec.Bool)
	templates := &template.Compiler{Getenv: r.env.get}
	common := readRequest(r, templates)
	c.warnOfUnfilledVariables(common.Header)

	file := readTargetsFile(r)
	requests := c.listedRequests(r, file, templates)
	if replacesOrigins(r) {
		request.DropRepeatedHosts(requests, templates)
	}
	requests = applyScenarioURL(r, requests, common.URL)
	base := c.chooseBaseURL(r, requests)
	if r.err != nil {
		return
	}

	applyCommon(r, requests, common)
	compiled, err := request.Compile(requests, base.Text, base.Place, templates)
	if err != nil {
		if r.has("targets") { // a line of a log, or of a .http file, can pass for a request until here
			err = notTargets(file.path, file.text, err)
		}
		r.setError(err)
		return
	}
	c.Requests = compiled
	c.packed.Variables = templates.Variables
	if compiled.Withheld > 0 {
		c.caution("the recording was made for another host, so its cookies and other credentials are left out of %s; "+
			"give this host's with -H, or add --har-keep credentials to send the recorded ones",
			human.Plural(compiled.Withheld, "request"))
	}
	c.readData(r)
	c.checkOrigins(r)
}

// readRequest reads the options that describe one request.
func readRequest(r *reader, templates *template.Compiler) request.Request {
	expand := func(text string) (string, error) {
		compiled, err := templates.Compile(text, template.Text)
		value, static := compiled.Static()
		if err == nil && !static {
			err = errors.New("the only template that a check can use is {{env.NAME}}")
		}
		return value, err
	}
	req := request.Request{
		URL:     strings.TrimSpace(r.last("url").Text),
		Method:  get(r, "method", "", request.ParseMethod),
		Header:  getAll(r, "header", request.ParseField),
		Body:    r.last("body").Text,
		HasBody: r.has("body"),
		Checks:  getAll(r, "check", func(text string) (check.Check, error) { return check.Parse(text, expand) }),
	}
	if name, isFile := strings.CutPrefix(req.Body, "@"); isFile {
		req.Body = string(r.fileBytes(r.last("body"), name, targets.MaxBody))
	}
	if r.has("url") && req.URL == "" {
		r.refuse("url", "the URL is empty")
	}
	return req
}

// unfilledVariable matches {{NAME}}, $NAME and ${NAME}, none of which stampede fills in.
var unfilledVariable = regexp.MustCompile(`\{\{\s*[A-Z_]+\s*\}\}|(^| )\$\{?[A-Z_]{3,}\}?$`)

func (c *Config) warnOfUnfilledVariables(header []request.Field) {
	for _, field := range header {
		if unfilledVariable.MatchString(field.Value) {
			c.caution("the header %s seems to name a variable, but is sent as it is; write {{env.NAME}} to fill one in",
				field.Name)
		}
	}
}

// listedRequests returns the requests of the targets file or of the scenario's list, or nil if there is neither.
func (c *Config) listedRequests(r *reader, file targetsFile, templates *template.Compiler) []request.Request {
	switch {
	case r.has("targets") && r.has("requests"):
		r.refuse("targets", "give targets or requests, not both")
	case r.has("targets"):
		return c.parseTargets(r, file)
	}
	for _, name := range []string{"har-host", "har-keep"} {
		r.refuseIfGiven(name, "this applies only to a HAR recording; add --targets FILE.har")
	}
	var requests []request.Request
	for _, v := range r.in["requests"] {
		entry := r.nested(v.Keys)
		req := readRequest(entry, templates)
		req.Name = entry.last("name").Text
		req.Weight = get(entry, "weight", 1, spec.Int(1, maxWeight))
		req.File = v.Place
		sameName := func(other request.Request) bool { return other.Name == req.Name }
		if req.Name != "" && slices.ContainsFunc(requests, sameName) {
			entry.refuse("name", "another request has this name")
		}
		r.absorb(entry)
		requests = append(requests, req)
	}
	return requests
}

// applyCommon fills in what each request leaves out from the top-level options. A top-level header replaces a
// request's own, unless both are in the scenario file: there the request's own is the more specific.
func applyCommon(r *reader, requests []request.Request, common request.Request) {
	inScenario := r.has("requests")
	var defaults, overrides []request.Field
	for i, v := range r.in["header"] {
		if inScenario && !v.isFlag() {
			defaults = append(defaults, common.Header[i])
		} else {
			overrides = append(overrides, common.Header[i])
		}
	}
	for i := range requests {
		req := &requests[i]
		// In a scenario, a request that names its method has no body unless it gives one.
		keepsNoBody := inScenario && req.Method != ""
		if !req.HasBody && !keepsNoBody {
			req.Body = common.Body
			req.HasBody = common.HasBody
		}
		req.Method = cmp.Or(req.Method, common.Method, defaultMethod(req.HasBody))
		req.Header = request.Override(request.Override(defaults, req.Header), overrides)
		req.Checks = common.Checks.With(req.Checks)
	}
}

func defaultMethod(hasBody bool) string {
	if hasBody {
		return http.MethodPost
	}
	return http.MethodGet
}
