// Package process isolates and ends child processes, and keeps the end of their output.
package process

const tailSize = 600

// Tail is an io.Writer that keeps the last few lines' worth of bytes. It is not safe for concurrent use.
type Tail struct{ last []byte }

func (t *Tail) Write(p []byte) (int, error) {
	t.last = append(t.last, p...)
	t.last = t.last[max(0, len(t.last)-tailSize):]
	return len(p), nil
}

func (t *Tail) String() string { return string(t.last) }
