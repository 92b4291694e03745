package targets

import (
	"fmt"

	"stampede/internal/human"
)

// omission is why an entry of a recording is not replayed.
type omission int

const (
	kept omission = iota // the entry is replayed
	notHTTP
	webSocket
	tunnel
	deletion
	malformed
	bodyMissing
	bodyDiffers
	bodyUnverified
	bodyDecompressed
	omissionKinds
)

// isSurprising reports whether the user would expect the entry to be replayed, and so needs a caution and not a note.
func (o omission) isSurprising() bool { return o >= deletion }

// omissionTexts has the parts of the sentence that explains each omission: what is counted, and what sets it apart.
var omissionTexts = [omissionKinds]struct{ noun, qualifier string }{
	notHTTP:          {"URL", " with a scheme other than http or https"},
	webSocket:        {"WebSocket", ""},
	tunnel:           {"CONNECT request", ""},
	deletion:         {"DELETE request", ""},
	malformed:        {"request", " with a malformed method, URL, header, cookie or body"},
	bodyMissing:      {"request", " whose body or uploaded file was not recorded"},
	bodyDiffers:      {"request", " whose body does not have the recorded length, and so was cut short or changed"},
	bodyUnverified:   {"request", " whose binary body was saved as text, with no Content-Length to check it against"},
	bodyDecompressed: {"request", " whose body was sent compressed but saved decompressed"},
}

// omissions counts the entries that are left out, by reason.
type omissions [omissionKinds]struct{ count, firstEntry int }

func (o *omissions) add(why omission, entry int) {
	if o[why].count == 0 || entry < o[why].firstEntry {
		o[why].firstEntry = entry
	}
	o[why].count++
}

// explain adds a note or a caution to file for each reason.
func (o *omissions) explain(file *File) {
	for why, tally := range o {
		if tally.count == 0 {
			continue
		}
		place := fmt.Sprintf("entry %d", tally.firstEntry)
		if tally.count > 1 {
			place = "the first is " + place
		}
		text := omissionTexts[why]
		what := human.Plural(tally.count, text.noun) + text.qualifier
		sentence := fmt.Sprintf("left out the recording's %s (%s)", what, place)
		if omission(why) == deletion {
			sentence += "; add --har-keep deletes to replay DELETE requests too"
		}
		if omission(why).isSurprising() {
			file.caution(sentence)
		} else {
			file.note(sentence)
		}
	}
}
