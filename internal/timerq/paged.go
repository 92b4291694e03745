package timerq

const pageSize = 256

// paged is a list that grows and shrinks a page at a time, so that a million
// entries are never copied or held twice.
type paged[T any] struct {
	pages         []*[pageSize]T
	spare         *[pageSize]T // keeps a list that hovers at an edge from allocating
	first, length uint
}

func (p *paged[T]) at(i uint) *T {
	i += p.first
	return &p.pages[i/pageSize][i%pageSize]
}

func (p *paged[T]) grow() *T {
	if p.first+p.length == uint(len(p.pages))*pageSize {
		if p.spare == nil {
			p.spare = new([pageSize]T)
		}
		p.pages, p.spare = append(p.pages, p.spare), nil
	}
	p.length++
	return p.at(p.length - 1)
}

func (p *paged[T]) dropFirst() {
	var none T
	*p.at(0) = none
	p.first++
	if p.length--; p.length == 0 {
		p.first = 0
	} else if p.first == pageSize {
		p.spare, p.pages[0] = p.pages[0], nil
		p.pages, p.first = p.pages[1:], 0
	}
}

func (p *paged[T]) dropLast() {
	var none T
	p.length--
	*p.at(p.length) = none
	if last := len(p.pages) - 1; last > 0 && p.first+p.length == uint(last)*pageSize {
		p.spare, p.pages[last] = p.pages[last], nil
		p.pages = p.pages[:last]
	}
}
