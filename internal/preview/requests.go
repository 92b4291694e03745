package preview

import (
	"io"

	"stampede/internal/human"
	"stampede/internal/report/term"
	"stampede/internal/request"
)

const maxRequestsShown = 20

// Requests writes what --dry-run shows of the requests, with their credentials masked.
func Requests(out io.Writer, requests *request.Set) error {
	var page term.Page
	shown := 0
	for r := range requests.All() {
		if shown == maxRequestsShown {
			page.Text("and "+human.Plural(requests.Len()-shown, "more request"), term.Faint)
			break
		}
		shown++

		heading := term.Bold(human.Plain(r.Method + " " + r.URL))
		if requests.Len() > 1 {
			heading += " (" + human.Plain(nameAndShare(r)) + ")"
		}
		page.Line(heading)
		for _, detail := range r.Details {
			page.Field("", 2, detail)
		}
	}
	return write(out, &page)
}

func nameAndShare(r request.Shown) string {
	share := human.Percent(r.Share) + " of calls"
	if r.Name == "" {
		return share
	}
	return r.Name + ", " + share
}
