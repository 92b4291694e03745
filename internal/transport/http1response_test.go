package transport

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"stampede/internal/message"
	"stampede/internal/testkit"
)

var wholeResponses = []string{
	"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok",
	"HTTP/1.1 200\nContent-Length:2\n\nok",
	"HTTP/1.1   200 OK\r\ncontent-length: 2\r\nCONTENT-LENGTH: 2\r\n\r\nok",
	"HTTP/1.1 200 OK\r\nContent-Length:\r\n 2\r\nX: a\r\n\tb\r\n\r\nok",
	"HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\nContent-Length: 99\r\n\r\n" +
		"2;x=y\r\nok\r\nA \r\n0123456789\r\n0\r\nT: v\r\n\r\n",
	"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nRetry-After: 9\r\n\r\n" +
		"HTTP/1.1 503 Busy\r\nRetry-After: 3\r\nContent-Length: 0\r\n\r\n",
	"HTTP/1.1 204 No Content\r\nContent-Length: 5\r\n\r\n",
	"HTTP/1.1 304 Not Modified\r\nTransfer-Encoding: chunked\r\n\r\n",
	"HTTP/1.1 101 Switching Protocols\r\nUpgrade: x\r\n\r\n",
	"HTTP/1.0 200 OK\r\n\r\nuntil the end",
	"HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\nTransfer-Encoding: chunked\r\nContent-Length: 2\r\n\r\nok",
	"HTTP/1.1 200 OK\r\nConnection: x, CLOSE\r\nContent-Length: 0\r\n\r\n",
	"HTTP/1.1 999 \r\nSet-Cookie: " + strings.Repeat("x", 3*readBufferSize) +
		"\r\nContent-Length: 9000\r\n\r\n" + strings.Repeat("y", 9000),
}

// reading is what two readers of one response must agree on.
type reading struct {
	status     int
	body, left int64
	closes     bool
}

func readWithNetHTTP(data []byte, method string) (reading, error) {
	in := bufio.NewReader(bytes.NewReader(data))
	for {
		response, err := http.ReadResponse(in, &http.Request{Method: method})
		if err != nil {
			return reading{}, err
		}
		if response.StatusCode < 100 || !strings.HasPrefix(response.Proto, "HTTP/1.") || !isDigit(response.Status[0]) {
			return reading{}, errors.ErrUnsupported // net/http takes these, but they are not HTTP/1.x
		}
		if response.StatusCode < 200 && response.StatusCode != http.StatusSwitchingProtocols {
			continue
		}
		body, err := io.Copy(io.Discard, response.Body)
		left, _ := io.Copy(io.Discard, in)
		return reading{response.StatusCode, body, left, response.Close || response.StatusCode < 200}, err
	}
}

func readOurs(source io.Reader, method string) (reading, error) {
	var r responseReader
	in := bufio.NewReaderSize(source, readBufferSize)
	r.begin(&message.Request{Method: method})
	err := r.readHead(in)
	if err == nil {
		err = r.readBody()
	}
	_ = r.finish(new(message.Response), err) // net/http has no view on what a body says
	left, _ := io.Copy(io.Discard, in)
	return reading{r.status, r.bodyBytes, left, r.closes}, err
}

func FuzzResponsesAgainstNetHTTP(f *testing.F) {
	for _, response := range wholeResponses {
		f.Add([]byte(response), false)
		f.Add([]byte(response), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, head bool) {
		method := map[bool]string{false: http.MethodGet, true: http.MethodHead}[head]
		want, theirErr := readWithNetHTTP(data, method)
		for _, source := range []io.Reader{bytes.NewReader(data), iotest.OneByteReader(bytes.NewReader(data))} {
			got, err := readOurs(source, method)
			switch {
			case theirErr == nil:
				testkit.NoError(t, err)
				if head { // net/http closes when a body would have had no length; there is no need
					got.closes = got.closes || want.closes
				}
				testkit.Equal(t, "reading", got, want)
			case errors.Is(theirErr, io.ErrUnexpectedEOF) && err == nil:
				t.Fatalf("a response that is cut short was read as %+v", got)
			}
		}
	})
}

func TestTheSeedResponsesAreWhole(t *testing.T) {
	for _, response := range wholeResponses {
		_, err := readWithNetHTTP([]byte(response), http.MethodGet)
		testkit.NoError(t, err)
	}
}

func TestAResponseCutAnywhereIsAFailure(t *testing.T) {
	for _, response := range wholeResponses {
		if strings.HasSuffix(response, "until the end") {
			continue // nothing says where this one ends
		}
		for end := 0; end < len(response); end += 1 + end/200 {
			if _, err := readOurs(strings.NewReader(response[:end]), http.MethodGet); err == nil {
				t.Fatalf("%q was read as whole", response[:end])
			}
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestAnEndlessHeadIsRefused(t *testing.T) {
	var r responseReader
	err := r.readHead(bufio.NewReader(io.MultiReader(strings.NewReader("HTTP/1.1 200 OK\r\nX: "), endless('x'))))
	testkit.ErrorContains(t, err, "10 MiB")
}
