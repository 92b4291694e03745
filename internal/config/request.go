package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/message"
	"stampede/internal/request"
	"stampede/internal/request/check"
	"stampede/internal/request/targets"
	"stampede/internal/request/template"
	"stampede/internal/scenario"
	"stampede/internal/spec"
)

var strayVariable = regexp.MustCompile(`\{\{\s*[A-Z_]+\s*\}\}|(^| )\$\{?[A-Z_]{3,}\}?$`)

func (s *Config) readRequests(r *reader) {
	s.Transport = r.connection()
	s.Follow = get(r, "location", false, spec.Bool)
	templates := &template.Compiler{Getenv: os.Getenv}
	common := r.request(templates)
	for _, field := range common.Header {
		if strayVariable.MatchString(field.Value) {
			s.Cautions = append(s.Cautions, "the header "+field.Name+" seems to name a variable, and is sent as it is; write {{env.NAME}} to fill one in")
		}
	}
	file := r.targetsFile()
	requests := s.listedRequests(r, file, templates)
	moved := r.has(Target) || r.has("url") && r.has("targets")
	if moved {
		request.DropRepeatedHosts(requests, templates)
	}
	// The command line's URL replaces any origin. A file's is the one request, or the base of its others.
	base := r.last(Target)
	switch {
	case requests == nil && r.has("url"):
		requests = []request.Request{{URL: common.URL, File: r.last("url").Place}}
	case requests == nil:
		requests = []request.Request{{File: cmp.Or(r.last(source).Text, "the request")}}
	case r.has("url") && r.has("targets") && !r.has(Target):
		base = r.last("url")
	case r.has("url"):
		for i := range requests {
			if own := requests[i].URL; own == "" {
				requests[i].URL = common.URL
			} else if strings.HasPrefix(own, "/") {
				requests[i].URL = strings.TrimSuffix(common.URL, "/") + own
			}
		}
	}
	if moved {
		if strings.TrimSpace(base.Text) == "" {
			r.fail(base, errors.New("the URL is empty; is a variable unset?"))
		}
	} else if base = (Value{}); !slices.ContainsFunc(requests, func(q request.Request) bool { return q.URL != "" && q.URL[0] != '/' }) {
		if s.Bundled, base = true, (Value{Text: scenario.BundledURL, Place: "the bundled server"}); !r.has("fault") && r.err == nil {
			r.err = errors.New("there is no target: give a URL, or --fault to use the bundled server")
		}
	}
	if r.err != nil {
		return
	}
	r.applyCommon(requests, common)
	if s.Requests, r.err = request.Compile(requests, base.Text, base.Place, templates); r.err != nil {
		if r.has("targets") { // a line of a log, or of a .http file, can pass for a request until here
			r.err = notTargets(file.path, file.text, r.err)
		}
		return
	}
	s.parcel.Variables = templates.Variables
	if n := s.Requests.Withheld; n > 0 {
		s.Cautions = append(s.Cautions, "the recording was made for another host, "+
			"so its cookies and other credentials are left out of "+human.Plural(n, "request")+
			"; give this host's with -H, or add --har-keep credentials to send the recorded ones")
	}
	s.readData(r)
	s.checkOrigins(r)
}

// request reads the options that describe one request.
func (r *reader) request(templates *template.Compiler) request.Request {
	expand := func(text string) (string, error) {
		compiled, err := templates.Compile(text, template.Text)
		value, static := compiled.Static()
		if err == nil && !static {
			err = errors.New("a check can hold only {{env.NAME}}")
		}
		return value, err
	}
	q := request.Request{
		URL:     strings.TrimSpace(r.last("url").Text),
		Method:  get(r, "method", "", request.ParseMethod),
		Header:  getAll(r, "header", request.ParseField),
		Body:    r.last("body").Text,
		HasBody: r.has("body"),
		Checks:  getAll(r, "check", func(text string) (check.Check, error) { return check.Parse(text, expand) }),
	}
	if name, isFile := strings.CutPrefix(q.Body, "@"); isFile {
		q.Body = string(r.bytes(r.last("body"), name, targets.MaxBody))
	}
	if r.has("url") && q.URL == "" {
		r.refuse("url", "the URL is empty")
	}
	return q
}

// targetsFile is what --targets names.
type targetsFile struct{ path, text string }

func (r *reader) targetsFile() targetsFile {
	if !r.has("targets") || r.has("requests") {
		return targetsFile{}
	}
	v := r.last("targets")
	return targetsFile{v.path(v.Text), r.text(v, v.Text, targets.MaxFile)}
}

