package patch

import (
	"strings"

	"chatgpt-pro/internal/lazy"
)

const (
	begin = "*** Begin Patch"
	end   = "*** End Patch"
)

// Models sometimes write a unified diff's header here. It names no line.
var lineNumbers = lazy.Regexp(`^-\d+(,\d+)? \+\d+`)

func parseEnvelope(text string) ([]File, error) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) < 2 || strings.TrimSpace(lines[0]) != begin || lines[len(lines)-1] != end {
		return nil, invalid("it must lie between the lines %s and %s", begin, end)
	}
	lines = lines[1 : len(lines)-1]
	var files []File
	for i := 0; i < len(lines); i++ {
		blanks := i
		for blanks < len(lines) && lines[blanks] == "" {
			blanks++
		}
		if blanks > i && (blanks == len(lines) || strings.Contains(lines[blanks], " File: ") && lines[blanks][0] == '*') {
			i = blanks - 1 // spacing between sections
			continue
		}
		for last := max(i, blanks-1); ; i++ {
			if f, ok := section(lines[i]); ok {
				files = append(files, f)
			} else if len(files) == 0 || !files[len(files)-1].take(lines[i]) {
				return nil, invalid("line %d is neither a section's header nor a line that its section allows", i+2)
			}
			if i == last {
				break
			}
		}
	}
	for _, f := range files {
		for _, h := range f.hunks {
			if len(h.lines) == 0 {
				return nil, invalid("a hunk for %.200q is empty", f.Path)
			}
		}
	}
	return files, nil
}

func section(text string) (File, bool) {
	kind, name, _ := strings.Cut(text, " File: ")
	name = strings.TrimSpace(name)
	f := File{Path: name, OldPath: name, Create: kind == "*** Add", Delete: kind == "*** Delete"}
	return f, f.Create || f.Delete || kind == "*** Update"
}

// take adds one line to the file's section, and reports whether it belongs there.
func (f *File) take(text string) bool {
	if f.Delete || f.Create && !strings.HasPrefix(text, "+") {
		return false
	}
	if name, ok := strings.CutPrefix(text, "*** Move to: "); ok {
		f.Path = strings.TrimSpace(name)
		return len(f.hunks) == 0
	}
	anchor, opens := strings.CutPrefix(text, "@@")
	if len(f.hunks) == 0 || opens && len(f.hunks[len(f.hunks)-1].lines) > 0 {
		f.hunks = append(f.hunks, hunk{})
	}
	h := &f.hunks[len(f.hunks)-1]
	switch {
	case opens:
		if anchor = strings.TrimSpace(anchor); anchor != "" && !lineNumbers().MatchString(anchor) {
			h.anchors = append(h.anchors, anchor)
		}
	case text == "*** End of File":
		h.atEnd = true
	case text == "":
		h.lines = append(h.lines, line{' ', "\n"})
	case strings.IndexAny(text, " +-") == 0:
		h.lines = append(h.lines, line{text[0], text[1:] + "\n"})
	default:
		return false
	}
	return true
}
