// Package text turns the bytes of a user's file into UTF-8.
package text

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The reasons why bytes are not text.
var (
	ErrBinary  = errors.New("it holds NUL bytes, so it is binary or UTF-16 without a byte order mark")
	ErrNotUTF8 = errors.New("it is neither UTF-8 nor UTF-16 with a byte order mark")
)

// Decode returns raw as UTF-8, honouring and dropping a byte order mark.
func Decode(raw []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	switch {
	case bytes.IndexByte(decoded, 0) >= 0:
		return nil, ErrBinary
	case err != nil || !utf8.Valid(decoded):
		return nil, ErrNotUTF8
	}
	return decoded, nil
}
