package tokens

import (
	"bytes"
	"unicode/utf8"
)

const (
	// A piece longer than window is merged a window at a time. Tokens that end in
	// the last overlap bytes are merged again with what follows. A token has at
	// most 128 bytes, and a cut disturbs only the few tokens next to it.
	window  = 16 << 10
	overlap = 2 << 10
	// Up to this length, searching for the best pair is faster than a heap.
	scanLimit = 48
)

// A merger does byte-pair encoding: starting from single bytes, it joins the two
// neighbours that make the token of lowest rank, leftmost first, until none do.
// Its slices are indexed by the offset at which a part starts.
type merger struct {
	vocab      *vocabulary
	next, prev []int32
	ranks      []uint32 // of a part joined with the next
	queue      minHeap  // rank<<32 | offset; stale if ranks disagrees
}

func (m *merger) countPiece(piece []byte) int {
	if len(piece) > window || !utf8.Valid(piece) {
		return m.countWindows(piece)
	}
	if m.vocab.rank(piece) != noRank {
		return 1
	}
	m.merge(piece)
	tokens, _ := m.tokensWithin(len(piece))
	return tokens
}

func (m *merger) countWindows(piece []byte) int {
	var pending, previous []byte
	var total, tokens, used int
	for {
		for len(piece) > 0 && len(pending) < window {
			r, width := utf8.DecodeRune(piece)
			pending, piece = utf8.AppendRune(pending, r), piece[width:]
		}
		if len(piece) == 0 {
			break
		}
		if !bytes.Equal(pending, previous) { // a run of one character repeats its window
			m.merge(pending)
			tokens, used = m.tokensWithin(window - overlap)
			previous = append(previous[:0], pending...)
		}
		total += tokens
		pending = append(pending[:0], pending[used:]...)
	}
	if total == 0 && m.vocab.rank(pending) != noRank {
		return 1
	}
	m.merge(pending)
	tokens, _ = m.tokensWithin(len(pending))
	return total + tokens
}

// tokensWithin counts the merged tokens that end by limit, and says where the last ends.
func (m *merger) tokensWithin(limit int) (tokens, end int) {
	for end < limit && int(m.next[end]) <= limit {
		tokens, end = tokens+1, int(m.next[end])
	}
	return tokens, end
}

func (m *merger) merge(piece []byte) {
	m.next, m.prev, m.ranks, m.queue = m.next[:0], m.prev[:0], m.ranks[:0], m.queue[:0]
	for i := range int32(len(piece)) {
		m.next, m.prev, m.ranks = append(m.next, i+1), append(m.prev, i-1), append(m.ranks, noRank)
	}
	for i := range int32(len(piece)) {
		m.rate(piece, i)
	}
	for left := m.best(); left >= 0; left = m.best() {
		right := m.next[left]
		after := m.next[right]
		m.next[left], m.ranks[right] = after, noRank
		if int(after) < len(piece) {
			m.prev[after] = left
		}
		m.rate(piece, left)
		if left > 0 {
			m.rate(piece, m.prev[left])
		}
	}
}

// rate records the rank of the part at left joined with the next.
func (m *merger) rate(piece []byte, left int32) {
	rank := uint32(noRank)
	if right := m.next[left]; int(right) < len(piece) {
		rank = m.vocab.rank(piece[left:m.next[right]])
	}
	m.ranks[left] = rank
	if rank != noRank && len(piece) > scanLimit {
		m.queue.push(uint64(rank)<<32 | uint64(left))
	}
}

// best returns the part to join with the next, or -1 if there is none.
func (m *merger) best() int32 {
	if len(m.ranks) <= scanLimit {
		best, lowest := -1, uint32(noRank)
		for i, rank := range m.ranks {
			if rank < lowest {
				best, lowest = i, rank
			}
		}
		return int32(best)
	}
	for len(m.queue) > 0 {
		entry := m.queue.pop()
		if left := int32(entry); m.ranks[left] == uint32(entry>>32) {
			return left
		}
	}
	return -1
}

// minHeap stands in for container/heap, which allocates for every push.
type minHeap []uint64

func (h *minHeap) push(value uint64) {
	*h = append(*h, value)
	heap, i := *h, len(*h)-1
	for ; i > 0 && heap[(i-1)/2] > value; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = value
}

func (h *minHeap) pop() uint64 {
	heap, last := *h, len(*h)-1
	top, value, i := heap[0], heap[last], 0
	for child := 1; child < last; child = 2*i + 1 {
		if heap[child+1] < heap[child] {
			child++
		}
		if value <= heap[child] {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i], *h = value, heap[:last]
	return top
}
