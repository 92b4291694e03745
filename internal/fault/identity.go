package fault

import (
	"hash/maphash"
	"net/http"

	"stampede/internal/message"
)

// callHeaders are those that say which call a request is an attempt of. The first that is present counts.
var callHeaders = [...]string{message.IdempotencyKey, message.CallHeader, "X-Request-Id"}

// HashSeed is for the hashes that stand for calls. Only whether two are equal matters, so it changes no result.
var HashSeed = maphash.MakeSeed()

// SetMethod takes in the request's method.
func (r *Request) SetMethod(method string) {
	r.Write = message.IsWrite(method)
	r.IsHead = method == http.MethodHead
}

// IdentifyByHeader works out which call r is an attempt of, given a way to look up
// its headers. It is false if none of them says.
func (r *Request) IdentifyByHeader(header func(name string) string) bool {
	for _, name := range callHeaders {
		if value := header(name); value != "" {
			r.Call = maphash.String(HashSeed, value)
			r.Named = true
			r.Keyed = name == message.IdempotencyKey
			return true
		}
	}
	return false
}

// IdentifyByContent takes all requests that are the same, and come from one sender, to be attempts of one call.
// body is a hash made with HashSeed.
func (r *Request) IdentifyByContent(sender, method, target string, body uint64) {
	r.Call = maphash.Comparable(HashSeed, [...]string{sender, method, target}) ^ body
}
