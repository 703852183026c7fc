package secrets

import (
	"bytes"
	"encoding/base64"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

// readings returns each way in which raw may hold text. Secrets are ASCII in
// the main, so UTF-8, Latin-1 and binary are all read as they are.
func readings(raw []byte) [][]byte {
	views := [][]byte{raw}
	if bytes.IndexByte(raw, 0) < 0 {
		return views
	}
	if bytes.HasPrefix(raw, []byte("\xff\xfe")) || bytes.HasPrefix(raw, []byte("\xfe\xff")) {
		if decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(raw); err == nil && bytes.IndexByte(decoded, 0) < 0 {
			return append(views, decoded)
		}
	}
	return append(views, narrowed(raw))
}

// narrowed drops the NUL padding of wide characters, whatever their byte order
// and alignment. Longer runs of NULs still keep strings apart.
func narrowed(raw []byte) []byte {
	const utf16Padding, utf32Padding = 1, 3
	out := make([]byte, 0, len(raw)/2)
	nuls, previous := 0, 0
	for _, c := range raw {
		if c == 0 {
			nuls++
			continue
		}
		if nuls > utf16Padding && (nuls != utf32Padding || previous == utf16Padding) {
			out = append(out, ' ')
		}
		out = append(out, c)
		nuls, previous = 0, nuls
	}
	return out
}

const (
	shortestEncoded = 24
	deepestEncoding = 2
)

var (
	encodedChars = setOf(alphanumeric + "+/-_")
	padding      = setOf("=")
)

// detectEncoded returns the runs of base64 that hide a secret.
func detectEncoded(name string, text []byte, depth int) []span {
	var found []span
	for start := 0; depth < deepestEncoding && start+shortestEncoded <= len(text); {
		// Looking backwards from the far end steps over most text unread.
		if from := encodedChars.skipBack(text, start+shortestEncoded, shortestEncoded); from > start {
			start = from
			continue
		}
		end := encodedChars.skip(text, start, len(text))
		if readable(decodeBase64(text[start : start+shortestEncoded])) {
			end = wrappedEnd(text, start, end)
			decoded := decodeBase64(text[start:end])
			if inner := outsideMarkers(decoded, detect(name, decoded, depth+1)); len(inner) > 0 {
				found = append(found, span{start: start, end: padding.skip(text, end, 2), rule: merge(inner)[0].rule})
			}
		}
		start = end
	}
	return found
}

// wrappedEnd follows base64 that was broken into lines of one width.
func wrappedEnd(text []byte, start, end int) int {
	width := end - start
	for last := width; last == width && width >= 60 && width <= 80; {
		from := spaces.skip(text, end, 32)
		to := encodedChars.skip(text, from, width)
		after := padding.skip(text, to, 2)
		if to == from || after < len(text) && text[after] != '\n' && text[after] != '\r' && !quotes[text[after]] {
			break
		}
		last, end = to-from, to
	}
	return end
}

// decodeBase64 reads either alphabet, and keeps what precedes a fault.
func decodeBase64(encoded []byte) []byte {
	plain := make([]byte, 0, len(encoded))
	for _, c := range encoded {
		switch {
		case c == '-':
			plain = append(plain, '+')
		case c == '_':
			plain = append(plain, '/')
		case base64Chars[c]:
			plain = append(plain, c)
		}
	}
	decoded, _ := base64.RawStdEncoding.AppendDecode(nil, plain)
	return decoded
}

func readable(text []byte) bool {
	return len(text) > 0 && !slices.ContainsFunc(text, func(c byte) bool { return c > '~' || c < ' ' && !spaces[c] })
}
