package targets

import (
	"net/url"
	"strings"
)

// address returns a URL as curl would request it, with more added to its query.
func (c *curlCommand) address(text, more string) string {
	origin, path, query := splitURL(text)
	if c.defaultScheme != "" && origin != "" && !strings.Contains(origin, "://") && !strings.HasPrefix(origin, "{{") {
		origin = c.defaultScheme + "://" + origin
	}
	if c.requestTarget != "" {
		return origin + c.requestTarget
	}
	if !c.pathAsIs {
		path = removeDotSegments(path)
	}
	switch {
	case more == "":
	case query == "" || query == "?":
		query = "?" + more
	default:
		query = strings.TrimSuffix(query, "&") + "&" + more
	}
	return origin + path + query
}

// splitURL cuts up a URL that may hold templates, and drops its fragment. The query keeps its question mark.
func splitURL(text string) (origin, path, query string) {
	text, _, _ = strings.Cut(text, "#")
	if at := strings.IndexByte(text, '?'); at >= 0 {
		text, query = text[:at], text[at:]
	}
	host := 0
	if at := strings.IndexByte(text, '/'); at > 0 && strings.HasPrefix(text[at-1:], "://") {
		host = at + len("//")
	}
	if at := strings.IndexByte(text[host:], '/'); at >= 0 {
		return text[:host+at], text[host+at:], query
	}
	return text, "", query
}

// removeDotSegments follows RFC 3986, 5.2.4. path.Clean would also merge slashes, and net/url would encode the path anew.
func removeDotSegments(path string) string {
	if !strings.Contains(path, "/.") {
		return path
	}
	var kept []string
	segments := strings.Split(path[1:], "/")
	for i, segment := range segments {
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
			continue
		}
		if segment == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}

// withFileName adds the name of an upload to a URL that ends in a folder.
func withFileName(address, file string) string {
	origin, path, query := splitURL(address)
	if query != "" || path != "" && !strings.HasSuffix(path, "/") {
		return address
	}
	name := file[strings.LastIndexAny(file, `/\`)+1:]
	return origin + strings.TrimSuffix(path, "/") + "/" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
}
