package secrets

// automaton finds many lower-case ASCII keywords in one pass, in any letter
// case. It is Aho-Corasick with the failure links folded into a dense table.
type automaton struct {
	column [256]uint8
	next   []uint16 // indexed by state<<columnBits | column; ending marks a state with keywords
	ends   [][]int  // the keywords that end at each state
}

const (
	columnBits = 6
	ending     = 1 << 15
)

func newAutomaton(keywords []string) *automaton {
	a := &automaton{next: make([]uint16, 1<<columnBits, 2048<<columnBits), ends: make([][]int, 1)}
	columns := uint8(0)
	for id, keyword := range keywords {
		state := 0
		for _, c := range []byte(keyword) {
			if a.column[c] == 0 {
				columns++
				a.column[c] = columns
				if lowers[c] {
					a.column[c-'a'+'A'] = columns
				}
			}
			edge := state<<columnBits | int(a.column[c])
			if a.next[edge] == 0 {
				a.next[edge] = uint16(len(a.ends))
				a.next = append(a.next, make([]uint16, 1<<columnBits)...)
				a.ends = append(a.ends, nil)
			}
			state = int(a.next[edge])
		}
		a.ends[state] = append(a.ends[state], id)
	}
	a.foldFailures()
	return a
}

func (a *automaton) foldFailures() {
	failure := make([]int, len(a.ends))
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		for column := range 1 << columnBits {
			edge, fallback := state<<columnBits|column, uint16(0)
			if state != 0 {
				fallback = a.next[failure[state]<<columnBits|column]
			}
			child := int(a.next[edge])
			if child == 0 {
				a.next[edge] = fallback
				continue
			}
			failure[child] = int(fallback)
			a.ends[child] = append(a.ends[child], a.ends[fallback]...)
			queue = append(queue, child)
		}
	}
	for edge, state := range a.next {
		if len(a.ends[state]) > 0 {
			a.next[edge] |= ending
		}
	}
}

// each calls hit with every keyword found and the position after it.
func (a *automaton) each(text []byte, hit func(keyword, end int)) {
	next, state := a.next, uint(0)
	for i, c := range text {
		state = uint(next[state<<columnBits|uint(a.column[c])])
		if state >= ending {
			state -= ending
			for _, keyword := range a.ends[state] {
				hit(keyword, i+1)
			}
		}
	}
}
