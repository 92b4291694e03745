// Package process helps to run other programs.
package process

// Tail keeps the end of what is written to it.
type Tail struct{ last []byte }

func (t *Tail) Write(p []byte) (int, error) {
	t.last = append(t.last, p...)
	t.last = t.last[max(0, len(t.last)-600):]
	return len(p), nil
}

func (t *Tail) String() string { return string(t.last) }
