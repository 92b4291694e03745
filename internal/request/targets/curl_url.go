package targets

import (
	"net/url"
	"strings"
)

// finalURL returns a URL as curl would request it, with extraQuery added to its query.
func (c *curlCommand) finalURL(address, extraQuery string) string {
	origin, path, query := splitURL(address)
	lacksScheme := origin != "" && !strings.Contains(origin, "://") && !strings.HasPrefix(origin, "{{")
	if lacksScheme && c.defaultScheme != "" {
		origin = c.defaultScheme + "://" + origin
	}
	if c.requestTarget != "" {
		return origin + c.requestTarget
	}
	if !c.pathAsIs {
		path = removeDotSegments(path)
	}
	switch {
	case extraQuery == "":
	case query == "" || query == "?":
		query = "?" + extraQuery
	default:
		query = strings.TrimSuffix(query, "&") + "&" + extraQuery
	}
	return origin + path + query
}

// removeDotSegments resolves . and .. in a path (RFC 3986, 5.2.4).
// path.Clean would also merge slashes, and net/url would change the path's encoding.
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
	endsInFolder := query == "" && (path == "" || strings.HasSuffix(path, "/"))
	if !endsInFolder {
		return address
	}
	name := file[strings.LastIndexAny(file, `/\`)+1:]
	return origin + strings.TrimSuffix(path, "/") + "/" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
}
