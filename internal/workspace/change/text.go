package change

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/fault"
)

const byteOrderMark = "\uFEFF"

func cutBOM(data []byte) (bom, body string) {
	if body, found := strings.CutPrefix(string(data), byteOrderMark); found {
		return byteOrderMark, body
	}
	return "", string(data)
}

func checkText(name string, data []byte) error {
	if len(data) > maxFileBytes {
		return tooLarge(fmt.Sprintf("%q", name), maxFileBytes)
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return fault.New("workspace.not_text", fmt.Sprintf("%q is binary, UTF-16 or otherwise not UTF-8, so it is left as it is", name), "the user converts it to UTF-8, or changes it by hand")
	}
	return nil
}

// withLineEnds gives text the line ends of a file that has CRLF throughout.
func withLineEnds(file []byte, text string) string {
	if ends := bytes.Count(file, []byte("\n")); ends == 0 || ends != bytes.Count(file, []byte("\r\n")) {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}

// replaced is a file with all new content.
func replaced(file step, content string) (state, error) {
	bom, body := cutBOM(file.Before.Data)
	if bom != "" {
		content = strings.TrimPrefix(content, bom)
	}
	return file.Before.holding(bom + withLineEnds(file.Before.Data, content)), checkMarkers(file.Path, body, content)
}

func replaceOnce(file step, shown, oldText, newText string) ([]byte, error) {
	oldText, newText = withLineEnds(file.Before.Data, oldText), withLineEnds(file.Before.Data, newText)
	at := strings.Index(shown, oldText)
	if at < 0 {
		return nil, fault.New("workspace.text_not_found", fmt.Sprintf("old_text is not in %q", file.Path), "read the file again, and copy the text exactly")
	}
	if at != strings.LastIndex(shown, oldText) {
		return nil, fault.New("workspace.text_ambiguous", fmt.Sprintf("old_text is in %q more than once", file.Path), "include more of the lines around it")
	}
	// A match that begins inside a CRLF would leave its CR behind.
	if strings.HasPrefix(oldText, "\n") && strings.HasSuffix(shown[:at], "\r") && !strings.HasPrefix(newText, "\n") {
		at, oldText = at-1, "\r"+oldText
	}
	return []byte(shown[:at] + newText + shown[at+len(oldText):]), nil
}

// rewritten edits the text that a client sees, so that no match can depend on a secret, and then puts the secrets back.
func (s *writer) rewritten(file step, newName string, edit func([]byte) ([]byte, error)) (state, error) {
	bom, body := cutBOM(file.Before.Data)
	shown := s.Redact(file.Path, body)
	edited, err := edit([]byte(shown))
	if err != nil {
		return state{}, err
	}
	result := string(edited)
	if shown != body && secrets.HasMarker(edited) {
		if result, err = s.restore(newName, result, withheldLines(body, shown)); err != nil {
			return state{}, err
		}
	}
	return file.Before.holding(bom + result), checkMarkers(file.Path, body, result)
}

// withheld is the whole lines that a secret lies on.
type withheld struct{ real, shown []string }

func withheldLines(body, shown string) (blocks []withheld) {
	realLines, shownLines := strings.Split(body, "\n"), strings.Split(shown, "\n")
	if len(realLines) != len(shownLines) {
		return []withheld{{realLines, shownLines}}
	}
	start := 0
	for i, line := range shownLines {
		if line == realLines[i] {
			continue
		}
		if len(blocks) == 0 || secrets.HasMarker([]byte(line)) {
			blocks, start = append(blocks, withheld{}), i
		}
		blocks[len(blocks)-1] = withheld{realLines[start : i+1], shownLines[start : i+1]}
	}
	return blocks
}

// restore needs every secret's lines to be untouched, and to be still withheld in their new surroundings.
func (s *writer) restore(name, edited string, blocks []withheld) (string, error) {
	lines := strings.Split(edited, "\n")
	starts, at := make([]int, len(blocks)), 0
	for i, block := range blocks {
		for at < len(lines) && !block.shownAt(lines, at) {
			at++
		}
		if at == len(lines) {
			return "", secretInTheWay(name)
		}
		starts[i] = at
		at += copy(lines[at:], block.real)
	}
	restored := strings.Join(lines, "\n")
	shownAfter := strings.Split(s.Redact(name, restored), "\n")
	for i, block := range blocks {
		if !block.shownAt(shownAfter, starts[i]) {
			return "", secretInTheWay(name)
		}
	}
	return restored, nil
}

func (b withheld) shownAt(lines []string, at int) bool {
	return at+len(b.shown) <= len(lines) && slices.Equal(lines[at:at+len(b.shown)], b.shown)
}

// checkMarkers refuses a redaction marker, unless the file really holds it.
func checkMarkers(name, before, after string) error {
	held := map[string]int{}
	for _, marker := range markers(before) {
		held[marker]++
	}
	for _, marker := range markers(after) {
		if held[marker]--; held[marker] < 0 {
			return secretInTheWay(name)
		}
	}
	return nil
}

func markers(text string) (found []string) {
	for piece := range strings.SplitSeq(text, "[") {
		if inside, _, closed := strings.Cut(piece, "]"); closed && secrets.HasMarker([]byte("["+inside+"]")) {
			found = append(found, inside)
		}
	}
	return found
}

func secretInTheWay(name string) error {
	return fault.New("workspace.redacted_text", fmt.Sprintf("the change to %q would write a redaction marker, or disturb or uncover a secret", name),
		"use an edit or a patch that leaves the redacted lines as they are")
}