// listedRequests returns those of the targets file or of the scenario, or nil if there is neither.
func (s *Config) listedRequests(r *reader, file targetsFile, templates *template.Compiler) []request.Request {
	switch {
	case r.has("targets") && r.has("requests"):
		r.refuse("targets", "give targets or requests, not both")
	case r.has("targets"):
		return s.readTargets(r, file)
	}
	for _, name := range []string{"har-host", "har-keep"} {
		r.refuseIfGiven(name, "there is no recording; add --targets FILE.har")
	}
	var requests []request.Request
	for _, v := range r.in["requests"] {
		own := &reader{in: v.Keys, read: r.read}
		q := own.request(templates)
		q.Name, q.Weight, q.File = own.last("name").Text, get(own, "weight", 1, spec.Int(1, 1_000_000)), v.Place
		if q.Name != "" && slices.ContainsFunc(requests, func(other request.Request) bool { return other.Name == q.Name }) {
			own.refuse("name", "another request has this name")
		}
		r.err, r.files, requests = cmp.Or(r.err, own.err), append(r.files, own.files...), append(requests, q)
	}
	return requests
}

func (s *Config) readTargets(r *reader, from targetsFile) []request.Request {
	keep := getAll(r, "har-keep", spec.OneOf("deletes", "credentials", "conditionals"))
	replay := targets.Replay{
		Getenv: os.Getenv,
		Target: r.last(Target).Text,
		Reroutes: func(origin message.Origin) bool {
			return r.has(Target) || r.has("url") || s.Transport.Reroutes(origin)
		},
		Hosts:        getAll(r, "har-host", func(host string) (string, error) { return strings.ToLower(host), nil }),
		Deletes:      slices.Contains(keep, "deletes"),
		Credentials:  slices.Contains(keep, "credentials"),
		Conditionals: slices.Contains(keep, "conditionals"),
	}
	if r.err != nil {
		return nil
	}
	file, err := targets.Parse(from.path, from.text, replay, r.read)
	if err != nil {
		r.err = notTargets(from.path, from.text, err)
		return nil
	}
	s.FromTargets, s.Notes, s.Cautions = true, file.Notes, append(s.Cautions, file.Cautions...)
	r.files = append(r.files, file.Read...)
	r.pastedTLS(&s.Transport, &file.TLS)
	return file.Requests
}

// applyCommon fills in what requests leave unsaid. Headers from flags replace a
// request's own, as do a scenario's those of a targets file.
func (r *reader) applyCommon(requests []request.Request, common request.Request) {
	var under, over []request.Field
	for i, v := range r.in["header"] {
		if r.has("requests") && v.Dir != "" {
			under = append(under, common.Header[i])
		} else {
			over = append(over, common.Header[i])
		}
	}
	for i := range requests {
		q := &requests[i]
		// In a scenario, a request that names its method has no body unless it says so.
		if !q.HasBody && (q.Method == "" || !r.has("requests")) {
			q.Body, q.HasBody = common.Body, common.HasBody
		}
		if q.Method = cmp.Or(q.Method, common.Method); q.Method == "" && q.HasBody {
			q.Method = http.MethodPost
		}
		q.Method = cmp.Or(q.Method, http.MethodGet)
		q.Header = request.Override(request.Override(under, q.Header), over)
		q.Checks = common.Checks.With(q.Checks)
	}
}

func (s *Config) readData(r *reader) {
	switch columns := s.Requests.Columns; {
	case len(columns) > 0 && !r.has("data"):
		r.err = fmt.Errorf("{{data.%s}} needs a CSV file; add --data FILE", columns[0])
	case len(columns) == 0 && r.has("data"):
		r.refuse("data", "no request uses it; put {{data.COLUMN}} in a URL, a header or a body, or give a body with --body")
	case r.has("data"):
		v := r.last("data")
		if text := r.text(v, v.Text, targets.MaxFile); r.err == nil {
			s.Requests.Rows, r.err = parseCSV(v.path(v.Text), text, columns)
		}
	}
}

func (s *Config) checkOrigins(r *reader) {
	if len(s.Faults) > 0 && len(s.Requests.Origins) > 1 {
		r.refuse("fault", "faults stand in front of one server, and these requests go to %d", len(s.Requests.Origins))
	}
	for _, origin := range s.Requests.Origins {
		if _, err := s.Transport.ProxyFor(origin); r.err == nil {
			r.err = err
		}
	}
}
