package targets

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/publicsuffix"

	"stampede/internal/request"
	"stampede/internal/spec"
)

type hostSet map[string]bool

func (s hostSet) sorted() []string { return slices.Sorted(maps.Keys(s)) }

// hostOf is empty for what is not HTTP, such as data: and extensions' URLs.
func hostOf(address string) string {
	origin, _, _ := splitURL(address)
	if !strings.Contains(origin, "://") {
		return ""
	}
	u, err := request.ParseURL(origin)
	if err != nil {
		return ""
	}
	return request.ShortHost(u.Scheme, u.Host)
}

// hostCache spares a long recording from parsing its few origins over and over.
type hostCache map[string]string

func (c hostCache) of(address string) string {
	origin, _, _ := splitURL(address)
	host, known := c[origin]
	if !known {
		host = hostOf(origin)
		c[origin] = host
	}
	return host
}

// recording is what decides whose requests are kept.
type recording struct {
	entries []*harEntry
	counts  map[string]int // by host
	hosts   []string       // sorted
	moved   bool           // the requests go to the user's own URL, whichever host is kept
}

// chooseHosts never guesses: a wrong guess would send load to a third party.
func chooseHosts(entries []*harEntry, har string, replay Replay) (hostSet, error) {
	r := recording{entries: entries, counts: map[string]int{}, moved: replay.Target != ""}
	for _, entry := range entries {
		r.counts[entry.host]++
	}
	r.hosts = slices.Sorted(maps.Keys(r.counts))
	wanted := replay.Hosts
	switch target := cmp.Or(hostOf(replay.Target), hostOf("http://"+replay.Target)); {
	case len(entries) == 0 || slices.Contains(wanted, "all"):
		wanted = r.hosts
	case len(wanted) > 0:
	case len(r.hosts) == 1:
		wanted = r.hosts
	case r.served(target) > 0:
		wanted = []string{target}
	default:
		// Chrome and Safari set a page's title to its URL.
		host, err := r.ownHost(hostOf(gjson.Get(har, "log.pages.0.title").Str))
		return hostSet{host: true}, err
	}
	chosen := hostSet{}
	for _, host := range wanted {
		if r.counts[host] == 0 {
			host = request.ShortHost("http", request.ShortHost("https", host))
		}
		if r.counts[host] == 0 {
			return nil, spec.Unknown("host", host, r.hosts)
		}
		chosen[host] = true
	}
	return chosen, nil
}

// served counts the requests that a host answered with something other than a redirect.
func (r *recording) served(host string) int {
	count := 0
	for _, entry := range r.entries {
		if entry.host == host && !entry.isRedirect() {
			count++
		}
	}
	return count
}

// ownHost is the host of the page that was being recorded.
func (r *recording) ownHost(titled string) (string, error) {
	page := titled
	for i, entry := range r.entries {
		if entry.isPage() {
			return r.followRedirects(r.entries[i:])
		}
		// A page's own referrer is wherever the user came from, but any other request has its page.
		if referrer := cmp.Or(entry.headers.get("Referer"), entry.headers.get("Origin")); referrer != "" {
			page = cmp.Or(hostOf(referrer), titled)
			break
		}
	}
	first := r.entries[0].host
	switch {
	case r.counts[page] > 0:
		return page, nil
	case page == "" && r.counts[first] == slices.Max(slices.Collect(maps.Values(r.counts))):
		return first, nil
	}
	return "", r.ask("the recording does not show which host is yours")
}

// followRedirects returns the host of the page that the first of the entries asked for.
func (r *recording) followRedirects(entries []*harEntry) (string, error) {
	start, end := entries[0].host, entries[0].host
	detour := false // as to another company's sign-in or checkout
	next := start
	for _, entry := range entries {
		if entry.host != next {
			continue
		}
		to, permanent := entry.redirect()
		end, next = entry.host, to
		detour = detour || to != "" && !permanent && siteOf(to) != siteOf(end)
	}
	comesBack := func(e *harEntry) bool { return e.host == start && !e.isRedirect() && e.isPage() }
	switch {
	case end == start || r.served(start) > r.served(end) || slices.ContainsFunc(entries, comesBack):
		return start, nil
	case r.moved || !detour || siteOf(start) == siteOf(end):
		return end, nil
	}
	return "", r.ask(fmt.Sprintf("the recording starts with a redirect from %s to %s, and does not show which is yours", start, end))
}

func (r *recording) ask(doubt string) error {
	const mostShown = 20
	return fmt.Errorf("%s; pick one with --har-host: %s", doubt, strings.Join(r.hosts[:min(len(r.hosts), mostShown)], ", "))
}

// siteOf is the domain that a host's owner registered: example.com for www.example.com.
func siteOf(host string) string {
	name := (&url.URL{Host: host}).Hostname()
	if _, err := netip.ParseAddr(name); err == nil {
		return name
	}
	if site, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil {
		return site
	}
	return name
}

// isPage reports whether the browser asked for this to show it, and not in a frame.
func (e *harEntry) isPage() bool {
	if destination := e.headers.get("Sec-Fetch-Dest"); destination != "" {
		return destination == "document"
	}
	kind := e.resourceType()
	if kind != "" && kind != "other" {
		return kind == "document"
	}
	if e.isRedirect() { // its own content says nothing
		return e.headers.get("Referer") == "" || strings.HasPrefix(e.headers.get("Accept"), "text/html")
	}
	return kind == "" && strings.HasPrefix(gjson.Get(e.whole, "response.content.mimeType").Str, "text/html")
}

func (e *harEntry) isRedirect() bool {
	to, _ := e.redirect()
	return to != ""
}

// redirect returns the host that the response pointed at, or "" if it was no redirect.
func (e *harEntry) redirect() (host string, permanent bool) {
	response := gjson.Get(e.whole, "response")
	status := response.Get("status").Int()
	if status/100 != 3 {
		return "", false
	}
	headers, _ := readPairs(response.Get("headers"))
	location := cmp.Or(response.Get("redirectURL").Str, headers.get("Location"))
	if location == "" {
		return "", false
	}
	if strings.HasPrefix(location, "//") {
		scheme, _, _ := strings.Cut(e.url, ":")
		location = scheme + ":" + location
	}
	return cmp.Or(hostOf(location), e.host), status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
}
