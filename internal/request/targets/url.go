package targets

import (
	"strings"

	"stampede/internal/message"
	"stampede/internal/request"
	"stampede/internal/request/template"
)

// splitURL splits a URL that may hold templates, and drops its fragment. The query keeps its question mark.
func splitURL(text string) (origin, path, query string) {
	text, _, _ = strings.Cut(text, "#")
	if at := strings.IndexByte(text, '?'); at >= 0 {
		text, query = text[:at], text[at:]
	}
	hostStart := 0
	if slash := strings.IndexByte(text, '/'); slash > 0 && strings.HasPrefix(text[slash-1:], "://") {
		hostStart = slash + len("//")
	}
	hostLength := strings.IndexByte(text[hostStart:], '/')
	if hostLength < 0 {
		return text, "", query
	}
	return text[:hostStart+hostLength], text[hostStart+hostLength:], query
}

// variables looks up the variables in a URL. If it is nil, no variable is set.
type variables func(name string) string

func (v variables) get(name string) string {
	if v == nil {
		return ""
	}
	return v(name)
}

// originText returns what comes before a URL's path, with its variables filled in.
func (v variables) originText(address string) string {
	origin, _, _ := splitURL(template.ReplaceEnv(address, v.get))
	return origin
}

// origin returns the origin of a URL. If the URL is only a path, its Host is empty.
func (v variables) origin(address string) message.Origin {
	text := v.originText(address)
	u, err := request.ParseURL(text)
	if err != nil {
		return message.Origin{Host: text}
	}
	return message.OriginOf(u)
}

// isPlainHTTP reports whether a URL is known not to use TLS.
func (v variables) isPlainHTTP(address string) bool {
	text := v.originText(strings.TrimSpace(address))
	return text != "" && !strings.HasPrefix(strings.ToLower(text), "https:")
}
