package report

import (
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"stampede/internal/report/term"
)

// screen is a small terminal emulator. It wraps long lines and scrolls.
// It fails the test on a control sequence that it does not know.
type screen struct {
	t             *testing.T
	columns, rows int
	lines         [][]rune // with those that have scrolled off the top
	x, y          int      // the cursor; y is an index of lines
	top           int      // the index of the first line that is in view
}

// newScreen returns a screen on which a command has been typed.
func newScreen(t *testing.T, columns, rows int) *screen {
	return &screen{t: t, columns: columns, rows: rows, lines: [][]rune{[]rune(prompt), nil}, y: 1, top: max(0, 2-rows)}
}

const prompt = "$ stampede"

func (s *screen) output() *term.Output {
	return &term.Output{Writer: s, Profile: colorprofile.ANSI, Size: func() (int, int) { return s.columns, s.rows }}
}

func (s *screen) Write(data []byte) (int, error) {
	parser := ansi.NewParser()
	for rest := string(data); rest != ""; {
		sequence, width, n, _ := ansi.DecodeSequence(rest, ansi.NormalState, parser)
		rest = rest[n:]
		switch {
		case width > 0:
			s.put([]rune(sequence)[0])
		case sequence == "\n":
			s.newLine()
		case sequence == "\r":
			s.x = 0
		case sequence == ansi.EraseLineRight:
			s.lines[s.y] = s.lines[s.y][:s.x]
		case sequence == ansi.EraseScreenBelow:
			s.lines[s.y] = s.lines[s.y][:s.x]
			s.lines = s.lines[:s.y+1]
		case ansi.HasCsiPrefix(sequence) && parser.Command() == 'A': // cursor up
			rows, _ := parser.Param(0, 1)
			s.y = max(s.top, s.y-rows)
		case ansi.HasCsiPrefix(sequence) && parser.Command() == 'm': // a style
		default:
			s.t.Errorf("unexpected control sequence %q", sequence)
		}
	}
	return len(data), nil
}

func (s *screen) put(r rune) {
	if s.x >= s.columns {
		s.newLine()
	}
	if s.x == len(s.lines[s.y]) {
		s.lines[s.y] = append(s.lines[s.y], 0)
	}
	s.lines[s.y][s.x] = r
	s.x++
}

func (s *screen) newLine() {
	s.x = 0
	s.y++
	s.top = max(s.top, s.y-s.rows+1)
	if s.y == len(s.lines) {
		s.lines = append(s.lines, nil)
	}
}

// String returns all that a user could see by scrolling back.
func (s *screen) String() string {
	lines := make([]string, len(s.lines))
	for i, line := range s.lines {
		lines[i] = strings.TrimRight(string(line), " ")
	}
	return strings.Join(lines, "\n")
}
