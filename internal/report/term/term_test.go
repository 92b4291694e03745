package term

import (
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"stampede/internal/testkit"
)

func printed(t *testing.T, p *Page) string {
	t.Helper()
	var out strings.Builder
	testkit.NoError(t, p.Print(&out))
	return out.String()
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"":                 nil,
		"one two three":    {"one two", "three"},
		"use --dry-run":    {"use", "--dry-run"},
		"a 0123456789abc":  {"a", "012345678", "9abc"},
		"日本語 日本語":          {"日本語", "日本語"},
		"a\n\t b \x1b[2Jc": {"a b \uFFFD[2Jc"},
	} {
		testkit.Equal(t, text, Wrap(text, 9), want)
	}
}

func TestAFieldWrapsBesideItsLabel(t *testing.T) {
	word := strings.Repeat("x", 40)
	var p Page
	p.Field(Bold("label"), 8, word+" "+word)
	p.Field("too long", 8, "text")
	testkit.Equal(t, "page", printed(t, &p), "label   "+word+"\n        "+word+"\ntoo long\n        text\n")
}

func TestATableAlignsWhatTheReaderSees(t *testing.T) {
	var p Page
	p.Table(1, nil)
	p.Table(1, [][]string{{"name", "n", ""}, {Good("日本語"), "1", ""}, {"a", Bad("100"), "ok"}})
	testkit.Equal(t, "table", printed(t, &p), "name      n\n日本語    1\na       100  ok\n")
}

func TestATableThatIsTooWideHasNarrowGaps(t *testing.T) {
	for width, gap := range map[int]string{39: "  ", 40: " "} {
		cell := strings.Repeat("x", width)
		var p Page
		p.Table(1, [][]string{{cell, cell}})
		testkit.Equal(t, "table", printed(t, &p), cell+gap+cell+"\n")
	}
}

func TestBlocksStackIntoABar(t *testing.T) {
	for share, want := range map[float64]string{0: "  ", 0.0001: "▁ ", 0.25: "▄ ", 0.5: "█ ", 0.75: "█▄", 1: "██", 2: "██"} {
		testkit.Equal(t, "from the bottom up", Block(share, 0, 2)+Block(share, 1, 2), want)
	}
}

func TestAPageIsPrintedWithTheStylesThatItsOutputCanShow(t *testing.T) {
	var p Page
	p.Line(Bold("a") + Bad("b"))
	for profile, want := range map[colorprofile.Profile]string{
		colorprofile.NoTTY: "ab\n",
		colorprofile.ASCII: Bold("a") + "\x1b[mb\x1b[m\n",
		colorprofile.ANSI:  p.String(),
	} {
		var out strings.Builder
		testkit.NoError(t, p.Print(&Output{Writer: &out, Profile: profile}))
		testkit.Equal(t, profile.String(), out.String(), want)
	}
}

func TestOnlyTheOutputDecidesOnColour(t *testing.T) {
	t.Setenv("CLICOLOR_FORCE", "1")
	var p Page
	p.Line(Bad("a"))
	testkit.Equal(t, "page", printed(t, &p), "a\n")
}

func TestDataPassesThroughAnOutputUnchanged(t *testing.T) {
	const data = "\x1b[1m\x00\xff\x9b"
	var out strings.Builder
	_, err := OutputOf(&out).Write([]byte(data))
	testkit.NoError(t, err)
	testkit.Equal(t, "data", out.String(), data)
}
