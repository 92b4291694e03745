package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"stampede/internal/coding"
	"stampede/internal/message"
)

var (
	errTooLarge = errors.New("the body is larger than the 16 MiB that checks read")
	errCorrupt  = errors.New("the body is not what its Content-Encoding says")
)

// Checker judges one response at a time. Reusing one saves allocating.
// It is not safe for concurrent use.
type Checker struct {
	// StatusOnly says that responses have no real header or body, and that checks of those are to hold.
	StatusOnly bool

	inflated inflatedBody
}

// Judge reports whether a response is a success, and if a check is why not, says
// which. Unless a check says otherwise, the status must be a success. A status!=
// check only takes statuses away from those.
func (k *Checker) Judge(checks Set, response *message.Response) (succeeded bool, failed string) {
	status := response.Outcome
	if len(checks) == 0 {
		return status.IsSuccess(), ""
	}
	if !status.IsStatus() || !status.IsSuccess() && !slices.ContainsFunc(checks, listsStatuses) {
		return false, ""
	}
	var body content // decoded when a check first needs it
	for i := range checks {
		c := &checks[i]
		if k.StatusOnly && c.subject != statusSubject {
			continue
		}
		if c.needsBody() && !body.decoded {
			text, err := k.decode(response)
			if err != nil {
				return false, err.Error()
			}
			body = content{text: text, decoded: true}
		}
		if !c.holds(response, &body) {
			return false, c.label
		}
	}
	return true, ""
}

// Text returns a response's body, decompressed if it can be. It is valid until the checker's next use.
func (k *Checker) Text(response *message.Response) []byte {
	text, _ := k.decode(response)
	return text
}

// decode returns the plain body. If that cannot be checked, it returns what there is of it, and the reason.
func (k *Checker) decode(response *message.Response) ([]byte, error) {
	switch {
	case response.BodyBytes > message.MaxKept:
		return response.Body, errTooLarge
	case len(response.Encoding) == 0 || len(response.Body) == 0:
		return response.Body, nil
	}
	codings, err := coding.Parse(response.Encoding)
	if err != nil {
		return response.Body, err
	}
	k.inflated.text = message.Emptied(k.inflated.text)
	err = codings.Decode(&k.inflated, bytes.NewReader(response.Body))
	if err != nil && !errors.Is(err, errTooLarge) {
		return response.Body, errCorrupt
	}
	return k.inflated.text, err
}

// inflatedBody takes in a body as it is decompressed, up to the size that checks read.
type inflatedBody struct{ text []byte }

func (b *inflatedBody) Write(part []byte) (int, error) {
	if len(b.text)+len(part) > message.MaxKept {
		return 0, errTooLarge
	}
	b.text = append(b.text, part...)
	return len(part), nil
}

// content is a plain body that is being checked.
type content struct {
	text      []byte
	decoded   bool
	validated bool
	validJSON bool
}

// isJSON comes before any lookup, since gjson would find fields in a broken document.
func (c *content) isJSON() bool {
	if !c.validated {
		c.validated = true
		c.validJSON = json.Valid(c.text)
	}
	return c.validJSON
}
