// Package read lists, reads, searches and compares a workspace's visible files.
// A file is redacted whole before it is sliced, matched or compared.
package read

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/workspace"
)

const (
	maxFileBytes = 16 << 20
	maxPattern   = 1000
)

// fitting returns as many of the first items as one page holds.
func fitting[T any](items []T) []T {
	room := workspace.PageBytes
	for i, item := range items {
		if room -= workspace.JSONSize(item); room < 0 {
			return items[:i]
		}
	}
	return items
}

// runeStart moves an offset back to the start of its character.
func runeStart(text string, offset int) int {
	offset = min(offset, len(text))
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

func invalid(msg, next string) error { return fault.New("workspace.argument_invalid", msg, next) }

func notNegative(numbers ...int) error {
	for _, number := range numbers {
		if number < 0 {
			return invalid(fmt.Sprintf("%d cannot be a count or a position", number), "give a positive number, or leave it out")
		}
	}
	return nil
}

// shown is a name as it may leave.
func shown(w *workspace.Workspace, name string) string { return w.Redact("", name) }

// glob without a slash is for a file's own name; with one, for its path from the root or from the folder asked for.
type glob string

func parseGlob(pattern string) (glob, error) {
	if len(pattern) > maxPattern || strings.Count(pattern, "{") > 4 || strings.Count(pattern, "**") > 4 || !doublestar.ValidatePattern(pattern) {
		return "", invalid(fmt.Sprintf("%.100q is not a glob, or is too complex", pattern), "write it like *.go or src/**/*.{ts,tsx}")
	}
	return glob(cmp.Or(strings.TrimPrefix(pattern, "./"), "*")), nil
}

// selects asks only the redacted name, so that a glob cannot spell out a secret in it.
func (g glob) selects(w *workspace.Workspace, dir, name string) bool {
	return g == "*" || g.matches(dir, shown(w, name))
}

func (g glob) matches(dir, name string) bool {
	if !strings.Contains(string(g), "/") {
		name = path.Base(name)
	}
	return doublestar.MatchUnvalidated(string(g), name) || doublestar.MatchUnvalidated(string(g), strings.TrimPrefix(name, dir+"/"))
}
