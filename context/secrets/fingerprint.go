package secrets

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
)

const (
	fingerprintBytes = 5
	guessableLength  = 20 // from this length on, a value is taken to be past guessing
	stretchRounds    = 10_000
	maxStretched     = 1000 // bounds the time spent on a dump of passwords
)

// fingerprints remembers one text's fingerprints. Those of short values are
// stretched, so that testing guesses against a receipt is slow.
type fingerprints struct {
	stretched map[string]string
}

func (f *fingerprints) of(rule string, value []byte) string {
	key := rule + "\x00" + string(value)
	if len(value) >= guessableLength {
		sum := sha256.Sum256([]byte(key))
		return hex.EncodeToString(sum[:fingerprintBytes])
	}
	if known, ok := f.stretched[key]; ok || len(f.stretched) >= maxStretched {
		return known
	}
	sum, err := pbkdf2.Key(sha256.New, key, []byte("chatgpt-pro secret fingerprint"), stretchRounds, sha256.Size)
	if err != nil {
		return "" // cannot be allowed, so the finding stands
	}
	if f.stretched == nil {
		f.stretched = map[string]string{}
	}
	f.stretched[key] = hex.EncodeToString(sum[:fingerprintBytes])
	return f.stretched[key]
}
