// Package human writes numbers, times and lists for people to read.
package human

// None stands for a figure that has no data.
const None = "-"

// Or formats a figure, or returns None if it is nil.
func Or(x *float64, format func(float64) string) string {
	if x == nil {
		return None
	}
	return format(*x)
}

// Word returns a word, or None if it is nil.
func Word[T ~string](word *T) string {
	if word == nil {
		return None
	}
	return string(*word)
}
