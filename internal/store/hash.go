package store

import (
	"crypto/sha256"
	"encoding/hex"
)

// Hash returns the SHA-256 of data in hex, as every record gives it.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
