package patch

import (
	"cmp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"chatgpt-pro/internal/lazy"
)

var (
	// Only a header can begin like this, as every line of a hunk has a prefix.
	unsupported = lazy.Regexp(`(?m)^(Binary files |GIT binary patch|old mode |new mode |copy from |diff --(cc|combined) |(new file mode|deleted file mode|index \S+) 1[26]0000)`)
	prefixed    = lazy.Regexp(`(?m)^--- "?(a/|/dev/null).*\n\+\+\+ "?(b/|/dev/null)`)
	gitHeader   = lazy.Regexp(`(?m)^diff --git `)
)

func parseUnified(text string) ([]File, error) {
	if unsupported().MatchString(text) {
		return nil, invalid("binary changes, links, submodules, copies, merges and mode changes are not supported")
	}
	parsed, _, err := gitdiff.Parse(strings.NewReader(text))
	if err != nil {
		// The library's message can quote a line.
		return nil, invalid("a header is malformed, or a hunk's line counts are wrong")
	}
	// The library drops a/ and b/ only under a "diff --git" line.
	strip := !gitHeader().MatchString(text) && prefixed().MatchString(text)
	var files []File
	var hunks []hunk
	for _, p := range parsed {
		if p.IsBinary || p.IsCopy || p.IsNew && (p.IsDelete || p.NewMode&0o111 != 0) {
			return nil, invalid("binary changes, copies and new executable files are not supported")
		}
		f := File{Path: cmp.Or(p.NewName, p.OldName), Create: p.IsNew, Delete: p.IsDelete, unified: true}
		if strip && (strings.HasPrefix(f.Path, "a/") || strings.HasPrefix(f.Path, "b/")) {
			f.Path = f.Path[2:]
		}
		if f.OldPath = f.Path; p.IsRename && !f.Create && !f.Delete {
			f.OldPath = p.OldName
		}
		for _, fragment := range p.TextFragments {
			f.hunks = append(f.hunks, fromFragment(fragment))
		}
		files, hunks = append(files, f), append(hunks, f.hunks...)
	}
	return files, checkNothingSkipped(text, hunks)
}

func fromFragment(fragment *gitdiff.TextFragment) hunk {
	h := hunk{start: int(fragment.OldPosition)}
	if fragment.OldLines > 0 {
		h.start--
	}
	for _, l := range fragment.Lines {
		h.lines = append(h.lines, line{l.Op.String()[0], l.Line})
	}
	return h
}

// checkNothingSkipped finds what the library passes over as prose: a bare @@, and lines beyond a hunk's count.
func checkNothingSkipped(text string, hunks []hunk) error {
	lines := strings.Split(text, "\n")
	left, afterHunk := 0, false
	for i, l := range lines {
		switch {
		case l == "-- " && left == 0, strings.HasPrefix(l, "diff "), strings.HasPrefix(l, "--- ") && left == 0 && strings.HasPrefix(lines[i+1], "+++ "):
			afterHunk = false
		case strings.HasPrefix(l, `\`):
		case left > 0:
			left--
		case strings.HasPrefix(l, "@@"):
			if len(hunks) == 0 || !strings.HasPrefix(l, "@@ -") {
				return invalid("line %d is a hunk header without line numbers, or without a file", i+1)
			}
			left, hunks, afterHunk = len(hunks[0].lines), hunks[1:], true
		case afterHunk && strings.IndexAny(l, "+-") == 0:
			return invalid("line %d is beyond its hunk's line counts", i+1)
		}
	}
	return nil
}
