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

// Redirect turns d into the request that reply points at, as a browser would.
// It is false if reply is no redirect, or if following it would hand the body to another origin.
func (d *Draft) Redirect(reply *message.Response) bool {
	status := int(reply.Outcome)
	if !slices.Contains([]int{301, 302, 303, 307, 308}, status) || len(reply.Location) == 0 {
		return false
	}
	hostLine, rest, _ := bytes.Cut(d.Header, []byte("\r\n"))
	_, host, _ := strings.Cut(string(hostLine), ": ")
	from, err := url.Parse(d.Origin.Scheme() + "://" + host + string(d.Target))
	if err != nil {
		return false
	}
	to, err := from.Parse(string(reply.Location))
	if err != nil || to.Scheme != "http" && to.Scheme != "https" || to.Hostname() == "" {
		return false
	}
	to.Host = strings.ToLower(to.Host)
	origin, own := message.OriginOf(to), d.Origin
	own.Foreign = false
	leaves := origin != own && origin != message.OriginOf(from)
	becomesGet := status == http.StatusSeeOther && d.Method != http.MethodHead || status < http.StatusSeeOther && d.Method == http.MethodPost
	if leaves && !becomesGet && len(d.Body) > 0 {
		return false
	}
	if leaves {
		d.Origin, d.Origin.Foreign, host = origin, true, to.Host
	}
	if becomesGet {
		d.Method, d.Body = http.MethodGet, nil
	}
	header := []byte("Host: " + host + "\r\n")
	for line := range bytes.Lines(rest) {
		name, _, _ := strings.Cut(strings.ToLower(string(line)), ":")
		if (!leaves || slices.Contains(harmless, name)) && (!becomesGet || !strings.HasPrefix(name, "content-")) {
			header = append(header, line...)
		}
	}
	d.Target, d.Header = []byte(template.EscapeUnsendable(to.RequestURI())), header
	return true
}
