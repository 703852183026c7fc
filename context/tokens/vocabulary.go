package tokens

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

const (
	vocabTokens = 199_998
	vocabBytes  = 1_400_000
	slotBits    = 19
	rankBits    = 18
	rankMask    = 1<<rankBits - 1
	noRank      = math.MaxUint32
	scatter     = 0x9E3779B97F4A7C15 // 2^64 over the golden ratio
)

// A vocabulary maps a token's bytes to its rank. It is an open-addressing table
// without pointers: a Go map takes several times as long to build.
type vocabulary struct {
	text   []byte                // all tokens, in order of rank
	starts []uint32              // token r is text[starts[r]:starts[r+1]]
	slots  [1 << slotBits]uint32 // hash bits above rank+1, or 0 if free
	pairs  [1 << 16]uint32       // rank+1 of each two-byte token
}

var o200k = sync.OnceValue(func() *vocabulary {
	v, err := loadVocabulary()
	if err != nil {
		panic("tokens: the vocabulary built into this program is damaged: " + err.Error())
	}
	return v
})

// loadVocabulary reads lines of "base64 rank", which come in order of rank.
func loadVocabulary() (*vocabulary, error) {
	file, err := assets.Assets.Open("o200k_base.tiktoken")
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	v := &vocabulary{text: make([]byte, 0, vocabBytes), starts: make([]uint32, 1, vocabTokens+1)}
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		encoded, _, _ := bytes.Cut(lines.Bytes(), []byte{' '})
		if v.text, err = base64.StdEncoding.AppendDecode(v.text, encoded); err != nil {
			return nil, err
		}
		v.starts = append(v.starts, uint32(len(v.text)))
	}
	for rank := range uint32(len(v.starts) - 1) {
		v.index(rank)
	}
	return v, lines.Err()
}

func (v *vocabulary) token(rank uint32) []byte {
	return v.text[v.starts[rank]:v.starts[rank+1]]
}

func (v *vocabulary) index(rank uint32) {
	token := v.token(rank)
	if len(token) == 2 {
		v.pairs[binary.LittleEndian.Uint16(token)] = rank + 1
		return
	}
	slot, tag := hash(token)
	for v.slots[slot] != 0 {
		slot = (slot + 1) % (1 << slotBits)
	}
	v.slots[slot] = tag | (rank + 1)
}

// rank returns noRank if b is not a token.
func (v *vocabulary) rank(b []byte) uint32 {
	if len(b) == 2 {
		return v.pairs[binary.LittleEndian.Uint16(b)] - 1 // 0 wraps to noRank
	}
	for slot, tag := hash(b); v.slots[slot] != 0; slot = (slot + 1) % (1 << slotBits) {
		entry := v.slots[slot]
		if rank := entry&rankMask - 1; entry&^rankMask == tag && bytes.Equal(v.token(rank), b) {
			return rank
		}
	}
	return noRank
}

func hash(b []byte) (slot, tag uint32) {
	h := uint64(len(b))
	for ; len(b) >= 8; b = b[8:] {
		h = (h ^ binary.LittleEndian.Uint64(b)) * scatter
		h ^= h >> 32
	}
	for _, c := range b {
		h = (h<<8 | h>>56) ^ uint64(c)
	}
	h *= scatter
	return uint32(h >> (64 - slotBits)), uint32(h>>13) &^ rankMask
}
