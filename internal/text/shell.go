package text

import "strings"

// ShellQuote returns a word as a POSIX shell must be given it, so that it stays one word of plain text.
func ShellQuote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
