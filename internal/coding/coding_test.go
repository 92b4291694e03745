package coding

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"stampede/internal/testkit"
)

var plain = []byte(strings.Repeat("data: one more event\n\n", 2000))

func decode(t *testing.T, header string, encoded io.Reader) ([]byte, error) {
	t.Helper()
	codings, err := Parse([]byte(header))
	testkit.NoError(t, err)
	var out bytes.Buffer
	err = codings.Decode(&out, encoded)
	return out.Bytes(), err
}

func TestCodingsAreUndoneInReverse(t *testing.T) {
	for _, inner := range testkit.Codings {
		for _, outer := range testkit.Codings {
			header := inner.Name + ", identity," + outer.Name
			got, err := decode(t, header, iotest.OneByteReader(bytes.NewReader(outer.Encode(inner.Encode(plain)))))
			testkit.Equal(t, header, []any{bytes.Equal(got, plain), err}, []any{true, nil})
		}
	}
}

func TestABodyCutAnywhereIsAnErrorAndSpoilsNoLaterOne(t *testing.T) {
	for _, coding := range testkit.Codings {
		encoded := coding.Encode(plain)
		for end := 1; end < len(encoded); end++ {
			if _, err := decode(t, coding.Name, bytes.NewReader(encoded[:end])); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%s cut at %d of %d: %v", coding.Name, end, len(encoded), err)
			}
			got, err := decode(t, coding.Name, bytes.NewReader(encoded))
			testkit.Equal(t, coding.Name, []any{bytes.Equal(got, plain), err}, []any{true, nil})
		}
	}
}

func TestOtherCodingsAreUnknown(t *testing.T) {
	for _, header := range []string{"compress", "gzip, dcb", "br,br,br,br"} {
		_, err := Parse([]byte(header))
		testkit.Equal(t, header, err, ErrUnknown)
	}
}

// readerFunc lets a test see when input is asked for.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestAGzipMemberIsWrittenBeforeTheNextIsRead(t *testing.T) {
	gzip := testkit.Codings[0]
	var out bytes.Buffer
	first := bytes.NewReader(gzip.Encode([]byte("one ")))
	second := bytes.NewReader(gzip.Encode([]byte("two")))
	codings, _ := Parse([]byte(gzip.Name))
	readSecond := readerFunc(func(p []byte) (int, error) {
		testkit.Contains(t, out.String(), "one")
		return second.Read(p)
	})
	testkit.NoError(t, codings.Decode(&out, io.MultiReader(first, readSecond)))
	testkit.Equal(t, "text", out.String(), "one two")
}
