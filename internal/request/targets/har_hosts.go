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

// hostOf returns a URL's host, with its port unless that is the default. It is empty for a URL that is not http or https.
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

// hostCache remembers hostOf for each origin, because a long recording has only a few of them.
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

// hostChooser works out which host in a recording is the user's own.
type hostChooser struct {
	entries []*harEntry
	counts  map[string]int // the number of entries for each host
	hosts   []string       // sorted
	moved   bool           // the requests will go to the user's own URL, whichever host is kept
}

// chooseHosts returns the hosts whose requests are kept. If the recording does not show which host is
// the user's, it returns an error, because a wrong guess would send load to a third party.
func chooseHosts(entries []*harEntry, har string, replay Replay) (hostSet, error) {
	c := hostChooser{entries: entries, counts: map[string]int{}, moved: replay.Target != ""}
	for _, entry := range entries {
		c.counts[entry.host]++
	}
	c.hosts = slices.Sorted(maps.Keys(c.counts))
	target := cmp.Or(hostOf(replay.Target), hostOf("http://"+replay.Target))
	switch {
	case len(entries) == 0 || slices.Contains(replay.Hosts, "all"):
		return c.named(c.hosts)
	case len(replay.Hosts) > 0:
		return c.named(replay.Hosts)
	case len(c.hosts) == 1:
		return c.named(c.hosts)
	case c.served(target) > 0:
		return hostSet{target: true}, nil
	}
	title := gjson.Get(har, "log.pages.0.title").Str // Chrome and Safari set a page's title to its URL
	host, err := c.pageHost(hostOf(title))
	return hostSet{host: true}, err
}

// named returns the given hosts as a set, or an error if one of them is not in the recording.
func (c *hostChooser) named(hosts []string) (hostSet, error) {
	chosen := hostSet{}
	for _, host := range hosts {
		if c.counts[host] == 0 { // it may have been written with a default port
			host = request.ShortHost("http", request.ShortHost("https", host))
		}
		if c.counts[host] == 0 {
			return nil, spec.Unknown("host", host, c.hosts)
		}
		chosen[host] = true
	}
	return chosen, nil
}

// served counts the requests to a host whose response was not a redirect.
func (c *hostChooser) served(host string) int {
	count := 0
	for _, entry := range c.entries {
		if entry.host == host && !entry.isRedirect() {
			count++
		}
	}
	return count
}

// pageHost returns the host of the page that was being recorded. titleHost is the host in the page's title, if any.
func (c *hostChooser) pageHost(titleHost string) (string, error) {
	page := titleHost
	for i, entry := range c.entries {
		if entry.isPage() {
			return c.followRedirects(c.entries[i:])
		}
		// The referrer of a request that is not itself a page is the page that made the request.
		if referrer := cmp.Or(entry.headers.get("Referer"), entry.headers.get("Origin")); referrer != "" {
			page = cmp.Or(hostOf(referrer), titleHost)
			break
		}
	}
	if c.counts[page] > 0 {
		return page, nil
	}
	first := c.entries[0].host
	firstIsBusiest := c.counts[first] == slices.Max(slices.Collect(maps.Values(c.counts)))
	if page == "" && firstIsBusiest {
		return first, nil
	}
	return "", c.askUser("the recording does not show which host is yours")
}

// followRedirects returns the user's host, given entries that start with the request for a page.
// That is either the host that was asked for, or the one that its redirects led to.
func (c *hostChooser) followRedirects(entries []*harEntry) (string, error) {
	start := entries[0].host
	end, detour := redirectChain(entries)
	isPageAtStart := func(e *harEntry) bool { return e.host == start && !e.isRedirect() && e.isPage() }
	switch {
	case end == start || c.served(start) > c.served(end) || slices.ContainsFunc(entries, isPageAtStart):
		return start, nil
	case c.moved || !detour || registeredDomain(start) == registeredDomain(end):
		return end, nil
	}
	doubt := fmt.Sprintf("the recording starts with a redirect from %s to %s, and does not show which is yours", start, end)
	return "", c.askUser(doubt)
}

// redirectChain returns the last recorded host that the first entry's redirects led to. detour says that one
// of them was a temporary redirect to another domain, which may be another company's sign-in or checkout.
func redirectChain(entries []*harEntry) (end string, detour bool) {
	next := entries[0].host
	for _, entry := range entries {
		if entry.host != next {
			continue
		}
		to, permanent := entry.redirect()
		if to != "" && !permanent && registeredDomain(to) != registeredDomain(entry.host) {
			detour = true
		}
		end = entry.host
		next = to
	}
	return end, detour
}

// askUser returns an error that says what is in doubt, and lists the hosts to choose from.
func (c *hostChooser) askUser(doubt string) error {
	const maxShown = 20
	shown := c.hosts[:min(len(c.hosts), maxShown)]
	return fmt.Errorf("%s; pick one with --har-host: %s", doubt, strings.Join(shown, ", "))
}

// registeredDomain returns the domain that a host's owner registered: example.com for www.example.com.
func registeredDomain(host string) string {
	name := (&url.URL{Host: host}).Hostname()
	if _, err := netip.ParseAddr(name); err == nil {
		return name
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil {
		return domain
	}
	return name
}

// isPage reports whether the entry is the request for a top-level page, and not for a frame or a resource.
func (e *harEntry) isPage() bool {
	if destination := e.headers.get("Sec-Fetch-Dest"); destination != "" {
		return destination == "document"
	}
	kind := e.resourceType()
	if kind != "" && kind != "other" {
		return kind == "document"
	}
	if e.isRedirect() { // the type of a redirect's own body shows nothing
		return e.headers.get("Referer") == "" || strings.HasPrefix(e.headers.get("Accept"), "text/html")
	}
	return kind == "" && strings.HasPrefix(gjson.Get(e.json, "response.content.mimeType").Str, "text/html")
}

func (e *harEntry) isRedirect() bool {
	to, _ := e.redirect()
	return to != ""
}

// redirect returns the host that the response pointed to, or "" if it was not a redirect.
func (e *harEntry) redirect() (host string, permanent bool) {
	response := gjson.Get(e.json, "response")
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
	permanent = status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
	return cmp.Or(hostOf(location), e.host), permanent
}
