// Package docs runs the manual's examples, against a server on loopback. It needs bash and curl.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

var (
	block = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
	// A block that starts with a comment such as "# orders.yaml" is a file of that name.
	fileName = regexp.MustCompile(`^# ([\w.-]+\.\w+)\n`)
	address  = regexp.MustCompile(`https?://([^/:\s'"]+)`)
	link     = regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`)
)

func pages(t *testing.T) []string {
	paths, err := filepath.Glob("../../docs/*.md")
	testkit.NoError(t, err)
	return append(paths, "../../README.md")
}

func TestTheExamplesRun(t *testing.T) {
	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			url, admin := harness.Serve(t)
			hostOf := func(url string) string { return strings.Trim(strings.TrimPrefix(url, "http://"), "/") }
			local := strings.NewReplacer("localhost:8080", hostOf(url), "localhost:8081", hostOf(admin))
			dir := t.TempDir()
			for _, found := range block.FindAllStringSubmatch(testkit.Read(t, page), -1) {
				language, text := found[1], local.Replace(found[2])
				name := fileName.FindStringSubmatch(text)
				if name == nil && language != "sh" {
					continue
				}
				for _, host := range address.FindAllStringSubmatch(text, -1) {
					if host[1] != "127.0.0.1" {
						t.Fatalf("an example that runs names %s", host[1])
					}
				}
				if name != nil {
					testkit.NoError(t, os.WriteFile(filepath.Join(dir, name[1]), []byte(text), 0o600))
					continue
				}
				script := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", text)
				script.Dir, script.Env = dir, append(os.Environ(), "PATH="+filepath.Dir(harness.Binary)+":"+os.Getenv("PATH"))
				harness.Run(t, script, 0)
			}
		})
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(testkit.Read(t, page), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(found[2], "-", "[ -]") + `$`)
			if text := testkit.Read(t, target); found[2] != "" && !heading.MatchString(text) {
				t.Errorf("%s: %s has no heading %s", page, target, found[2])
			}
		}
	}
}
