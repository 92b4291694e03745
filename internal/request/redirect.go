package request

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request/template"
)

// MaxRedirects is the most that one attempt follows.
const MaxRedirects = 10

// harmless are the only headers that go to another origin. Any other could be a credential.
var harmless = []string{"accept", "accept-encoding", "accept-language", "user-agent"}

// Redirect turns d into the request that response points at, as a browser would.
// It is false if response is no redirect, or if following it would hand the body to another origin.
func (d *Draft) Redirect(response *message.Response) bool {
	status := int(response.Outcome)
	if !slices.Contains([]int{301, 302, 303, 307, 308}, status) || len(response.Location) == 0 {
		return false
	}
	hostLine, otherLines, _ := bytes.Cut(d.Header, []byte("\r\n"))
	_, host, _ := strings.Cut(string(hostLine), ": ")
	from, err := url.Parse(d.Origin.Scheme() + "://" + host + string(d.Target))
	if err != nil {
		return false
	}
	to, err := from.Parse(string(response.Location))
	if err != nil || to.Scheme != "http" && to.Scheme != "https" || to.Hostname() == "" {
		return false
	}
	to.Host = strings.ToLower(to.Host)

	// The server that was connected to and the one that Host named both count as the same origin.
	origin, connected := message.OriginOf(to), d.Origin
	connected.Foreign = false
	crossOrigin := origin != connected && origin != message.OriginOf(from)
	toGet := redirectsToGet(status, d.Method)
	if crossOrigin && !toGet && len(d.Body) > 0 {
		return false
	}
	if crossOrigin {
		d.Origin = origin
		d.Origin.Foreign = true
		host = to.Host
	}
	if toGet {
		d.Method = http.MethodGet
		d.Body = nil
	}

	header := []byte("Host: " + host + "\r\n")
	for line := range bytes.Lines(otherLines) {
		name, _, _ := strings.Cut(strings.ToLower(string(line)), ":")
		mayLeak := crossOrigin && !slices.Contains(harmless, name)
		describesBody := toGet && strings.HasPrefix(name, "content-")
		if !mayLeak && !describesBody {
			header = append(header, line...)
		}
	}
	d.Header = header
	d.Target = []byte(template.EscapeUnsendable(to.RequestURI()))
	return true
}

// redirectsToGet reports whether a redirect with this status turns the request into a GET with no body.
func redirectsToGet(status int, method string) bool {
	switch status {
	case http.StatusSeeOther:
		return method != http.MethodHead
	case http.StatusMovedPermanently, http.StatusFound:
		return method == http.MethodPost
	}
	return false
}
