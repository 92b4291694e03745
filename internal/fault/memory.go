package fault

// Remembered is the least number of recent calls that the server can recall.
const Remembered = 100_000

// memory maps calls to values, and forgets the oldest half when it is full.
type memory[V any] struct{ young, old map[uint64]V }

func (m *memory[V]) put(call uint64, value V) {
	if call == 0 {
		return
	}
	if m.young == nil || len(m.young) >= Remembered {
		m.young, m.old = map[uint64]V{}, m.young
	}
	m.young[call] = value
}

func (m *memory[V]) take(call uint64) (value V, found bool) {
	for _, generation := range [...]map[uint64]V{m.young, m.old} {
		if value, found = generation[call]; found {
			delete(generation, call)
			break
		}
	}
	return value, found
}
