package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

var (
	codeSpan = regexp.MustCompile("`[^`\n]*`")
	// linkTarget matches an inline link or image, or the definition of a reference.
	linkTarget  = regexp.MustCompile(`(?m)(?:\]\(|^\[[^\]]+\]: +)([^)\s]+)`)
	urlScheme   = regexp.MustCompile(`^[a-z]+:`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// relativeLinks returns the targets of a page's links that have no scheme. Code holds no links.
func relativeLinks(page string) []string {
	prose := codeSpan.ReplaceAllString(fencedBlock.ReplaceAllString(page, ""), "code")
	var targets []string
	for _, found := range linkTarget.FindAllStringSubmatch(prose, -1) {
		if !urlScheme.MatchString(found[1]) {
			targets = append(targets, found[1])
		}
	}
	return targets
}

// anchorsOf returns the anchors that GitHub gives to a page's headings.
func anchorsOf(page string) []string {
	var anchors []string
	for _, found := range heading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
		base := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-")
		anchor := base
		for n := 1; slices.Contains(anchors, anchor); n++ {
			anchor = fmt.Sprintf("%s-%d", base, n)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}

func TestEveryRelativeLinkResolves(t *testing.T) {
	for _, path := range pagePaths(t) {
		for _, link := range relativeLinks(testkit.Read(t, path)) {
			file, anchor, hasAnchor := strings.Cut(link, "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			_, err := os.Stat(target)
			switch {
			case err != nil:
				t.Errorf("%s links to %s: %v", path, link, err)
			case hasAnchor && !slices.Contains(anchorsOf(testkit.Read(t, target)), anchor):
				t.Errorf("%s links to %s, but no heading there has that anchor", path, link)
			}
		}
	}
}

func TestLinksAndAnchorsAreReadAsGitHubReadsThem(t *testing.T) {
	page := strings.Join([]string{
		"# Using `--once`, and HTTP/2",
		"[`a`](a.md#b) ![c](c.svg) [d](https://example.com/) `[e](e.md)`",
		"```yaml",
		"# orders.yaml",
		"[f](f.md)",
		"```",
		"## Limits",
		"## Limits",
		"[g]: #limits-1",
	}, "\n")
	testkit.Equal(t, "links", strings.Join(relativeLinks(page), " "), "a.md#b c.svg #limits-1")
	testkit.Equal(t, "anchors", strings.Join(anchorsOf(page), " "), "using---once-and-http2 limits limits-1")
}
