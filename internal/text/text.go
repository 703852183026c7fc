// Package text turns the bytes of a user's file into UTF-8, quotes it for Markdown or a shell, and words a count.
package text

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The reasons why bytes are not text.
var (
	ErrBinary  = errors.New("it holds NUL bytes, so it is binary or UTF-16 without a byte order mark")
	errNotUTF8 = errors.New("it is neither UTF-8 nor UTF-16 with a byte order mark")
)

// Decode returns raw as UTF-8, honouring and dropping a byte order mark.
func Decode(raw []byte) ([]byte, error) { return DecodeInto(make([]byte, len(raw)), raw) }

// DecodeInto is Decode that uses the memory of spare, if that is enough.
func DecodeInto(spare, raw []byte) ([]byte, error) {
	decoded, _, err := transform.Append(unicode.BOMOverride(transform.Nop), spare[:0], raw)
	switch {
	case bytes.IndexByte(decoded, 0) >= 0:
		return nil, ErrBinary
	case err != nil || !utf8.Valid(decoded):
		return nil, errNotUTF8
	}
	return decoded, nil
}

// Fence returns a code fence that is longer than any run of backticks in content.
func Fence(content []byte) string {
	longest := 2
	for {
		start := bytes.IndexByte(content, '`')
		if start < 0 {
			return strings.Repeat("`", longest+1)
		}
		rest := bytes.TrimLeft(content[start:], "`")
		longest = max(longest, len(content)-start-len(rest))
		content = rest
	}
}

// Fenced returns content as a code block that it cannot close.
func Fenced(content string) string {
	fence := Fence([]byte(content))
	return fence + "\n" + strings.TrimSuffix(content, "\n") + "\n" + fence
}

// Length counts as JavaScript and the site do, in UTF-16 units.
func Length(content string) (units int) {
	for _, r := range content {
		units += utf16.RuneLen(r)
	}
	return units
}

// CountLines counts a last line that has no newline too.
func CountLines(content []byte) int {
	if len(content) == 0 {
		return 0
	}
	return bytes.Count(content[:len(content)-1], []byte("\n")) + 1
}
