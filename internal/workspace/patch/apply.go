package patch

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"chatgpt-pro/internal/fault"
)

// Apply returns the file's new content, which is nil for a deletion. Pass nil for a file that does not exist.
func (f File) Apply(old []byte) ([]byte, error) {
	switch {
	case f.Delete && !f.unified:
		return nil, nil
	case f.Create && len(old) > 0:
		return nil, f.mismatch("the file already exists")
	case len(f.hunks) > 0 && slices.Contains(old, 0):
		return nil, f.mismatch("the file is binary or UTF-16")
	}
	body, hasBOM := strings.CutPrefix(string(old), bom)
	text, err := f.applyHunks(slices.Collect(strings.Lines(body)))
	switch {
	case err != nil:
		return nil, err
	case f.Delete && text != "":
		return nil, f.mismatch("the file holds more than the patch deletes")
	case f.Delete:
		return nil, nil
	case hasBOM:
		text = bom + strings.TrimPrefix(text, bom)
	}
	return []byte(text), nil
}

func (f File) applyHunks(old []string) (string, error) {
	keys := make([]string, len(old))
	for i, text := range old {
		keys[i] = key(text)
	}
	var out []string
	done, shift := 0, 0
	for i, h := range f.hunks {
		at, problem := f.locate(h, keys, done, h.start+shift)
		if problem != "" {
			return "", f.mismatch(fmt.Sprintf("hunk %d %s", i+1, problem))
		}
		out = append(out, old[done:at]...)
		out, done = h.rewrite(out, old, at)
		shift = at - h.start
	}
	out = append(out, old[done:]...)
	if len(out) == 0 {
		return "", nil
	}
	last := len(out) - 1
	for i, text := range out[:last] {
		if !strings.HasSuffix(text, "\n") {
			out[i] += endingNear(old, len(old))
		}
	}
	if len(old) > 0 && !strings.HasSuffix(old[len(old)-1], "\n") && !f.speaksOfFinalNewline() {
		out[last] = withoutEnding(out[last])
	}
	return strings.Join(out, ""), nil
}

func (f File) speaksOfFinalNewline() bool {
	return slices.ContainsFunc(f.hunks, hunk.unterminated)
}

func (h hunk) unterminated() bool {
	return slices.ContainsFunc(h.lines, func(l line) bool { return !strings.HasSuffix(l.text, "\n") })
}

// locate finds a hunk at or after line from. A unified hunk that is not where it says must fit in one place only.
func (f File) locate(h hunk, keys []string, from, stated int) (at int, problem string) {
	for depth, anchor := range h.anchors {
		if from, problem = findAnchor(keys, from, anchor, depth > 0); problem != "" {
			return 0, problem
		}
	}
	var want []string
	for _, l := range h.lines {
		if l.op != '+' {
			want = append(want, key(l.text))
		}
	}
	last := len(keys) - len(want)
	fits := func(at int) bool { return at >= from && at <= last && slices.Equal(keys[at:at+len(want)], want) }
	switch {
	case h.atEnd || h.unterminated() || len(want) == 0 && !f.unified && len(h.anchors) == 0:
		at = last
	case f.unified && (fits(stated) || len(want) == 0):
		at = stated
	case len(want) == 0:
		at = from + 1
	default:
		// One search of the joined text stays quick on a file of repeated lines.
		text, needle := "\n"+strings.Join(keys[from:], "\n")+"\n", "\n"+strings.Join(want, "\n")+"\n"
		before, _, found := strings.Cut(text, needle)
		if found && f.unified && strings.Contains(text[len(before)+1:], needle) {
			return 0, "is not at its line number, and fits in several other places"
		}
		at = from + strings.Count(before, "\n")
	}
	if !fits(at) {
		return 0, "does not match the file"
	}
	return at, ""
}

// findAnchor returns the first line, at or after from, that is the anchor. Failing that, the anchor may be the first whole
// words of a line: of the only such line in the file or, if it is nested in another anchor, of the next.
func findAnchor(keys []string, from int, anchor string, nested bool) (at int, problem string) {
	if found := slices.IndexFunc(keys[from:], func(text string) bool { return strings.TrimSpace(text) == anchor }); found >= 0 {
		return from + found, ""
	}
	last, _ := utf8.DecodeLastRuneInString(anchor)
	begins := func(text string) bool {
		rest, ok := strings.CutPrefix(strings.TrimSpace(text), anchor)
		next, _ := utf8.DecodeRuneInString(rest)
		return ok && (!inWord(last) || !inWord(next))
	}
	found := slices.IndexFunc(keys[from:], begins)
	if found < 0 {
		return 0, "names a line after @@ that is not there"
	}
	if at = from + found; !nested && (slices.ContainsFunc(keys[:at], begins) || slices.ContainsFunc(keys[at+1:], begins)) {
		return 0, "names after @@ the beginning of several lines; give the whole line"
	}
	return at, ""
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-$", r)
}

// rewrite appends the hunk's result to out, and returns the index of the first old line after it.
func (h hunk) rewrite(out, old []string, at int) ([]string, int) {
	spellsEndings := slices.ContainsFunc(h.lines, func(l line) bool { return strings.HasSuffix(l.text, "\r\n") })
	for _, l := range h.lines {
		switch {
		case l.op == ' ':
			out = append(out, old[at])
			at++
		case l.op == '-':
			at++
		case spellsEndings || !strings.HasSuffix(l.text, "\n"):
			out = append(out, l.text)
		default:
			out = append(out, withoutEnding(l.text)+endingNear(old, at))
		}
	}
	return out, at
}

// endingNear returns the ending of the closest complete line before index at, or of the first line.
func endingNear(lines []string, at int) string {
	at = max(at-1, 0)
	if at > 0 && !strings.HasSuffix(lines[at], "\n") {
		at--
	}
	if at < len(lines) && strings.HasSuffix(lines[at], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func withoutEnding(text string) string {
	if cut, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(cut, "\r")
	}
	return text
}

// key is the part of a line that must match.
func key(text string) string { return strings.TrimPrefix(withoutEnding(text), bom) }

func (f File) mismatch(why string) error {
	return fault.New("patch.mismatch", fmt.Sprintf("the patch does not fit %.200q: %s", f.OldPath, why), "read the file again, and write the patch against what it holds now")
}
