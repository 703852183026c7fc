package diff

import (
	"slices"
	"strings"
	"time"

	format "github.com/go-git/go-git/v5/plumbing/format/diff"
	linediff "github.com/go-git/go-git/v5/utils/diff"
)

// Past either limit, all from the first change to the last is shown as replaced.
const (
	searchTime = 2 * time.Second
	// The search ignores its deadline while it looks for a common half, which is quadratic on repetitive text.
	searchLines = 100_000
)

// operations is keyed by the values of go-diff's Operation.
var operations = map[int]format.Operation{-1: format.Delete, 0: format.Equal, 1: format.Add}

func compare(oldText, newText string) hunks {
	head := commonHead(oldText, newText)
	oldText, newText = oldText[len(head):], newText[len(head):]
	tail := commonTail(oldText, newText)
	oldText, newText = strings.TrimSuffix(oldText, tail), strings.TrimSuffix(newText, tail)

	middle, found := search(oldText, newText)
	if !found {
		middle = hunks{chunk{format.Delete, oldText}, chunk{format.Add, newText}}
	}
	return joined(slices.Concat(hunks{chunk{format.Equal, head}}, middle, hunks{chunk{format.Equal, tail}}))
}

// joined drops empty chunks and joins neighbours of one kind. go-git would take context from each of them.
func joined(chunks hunks) (all hunks) {
	for _, c := range chunks {
		if last := len(all) - 1; last >= 0 && all[last].Type() == c.Type() {
			all[last] = chunk{c.Type(), all[last].Content() + c.Content()}
		} else if c.Content() != "" {
			all = append(all, c)
		}
	}
	return all
}

// search drops a result that ran out of time, because it would differ from run to run.
func search(oldText, newText string) (edits hunks, found bool) {
	if strings.Count(oldText, "\n")+strings.Count(newText, "\n") > searchLines {
		return nil, false
	}
	start := time.Now()
	for _, edit := range linediff.DoWithTimeout(oldText, newText, searchTime) {
		edits = append(edits, chunk{operations[int(edit.Type)], edit.Text})
	}
	return edits, time.Since(start) < searchTime
}

// commonHead returns the whole lines that both texts start with.
func commonHead(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:strings.LastIndexByte(a[:n], '\n')+1]
}

// commonTail returns lines that both texts end with.
func commonTail(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	_, lines, _ := strings.Cut(a[len(a)-n:], "\n")
	return lines
}

type chunk struct {
	operation format.Operation
	lines     string
}

func (c chunk) Type() format.Operation { return c.operation }
func (c chunk) Content() string        { return c.lines }

// hunks is a patch that names no files, so go-git renders it without a header.
type hunks []format.Chunk

func (h hunks) FilePatches() []format.FilePatch { return []format.FilePatch{h} }
func (h hunks) Chunks() []format.Chunk          { return h }
func (hunks) Files() (from, to format.File)     { return nil, nil }
func (hunks) IsBinary() bool                    { return false }
func (hunks) Message() string                   { return "" }
