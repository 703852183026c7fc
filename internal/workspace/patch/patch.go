// Package patch reads unified diffs and the "*** Begin Patch" form, and applies them to bytes.
// It touches no file, and its errors never quote a file's content.
package patch

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"chatgpt-pro/internal/fault"
)

const (
	bom      = "\ufeff"
	maxBytes = 4 << 20
)

// File is one file's part of a patch. OldPath differs from Path only for a rename.
type File struct {
	Path, OldPath  string
	Create, Delete bool

	hunks []hunk
	// unified hunks give line numbers, and say whether the file ends in a newline.
	unified bool
}

type hunk struct {
	start   int      // index of the first old line, in a unified diff
	anchors []string // lines to pass before looking for the hunk
	atEnd   bool
	lines   []line
}

// line is a line of a hunk: op is ' ', '-' or '+', and text includes the line ending.
type line struct {
	op   byte
	text string
}

// Parse reads a patch in either form.
func Parse(text string) ([]File, error) {
	if len(text) > maxBytes {
		return nil, invalid("it is larger than 4 MiB")
	}
	if strings.Contains(text, "\x00") {
		return nil, invalid("binary changes are not supported")
	}
	text = strings.TrimLeft(strings.TrimPrefix(text, bom), "\r\n")
	// A CR on the first line was added to the whole patch, and is not part of any file.
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	parse := parseUnified
	if strings.HasPrefix(strings.TrimSpace(text), begin) {
		parse = parseEnvelope
	}
	files, err := parse(strings.TrimSuffix(text, "\n") + "\n")
	if err == nil {
		err = check(files)
	}
	if err != nil {
		return nil, err
	}
	return files, nil
}

func check(files []File) error {
	if len(files) == 0 {
		return invalid("it names no file")
	}
	seen := map[string]bool{}
	for i := range files {
		f := &files[i]
		if !local(f.Path) || !local(f.OldPath) {
			return invalid("%.200q is not a path inside the workspace", f.Path)
		}
		f.Path, f.OldPath = path.Clean(f.Path), path.Clean(f.OldPath)
		if len(f.hunks) == 0 && !f.Create && !f.Delete && f.Path == f.OldPath {
			return invalid("it has no hunk for %.200q", f.Path)
		}
		// Names that differ in letter case are one file on Windows and macOS.
		for _, name := range slices.Compact([]string{strings.ToLower(f.Path), strings.ToLower(f.OldPath)}) {
			if seen[name] {
				return invalid("it names %.200q twice", name)
			}
			seen[name] = true
		}
	}
	return nil
}

func local(name string) bool {
	return path.Clean(name) != "." && !path.IsAbs(name) && !slices.Contains(strings.Split(name, "/"), "..") &&
		!strings.Contains(name, `\`) && !strings.ContainsFunc(name, unicode.IsControl)
}

func invalid(format string, args ...any) error {
	return fault.New("patch.invalid", "the patch cannot be used: "+fmt.Sprintf(format, args...),
		"send a unified diff with exact line counts, or the *** Begin Patch form, that changes each text file once")
}
