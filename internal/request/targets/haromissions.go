package targets

import (
	"fmt"

	"stampede/internal/human"
)

// omission is why an entry of a recording is not replayed.
type omission int

const (
	kept omission = iota
	notHTTP
	webSocket
	tunnel
	// The user would expect those from here on to be replayed, and so is cautioned.
	deletion
	malformed
	bodyMissing
	bodyDiffers
	bodyUnverified
	bodyDecompressed
	omissionKinds
)

// omissionTexts are what is counted, and the rest of the sentence.
var omissionTexts = [omissionKinds]struct{ noun, rest string }{
	notHTTP:          {"URL", " of another scheme than http or https"},
	webSocket:        {"WebSocket", ""},
	tunnel:           {"CONNECT request", ""},
	deletion:         {"DELETE request", "; add --har-keep deletes to replay those too"},
	malformed:        {"request", " with a malformed method, URL, header, cookie or body"},
	bodyMissing:      {"request", " whose body or uploaded file was not recorded"},
	bodyDiffers:      {"request", " whose body does not have the recorded length, and so was cut short or changed"},
	bodyUnverified:   {"request", " whose binary body was saved as text, with no Content-Length to check it by"},
	bodyDecompressed: {"request", " whose compressed body was saved unpacked"},
}

// omissions counts the entries that are left out, by reason.
type omissions [omissionKinds]struct{ count, first int }

func (o *omissions) add(why omission, entry int) {
	if o[why].count == 0 || entry < o[why].first {
		o[why].first = entry
	}
	o[why].count++
}

// summary has a sentence for each reason.
func (o *omissions) summary() (notes, cautions []string) {
	for why, tally := range o {
		if tally.count == 0 {
			continue
		}
		place := "entry"
		if tally.count > 1 {
			place = "the first is entry"
		}
		text := omissionTexts[why]
		what := human.Plural(tally.count, text.noun) + text.rest
		sentence := fmt.Sprintf("left out the recording's %s (%s %d)", what, place, tally.first)
		if omission(why) < deletion {
			notes = append(notes, sentence)
		} else {
			cautions = append(cautions, sentence)
		}
	}
	return notes, cautions
}
