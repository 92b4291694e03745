package term

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	xterm "github.com/charmbracelet/x/term"
)

// Output is a stream, together with what it is able to show. Any other
// io.Writer is treated as a pipe: it gets no styles and is never redrawn.
//
// Write passes bytes through unchanged, since stdout also carries JSON and YAML.
type Output struct {
	io.Writer
	// Profile says which styles the stream can show.
	Profile colorprofile.Profile
	// Size returns the terminal's size at this moment. It is nil unless lines may be redrawn in place.
	Size func() (columns, rows int)
}

// Detect works out what file is able to show. environ is in the form that os.Environ returns.
func Detect(file *os.File, environ []string) *Output {
	out := &Output{Writer: file, Profile: colorprofile.Detect(file, environ)}
	_, _, err := xterm.GetSize(file.Fd())
	isTerminal := err == nil
	if isTerminal && allowsRedrawing(environ) {
		out.Size = func() (int, int) { return sizeOf(file) }
	}
	return out
}

// allowsRedrawing is false in CI, which often gives a job a terminal but keeps every frame in its log.
func allowsRedrawing(environ []string) bool {
	inCI := slices.ContainsFunc(environ, func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return name == "CI" && value != ""
	})
	return !inCI && !slices.Contains(environ, "TERM=dumb")
}

// sizeOf falls back on the usual size for a terminal that reports none, as a serial console does.
func sizeOf(terminal *os.File) (columns, rows int) {
	const usualRows = 24
	columns, rows, _ = xterm.GetSize(terminal.Fd()) // both are zero after an error
	return cmp.Or(columns, Width), cmp.Or(rows, usualRows)
}

// OutputOf returns out if it is an Output, and otherwise describes it as a pipe.
func OutputOf(out io.Writer) *Output {
	if output, ok := out.(*Output); ok {
		return output
	}
	return &Output{Writer: out, Profile: colorprofile.NoTTY}
}

// HasColour reports whether the reader will see colours, so that a chart's key may rely on them.
func (o *Output) HasColour() bool { return o.Profile > colorprofile.ASCII }

// styled returns a writer to out that removes the styles which out cannot show.
func styled(out io.Writer) io.Writer {
	output := OutputOf(out)
	return &colorprofile.Writer{Forward: output.Writer, Profile: output.Profile}
}
