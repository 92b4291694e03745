package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"stampede/internal/request"
	"stampede/internal/scenario"
)

// replacesOrigins reports whether a URL takes the place of every request's own origin.
// One on the command line always does. A scenario's url does so for the requests of a targets file.
func replacesOrigins(r *reader) bool {
	return r.has(Target) || r.has("url") && r.has("targets")
}

// applyScenarioURL makes a scenario's url its only request if none is listed, and otherwise the base of those that are.
func applyScenarioURL(r *reader, listed []request.Request, url string) []request.Request {
	switch {
	case listed == nil && r.has("url"):
		return []request.Request{{URL: url, File: r.last("url").Place}}
	case listed == nil:
		return []request.Request{{File: cmp.Or(r.last(sourceKey).Text, "the request")}}
	case !r.has("url"):
		return listed
	case r.has("targets") && !r.has(Target): // chooseBaseURL applies it
		return listed
	}
	for i := range listed {
		switch own := listed[i].URL; {
		case own == "":
			listed[i].URL = url
		case strings.HasPrefix(own, "/"):
			listed[i].URL = strings.TrimSuffix(url, "/") + own
		}
	}
	return listed
}

// chooseBaseURL returns the URL that replaces the requests' origins, which is empty if they keep their own.
// If nothing names a server, it makes the bundled one the target.
func (c *Config) chooseBaseURL(r *reader, requests []request.Request) Value {
	if replacesOrigins(r) {
		base := r.last("url")
		if r.has(Target) {
			base = r.last(Target)
		}
		if strings.TrimSpace(base.Text) == "" {
			r.fail(base, errors.New("the URL is empty; is a variable unset?"))
		}
		return base
	}
	if slices.ContainsFunc(requests, namesServer) {
		return Value{}
	}
	if !r.has("fault") {
		r.setError(errors.New("there is no target: give a URL, or add --fault to test against the bundled server"))
	}
	c.Bundled = true
	return Value{Text: scenario.BundledURL, Place: "the bundled server"}
}

func namesServer(req request.Request) bool { return req.URL != "" && req.URL[0] != '/' }

// checkOrigins refuses servers that the run could not send its requests to.
func (c *Config) checkOrigins(r *reader) {
	origins := c.Requests.Origins
	if len(c.Faults) > 0 && len(origins) > 1 {
		r.refuse("fault", "faults can be injected in front of only one server, and these requests go to %d", len(origins))
	}
	for _, origin := range origins {
		_, err := c.Transport.ProxyFor(origin)
		r.setError(err)
	}
}
