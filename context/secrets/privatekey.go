package secrets

import (
	"bytes"

	"chatgpt-pro/internal/lazy"
)

const privateKeyRule = "private-key"

var (
	keyHeader = lazy.Regexp(`^(?i:-{4,5} ?BEGIN[ A-Z0-9_-]{0,100}?(?:PRIVATE|TESTING|STATIC) KEY(?: BLOCK| V1)? ?-{4,5}|Private-Lines: \d+)`)
	keyFooter = lazy.Regexp(`^(?i:-{4,5} ?END[ A-Z0-9_-]{0,100}?(?:PRIVATE|TESTING|STATIC) KEY(?: BLOCK| V1)? ?-{4,5})`)
	// keyGaps is what may part two lines of a key that is quoted, escaped,
	// commented out or in a diff.
	keyGaps = setOf(" \t\r\n\"'`\\,.#*>|;=-")
)

const shortestKeyLine = 20

// findPrivateKey spans a key from its header to its footer or, if it is cut
// short, to its last line. A header with no key after it is only a mention.
func findPrivateKey(text []byte, start, _ int) span {
	const preamble = 320 // room for Proc-Type, Version and Comment lines
	header := keyHeader().Find(text[start:min(len(text), start+160)])
	if header == nil {
		return span{}
	}
	body := start + len(header)
	for at := body; at < min(len(text), body+preamble) && !hasPrefixAt(text, at, "-----"); {
		end := base64Chars.skip(text, at, len(text))
		if keyLine(text[at:end]) && (at-body < 24 || end-at >= 60) {
			return span{start: start, end: keyEnd(text, end)}
		}
		at = end + 1
	}
	return span{}
}

func keyLine(run []byte) bool {
	return len(run) >= shortestKeyLine && !masked(run) && (len(run) >= 60 || !wordy(run) || bytes.Contains(run, []byte("AAAA")))
}

// keyEnd walks from the first line of a key over the others.
func keyEnd(text []byte, end int) int {
	const longestGap = 120
	for at := end; at < len(text) && at-end < longestGap && !prose(text[end:at]); {
		if footer := footerAt(text, at); footer > 0 {
			return at + footer
		}
		next := base64Chars.skip(text, at, len(text))
		// The last line is short, and so are the pieces between escaped slashes.
		if run := text[at:next]; len(run) >= 40 || keyLine(run) || len(run) > 2 && adjoins(text[end:at]) && (!wordy(run) || padding.at(text, next)) {
			end = padding.skip(text, next, 2)
		}
		at = max(next, at+1, end)
	}
	return end
}

func footerAt(text []byte, at int) (length int) {
	if !hasPrefixAt(text, at, "----") {
		return 0
	}
	return len(keyFooter().Find(text[at:min(len(text), at+160)]))
}

func adjoins(gap []byte) bool {
	return bytes.Count(gap, []byte("\n")) <= 1 && keyGaps.all(bytes.ReplaceAll(gap, []byte(`\n`), nil))
}

// prose reports whether gap has words side by side, which no key has between its lines.
func prose(gap []byte) bool {
	for i, c := range gap {
		if c == ' ' && i-lowers.skipBack(gap, i, 2) == 2 && lowers.skip(gap, i+1, 2) == i+3 && blanks.at(gap, lowers.skip(gap, i+1, 12)) {
			return true
		}
	}
	return false
}

// findPrivateKeyTail spans the lines before a footer, for an excerpt or a diff
// that starts in the middle of a key.
func findPrivateKeyTail(text []byte, footerStart, _ int) span {
	const longestGap = 64
	footer := footerAt(text, footerStart)
	if footer == 0 {
		return span{}
	}
	start := footerStart
	for at := footerStart; at > 0 && start-at < longestGap && !prose(text[at:start]) && !hasPrefixAt(text, at-5, "-----"); {
		from := base64Chars.skipBack(text, at, len(text))
		if at-from >= 60 && keyLine(text[from:at]) {
			start = from
		}
		at = min(from, at-1)
	}
	if start == footerStart {
		return span{}
	}
	return span{start: start, end: footerStart + footer}
}
