package bundle

import (
	"bytes"
	"math/bits"
	"sync"
)

// Fresh memory costs more than reading into it, so buffers of up to 1 MiB are used again, by powers of two.
var spareBuffers [21]sync.Pool

func borrowBuffer(size int64) *bytes.Buffer {
	class := bits.Len64(uint64(size - 1))
	if class >= len(spareBuffers) {
		return bytes.NewBuffer(make([]byte, 0, size))
	}
	if spare, ok := spareBuffers[class].Get().(*bytes.Buffer); ok {
		return spare
	}
	return bytes.NewBuffer(make([]byte, 0, 1<<class))
}

// release ends the life of the bytes that were read for e, and of any slice of them.
func (e *entry) release() {
	if e.buffer == nil {
		return
	}
	if class := bits.Len(uint(e.buffer.Cap())) - 1; class < len(spareBuffers) {
		e.buffer.Reset()
		spareBuffers[class].Put(e.buffer)
	}
	e.buffer = nil
}
