package timerq

const pageSize = 256

// line is a queue that grows and shrinks a page at a time, so that a million
// entries are never copied or held twice.
type line[T any] struct {
	pages         []*[pageSize]T
	spare         *[pageSize]T // keeps it from allocating
	first, length uint
}

func (l *line[T]) at(i uint) *T {
	i += l.first
	return &l.pages[i/pageSize][i%pageSize]
}

func (l *line[T]) grow() *T {
	if l.first+l.length == uint(len(l.pages))*pageSize {
		if l.spare == nil {
			l.spare = new([pageSize]T)
		}
		l.pages, l.spare = append(l.pages, l.spare), nil
	}
	l.length++
	return l.at(l.length - 1)
}

func (l *line[T]) dropFirst() {
	var none T
	*l.at(0) = none
	l.first++
	l.length--
	if l.length == 0 {
		l.first = 0
	} else if l.first == pageSize {
		l.spare, l.pages[0] = l.pages[0], nil
		l.pages, l.first = l.pages[1:], 0
	}
}
