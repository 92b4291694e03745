// Package curl runs the same commands through curl and stampede, and compares what arrives. It needs bash and curl.
package curl

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

var files = map[string]string{
	"lines.txt":   "a b&c\r\né~*\n",
	"a b+é.txt":   "x",
	"binary":      "\x00\xff\r\n\x80",
	"empty":       "",
	"etag":        "\"v1\"\n",
	"headers.txt": "A: 1\n\nB: 2\nAccept:\n",
}

// recorder keeps the requests that arrive, without the differences that docs/curl.md lists.
type recorder struct {
	mu       sync.Mutex
	requests []string
}

var (
	ownAgent = regexp.MustCompile(`^(curl/|stampede$)`)
	// Versions of curl differ in the letter case of the escapes that they add to a URL.
	escape = regexp.MustCompile(`%[0-9a-fA-F]{2}`)
)

func (rec *recorder) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	for _, name := range []string{"Stampede-Call", "Content-Length", "Expect"} {
		r.Header.Del(name)
	}
	if ownAgent.MatchString(r.UserAgent()) {
		r.Header.Set("User-Agent", "its own")
	}
	target := escape.ReplaceAllStringFunc(r.RequestURI, strings.ToUpper)
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.requests = append(rec.requests, fmt.Sprintf("%s %s %s %q %q", r.Method, r.Host, target, r.Header, body))
}

func (rec *recorder) take() []string {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	requests := rec.requests
	rec.requests = nil
	return requests
}

// commandIn returns a command that knows of no proxy and no .curlrc.
func commandIn(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LC_ALL=C.UTF-8"}
	return cmd
}

func TestStampedeSendsWhatCurlSends(t *testing.T) {
	dir := t.TempDir()
	for name, text := range files {
		testkit.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	arrived := new(recorder)
	server := httptest.NewServer(arrived)
	defer server.Close()
	for paragraph := range strings.SplitSeq(testkit.Read(t, "commands.txt"), "\n\n") {
		if strings.HasPrefix(paragraph, "#") {
			continue
		}
		t.Run(paragraph, func(t *testing.T) {
			script := testkit.File(t, "script", strings.ReplaceAll(paragraph, "URL", server.URL)+"\n")
			const rangeNotServed = 33
			harness.Run(t, commandIn(t, dir, "bash", script), 0, rangeNotServed)
			want := arrived.take()
			// stampede makes one call more than curl did, which must repeat the first request.
			calls := strconv.Itoa(len(want) + 1)
			harness.Run(t, commandIn(t, dir, harness.Binary, "run", "--targets", script, "-c", "1", "-n", calls), 0)
			testkit.Equal(t, "requests", arrived.take(), append(want, want[0]))
		})
	}
}

// Even an option that stampede ignores must consume its value, or the value would be taken for a URL.
func TestEveryOptionOfCurlIsKnownWithItsValue(t *testing.T) {
	help := harness.Run(t, commandIn(t, t.TempDir(), "curl", "--help", "all"), 0)
	options := regexp.MustCompile(`(?m)^ +(?:(-.), )?(--[\w.-]+)( [<\[])?`).FindAllStringSubmatch(help, -1)
	testkit.Between(t, "options", len(options), 200, 1000)
	for _, option := range options {
		takesValue := option[3] != ""
		for name := range strings.FieldsSeq(option[1] + " " + option[2]) {
			cmd := commandIn(t, t.TempDir(), harness.Binary, "run", "--targets", "-", "--dry-run")
			cmd.Stdin = strings.NewReader("curl " + testkit.ClosedAddress() + " " + name)
			output, _ := cmd.CombinedOutput()
			message := string(output)
			if strings.Contains(message, "is not supported: ") {
				continue
			}
			unknown := strings.Contains(message, "is not an option")
			asksForValue := strings.Contains(message, "has no value")
			if unknown || asksForValue != takesValue {
				t.Errorf("%s: %s", name, message)
			}
		}
	}
}
