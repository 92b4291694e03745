package term

import (
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/sys/unix"

	"stampede/internal/testkit"
)

// openTerminal returns a new pseudo-terminal, which has no size yet.
func openTerminal(t *testing.T) *os.File {
	t.Helper()
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	testkit.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	return terminal
}

func TestDetect(t *testing.T) {
	terminal := openTerminal(t)
	file, err := os.Create(testkit.File(t, "out.txt", ""))
	testkit.NoError(t, err)
	defer file.Close()

	type abilities struct{ styles, colour, redraw bool }
	for _, c := range []struct {
		stream  *os.File
		environ string
		want    abilities
	}{
		{terminal, "TERM=xterm", abilities{styles: true, colour: true, redraw: true}},
		{terminal, "TERM=xterm CI= CIRCLE=1", abilities{styles: true, colour: true, redraw: true}},
		{terminal, "TERM=xterm NO_COLOR=1", abilities{styles: true, redraw: true}},
		{terminal, "TERM=xterm CI=true", abilities{styles: true, colour: true}},
		{terminal, "TERM=dumb", abilities{}},
		{file, "TERM=xterm", abilities{}},
		{file, "TERM=xterm CLICOLOR_FORCE=1", abilities{styles: true, colour: true}},
	} {
		out := Detect(c.stream, strings.Fields(c.environ))
		got := abilities{styles: out.Profile > colorprofile.NoTTY, colour: out.HasColour(), redraw: out.Size != nil}
		testkit.Equal(t, c.stream.Name()+" with "+c.environ, got, c.want)
	}
}

func TestSizeFollowsTheTerminal(t *testing.T) {
	terminal := openTerminal(t)
	out := Detect(terminal, []string{"TERM=xterm"})
	columns, rows := out.Size()
	testkit.Equal(t, "before it has a size", []int{columns, rows}, []int{80, 24})

	testkit.NoError(t, unix.IoctlSetWinsize(int(terminal.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: 50, Row: 7}))
	columns, rows = out.Size()
	testkit.Equal(t, "after a resize", []int{columns, rows}, []int{50, 7})
}
