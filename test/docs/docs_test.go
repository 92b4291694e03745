// Package docs runs the manual's examples against a server on loopback, and follows its links. It needs bash and curl.
//
// A page's fenced blocks are taken in order, in a folder that they share:
//
//   - A block whose first line is a comment such as "# orders.yaml" is saved as a file of that name.
//   - A block fenced as "sh" is run.
//   - A block fenced as "text output" is all that the "sh" block before it prints, on stdout and stderr together.
//   - A block fenced as "text sample" was pasted from a run whose figures vary, and is not compared.
//
// To rewrite the "text output" blocks, run make build, and then go test ./docs -update in the test folder.
package docs

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

var update = flag.Bool("update", false, `rewrite each "text output" block with what its command prints`)

const (
	commandFence = "sh"
	outputFence  = "text output"
)

// prelude makes head read all its input first. Otherwise a race would decide whether the
// command before it dies of SIGPIPE, and whether that command's stderr comes before head's output.
const prelude = `head() { command head "$@" <<<"$(cat)"; }` + "\n"

var (
	fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	fileName    = regexp.MustCompile(`^# ([\w.-]+\.\w+)\n`)
	urlHost     = regexp.MustCompile(`https?://([^/:\s'"]+)`)
)

// block is a fenced block of a page.
type block struct {
	fence      string // what follows the opening backticks
	text       string
	start, end int // the offsets of text in the page
	line       int
}

func blocksOf(page string) []block {
	var blocks []block
	for _, at := range fencedBlock.FindAllStringSubmatchIndex(page, -1) {
		blocks = append(blocks, block{
			fence: page[at[2]:at[3]],
			text:  page[at[4]:at[5]],
			start: at[4],
			end:   at[5],
			line:  strings.Count(page[:at[4]], "\n"),
		})
	}
	return blocks
}

func pagePaths(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("../../docs/*.md")
	testkit.NoError(t, err)
	return append(paths, "../../README.md")
}

// shell runs the examples of one page, with a server of its own in place of the one on the manual's ports.
type shell struct {
	t        *testing.T
	dir      string
	toServer *strings.Replacer
	toManual *strings.Replacer
	// gateWords are what shows that a command has a gate: its flags, and the names of the files that have a threshold.
	gateWords []string
}

func newShell(t *testing.T) *shell {
	t.Helper()
	hostOf := func(url string) string { return strings.Trim(strings.TrimPrefix(url, "http://"), "/") }
	url, admin := harness.Serve(t)
	return &shell{
		t:        t,
		dir:      t.TempDir(),
		toServer: strings.NewReplacer("localhost:8080", hostOf(url), "localhost:8081", hostOf(admin)),
		toManual: strings.NewReplacer(hostOf(url), "localhost:8080", hostOf(admin), "localhost:8081"),

		gateWords: []string{"--threshold", "stampede diff"},
	}
}

// localize points an example at the page's server, and stops the test if it has a URL of any other host.
func (s *shell) localize(example block) string {
	s.t.Helper()
	text := s.toServer.Replace(example.text)
	for _, host := range urlHost.FindAllStringSubmatch(text, -1) {
		if host[1] != "127.0.0.1" {
			s.t.Fatalf("line %d: an example that runs names the host %s", example.line, host[1])
		}
	}
	return text
}

func (s *shell) save(name string, file block) {
	s.t.Helper()
	testkit.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(s.localize(file)), 0o600))
	if strings.Contains(file.text, "threshold") {
		s.gateWords = append(s.gateWords, name)
	}
}

// run returns what a command prints, and stops the test if the command fails.
func (s *shell) run(command block, outputIsCompared bool) string {
	s.t.Helper()
	script := exec.CommandContext(s.t.Context(), "bash", "-euo", "pipefail", "-c", prelude+s.localize(command))
	script.Dir = s.dir
	// Nothing else is inherited, so that a proxy, a locale or a .curlrc cannot change the output.
	script.Env = []string{
		"PATH=" + filepath.Dir(harness.Binary) + ":" + os.Getenv("PATH"),
		"HOME=" + s.dir,
	}
	return s.toManual.Replace(harness.Run(s.t, script, s.exitCodes(command, outputIsCompared)...))
}

// exitCodes returns the codes that a command may exit with.
func (s *shell) exitCodes(command block, outputIsCompared bool) []int {
	hasGate := slices.ContainsFunc(s.gateWords, func(word string) bool { return strings.Contains(command.text, word) })
	switch {
	case outputIsCompared: // it may be there to show an error, and its output holds it to that
		return []int{0, 1, 2, 3}
	case hasGate: // a gate is inconclusive if a busy machine made stampede late
		return []int{0, 3}
	}
	return []int{0}
}

// runExamples runs a page's examples, and returns what was printed for each of its output blocks.
func runExamples(t *testing.T, blocks []block) map[block]string {
	t.Helper()
	sh := newShell(t)
	printed := map[block]string{}
	for i, current := range blocks {
		name := fileName.FindStringSubmatch(current.text)
		hasOutput := i+1 < len(blocks) && blocks[i+1].fence == outputFence
		switch {
		case current.fence == outputFence: // it is filled in by its command
		case name != nil:
			sh.save(name[1], current)
		case current.fence == commandFence:
			output := sh.run(current, hasOutput)
			if hasOutput {
				printed[blocks[i+1]] = output
			}
		}
	}
	return printed
}

// withFinalNewline ends output as a block must end, for its closing fence to start a line.
func withFinalNewline(output string) string {
	if output == "" || strings.HasSuffix(output, "\n") {
		return output
	}
	return output + "\n"
}

func checkExamples(t *testing.T, path string) {
	page := testkit.Read(t, path)
	blocks := blocksOf(page)
	printed := runExamples(t, blocks)

	var updated strings.Builder
	copied := 0
	for _, shown := range blocks {
		if shown.fence != outputFence {
			continue
		}
		output, hasCommand := printed[shown]
		if !hasCommand {
			t.Fatalf("line %d: the block before a %q block must be the %q block that prints it",
				shown.line, outputFence, commandFence)
		}
		output = withFinalNewline(output)
		if output != shown.text && !*update {
			t.Errorf("line %d: the page shows\n%s\nbut the command prints\n%s\nIf that is right, run go test ./docs -update.",
				shown.line, shown.text, output)
		}
		updated.WriteString(page[copied:shown.start] + output)
		copied = shown.end
	}
	updated.WriteString(page[copied:])
	if *update && updated.String() != page {
		testkit.NoError(t, os.WriteFile(path, []byte(updated.String()), 0o600))
	}
}

func TestTheExamplesRunAndPrintWhatIsShown(t *testing.T) {
	for _, path := range pagePaths(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			checkExamples(t, path)
		})
	}
}
