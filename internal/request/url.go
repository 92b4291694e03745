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
// curl. Its errors never quote the text, which may hold a password or a token.
func ParseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("the URL is empty; is a variable unset?")
	}
	schemeGiven := hasScheme.MatchString(text)
	if !schemeGiven {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || strings.HasSuffix(u.Host, ":") {
		return nil, errNotURL
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("the URL's scheme is %s; use http or https", u.Scheme)
	}
	u.Host, err = idna.ToASCII(strings.ToLower(u.Host))
	if err != nil || !isHost(u.Hostname()) {
		return nil, errNotURL
	}
	// A single word with no scheme, dot or port is far more often a typing mistake than a host.
	if !schemeGiven && u.Host != "localhost" && !strings.ContainsAny(u.Host, ".:") {
		return nil, errNotURL
	}
	port, err := strconv.Atoi(message.OriginOf(u).Port)
	if err != nil || port < 1 || port > 65535 {
		return nil, errors.New("the URL's port is out of range; use 1 to 65535")
	}
	return u, nil
}

// isHost reports whether text is an IP address or a host name.
func isHost(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || hostName.MatchString(text)
}

// ShortHost returns a host in lower case, without its port if that is the scheme's default.
func ShortHost(scheme, host string) string {
	defaultPort := ":80"
	if scheme == "https" {
		defaultPort = ":443"
	}
	return strings.TrimSuffix(strings.ToLower(host), defaultPort)
}

// QueryItem splits one item of a query into its name and value.
// An item that may be a bare token, with or without base64 padding, is returned as a value with no name.
func QueryItem(item string) (name, value string) {
	name, value, hasEquals := strings.Cut(item, "=")
	onlyPadding := value != "" && strings.Trim(value, "=") == ""
	if !hasEquals || onlyPadding || value == "" && secret.LooksRandom(name) {
		return "", item
	}
	return name, value
}

// MaskURL returns u with its user and password, any token in its path, and all its query values masked.
func MaskURL(u *url.URL) string {
	return maskOrigin(u) + maskTarget(strings.TrimSuffix(u.RequestURI(), "/"))
}

func maskOrigin(u *url.URL) string {
	if u.User != nil {
		return u.Scheme + "://" + secret.Masked + "@" + u.Host
	}
	return u.Scheme + "://" + u.Host
}

// maskTarget masks any token in a path, and every value in the query that follows it.
func maskTarget(target string) string {
	path, query, hasQuery := strings.Cut(target, "?")
	path = secret.MaskPath(path)
	if !hasQuery {
		return path
	}
	items := strings.Split(query, "&")
	for i, item := range items {
		name, value, _ := strings.Cut(item, "=")
		if strings.Trim(value, "=") == "" {
			items[i] = secret.Masked // an item with no value may itself be a token
		} else {
			items[i] = name + "=" + secret.Masked
		}
	}
	return path + "?" + strings.Join(items, "&")
}
