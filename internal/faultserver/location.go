package faultserver

import (
	"net/http"
	"net/url"
	"strings"

	"stampede/internal/message"
)

// passOn readies the header of the upstream's response for a client, which asked for host and lane.
func (u *Upstream) passOn(header http.Header, host, lane string) {
	if _, given := header["Content-Type"]; !given {
		header["Content-Type"] = nil // or net/http would guess one
	}
	if u.KeepHost { // the client thinks that it is talking to the upstream
		return
	}
	for _, name := range [...]string{"Location", "Content-Location"} {
		for i, reference := range header[name] {
			header[name][i] = u.throughProxy(reference, host, lane)
		}
	}
}

// throughProxy turns a reference to the upstream into one that leads there
// through the proxy. Others are left as they are.
func (u *Upstream) throughProxy(reference, host, lane string) string {
	target, err := url.Parse(reference)
	if err != nil || target.Host == "" && !strings.HasPrefix(reference, "/") {
		return reference
	}
	absolute := target.Host != ""
	if absolute && !u.isAt(target) {
		return reference
	}
	rest, found := strings.CutPrefix(target.EscapedPath(), strings.TrimSuffix(u.URL.EscapedPath(), "/"))
	if !found || rest != "" && rest[0] != '/' { // the proxy serves nothing outside the upstream's own path
		return u.URL.ResolveReference(target).String()
	}
	if lane != "" {
		rest = "/" + lane + rest
	}
	if rest == "" {
		rest = "/"
	}
	if at := strings.IndexAny(reference, "?#"); at >= 0 {
		rest += reference[at:]
	}
	// A path that starts with two slashes would be taken for a host.
	if host != "" && (absolute || strings.HasPrefix(rest, "//")) {
		return "http://" + host + rest
	}
	return rest
}

func (u *Upstream) isAt(target *url.URL) bool {
	own, other := message.OriginOf(u.URL), message.OriginOf(u.URL.ResolveReference(target))
	sameScheme := target.Scheme == "" || target.Scheme == own.Scheme()
	return sameScheme && own.Port == other.Port && strings.EqualFold(own.Host, other.Host)
}
