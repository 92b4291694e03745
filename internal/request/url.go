package request

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"stampede/internal/message"
	"stampede/internal/secret"
)

var (
	hasScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	hostName  = regexp.MustCompile(`^[A-Za-z0-9_]([A-Za-z0-9_.-]*)$`)
	errNotURL = errors.New("that is not a URL; write it as https://host/path or localhost:8080/path")
)

// ParseURL reads an http or https URL. Without a scheme it is http, as in
// curl. Its errors never repeat the text, which may hold a password or a token.
func ParseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("the URL is empty; is a variable unset?")
	}
	bare := !hasScheme.MatchString(text)
	if bare {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || strings.HasSuffix(u.Host, ":") {
		return nil, errNotURL
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("the scheme is %s; use http or https", u.Scheme)
	}
	if u.Host, err = idna.ToASCII(strings.ToLower(u.Host)); err != nil {
		return nil, errNotURL
	}
	host := u.Hostname()
	if _, err := netip.ParseAddr(host); err != nil && !hostName.MatchString(host) {
		return nil, errNotURL
	}
	// One bare word is far more often a slip than a host.
	if bare && u.Port() == "" && host != "localhost" && !strings.ContainsAny(host, ".:") {
		return nil, errNotURL
	}
	if port, err := strconv.Atoi(message.OriginOf(u).Port); err != nil || port < 1 || port > 65535 {
		return nil, errors.New("the URL's port is out of range; use 1 to 65535")
	}
	return u, nil
}

// ShortHost is a host in lower case, without its port if that is the scheme's usual one.
func ShortHost(scheme, host string) string {
	usual := ":80"
	if scheme == "https" {
		usual = ":443"
	}
	return strings.TrimSuffix(strings.ToLower(host), usual)
}

// MaskURL writes u without its credentials, any token in its path, or its query values.
func MaskURL(u *url.URL) string {
	return maskOrigin(u) + maskTarget(strings.TrimSuffix(u.RequestURI(), "/"))
}

func maskOrigin(u *url.URL) string {
	if u.User != nil {
		return u.Scheme + "://" + secret.Masked + "@" + u.Host
	}
	return u.Scheme + "://" + u.Host
}

func maskTarget(target string) string {
	path, query, ok := strings.Cut(target, "?")
	if path = secret.MaskPath(path); !ok {
		return path
	}
	items := strings.Split(query, "&")
	for i, item := range items {
		items[i] = secret.Masked // a bare item may itself be a token
		if key, value, _ := strings.Cut(item, "="); strings.Trim(value, "=") != "" {
			items[i] = key + "=" + secret.Masked
		}
	}
	return path + "?" + strings.Join(items, "&")
}
