package human

import "fmt"

// Lines collects the sentences that apply.
type Lines []string

// Add formats a line as fmt.Sprintf does, and keeps it only if it applies.
func (l *Lines) Add(applies bool, format string, args ...any) {
	if applies {
		*l = append(*l, fmt.Sprintf(format, args...))
	}
}
