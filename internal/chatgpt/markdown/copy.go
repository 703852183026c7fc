package markdown

import (
	"bytes"
	"sort"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"chatgpt-pro/internal/lazy"
)

const citationPattern = `:{1,2}chatgpt-content-reference\{[^{}\n]*\}|(?:&#8203;)?:contentReference\[oaicite:\d+\]\{index=\d+\}|\x{e200}(?:file)?cite\x{e202}[^\x{e200}\x{e201}\n]*\x{e201}`

var (
	copyParser     = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, extension.Footnote)).Parser()
	citationMarker = lazy.Regexp(citationPattern)
	// The site's own notations, and line starts that another parser may read as structure.
	maybeSyntax = lazy.Regexp(`(?m)` + citationPattern + `|\x{e200}[^\x{e200}\x{e201}]*\x{e201}|【[^【】\n]*†[^【】\n]*】|\{\{file:[^{}\n]*\}\}` +
		`|:{1,3}[a-zA-Z][\w-]*(?:\[[^\[\]\n]*\])?\{[^{}\n]*\}|\[\^[^\[\]\s]+\]|\[![A-Z]+\]|^[ \t>]*(?:(?:[-+*]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\])?)?`)
	htmlTag     = lazy.Regexp(`(?s)<!--.*?-->|<[^<>]*>`)
	deepNesting = lazy.Regexp(`(?m)^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){100,}`)
)

// role is what a byte of Copy's text is, as bit flags.
type role uint8

const (
	shown role = 1 << iota
	inCode
	inFence
	inTable
)

type span struct{ start, end int }

// copySource is Copy's text with the wording that the page must show.
type copySource struct {
	text    string
	roles   []role
	markers []span
	wording
	offsets []int // of each key
	// Where each code block and link ends, by the key that it starts at.
	codeBlocks, links map[int]int
	requiredBefore    []int
}

func parseCopy(copied string) *copySource {
	c := &copySource{text: copied, roles: make([]role, len(copied))}
	codeBlocks, links := c.classify(copyParser.Parse(text.NewReader(withinLimits(copied))))
	for _, match := range maybeSyntax().FindAllStringIndex(copied, -1) {
		for i := match[0]; i < match[1]; i++ {
			if c.roles[i]&(inCode|inFence) != inCode|inFence {
				c.roles[i] &^= shown
			}
		}
	}
	for _, match := range citationMarker().FindAllStringIndex(copied, -1) {
		if c.roles[match[0]]&inCode == 0 {
			c.markers = append(c.markers, span{match[0], match[1]})
		}
	}
	c.readKeys()
	c.codeBlocks, c.links = c.keyRanges(codeBlocks), c.keyRanges(links)
	return c
}

// withinLimits blanks, in place, syntax that takes quadratic time to parse:
// a line's deep nesting, and its links if it has hundreds.
func withinLimits(copied string) []byte {
	const maxLinksPerLine = 300
	source := []byte(copied)
	for _, deep := range deepNesting().FindAllIndex(source, -1) {
		copy(source[deep[0]:], strings.Repeat(" ", deep[1]-deep[0]))
	}
	for line := range bytes.Lines(source) {
		if bytes.Count(line, []byte("](")) > maxLinksPerLine {
			copy(line, bytes.ReplaceAll(line, []byte("]("), []byte("] ")))
		}
	}
	return source
}

// classify marks what is certainly shown. The rest (list numbers, link targets,
// tags, notes) is shown or not depending on the renderer.
func (c *copySource) classify(doc ast.Node) (codeBlocks, links []span) {
	visit(doc, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Text:
			c.mark(span{n.Segment.Start, n.Segment.Stop}, shown)
		case *ast.CodeSpan:
			c.mark(textSpan(n), inCode)
		case *ast.FencedCodeBlock:
			codeBlocks = append(codeBlocks, c.markLines(n, shown|inCode|inFence))
		case *ast.CodeBlock:
			codeBlocks = append(codeBlocks, c.markLines(n, shown|inCode))
		case *ast.HTMLBlock:
			c.markHTML(c.markLines(n, shown))
		case *east.Table:
			c.mark(textSpan(n), inTable)
		case *ast.Link:
			links = append(links, textSpan(n))
			return !strings.HasPrefix(string(n.Destination), "sandbox:")
		case *ast.Image, *east.FootnoteList:
			return false
		}
		return true
	})
	return codeBlocks, links
}

func (c *copySource) mark(s span, r role) {
	for i := s.start; i < s.end; i++ {
		c.roles[i] |= r
	}
}

func (c *copySource) markLines(n ast.Node, r role) span {
	var whole span
	for i := range n.Lines().Len() {
		line := n.Lines().At(i)
		c.mark(span{line.Start, line.Stop}, r)
		whole = span{n.Lines().At(0).Start, line.Stop}
	}
	return whole
}

func (c *copySource) markHTML(block span) {
	for _, tag := range htmlTag().FindAllStringIndex(c.text[block.start:block.end], -1) {
		clear(c.roles[block.start+tag[0] : block.start+tag[1]])
	}
	if strings.HasPrefix(strings.TrimSpace(c.text[block.start:block.end]), "<!") {
		clear(c.roles[block.start:block.end])
	}
}

func textSpan(n ast.Node) span {
	var whole span
	visit(n, func(n ast.Node) bool {
		if t, ok := n.(*ast.Text); ok {
			if whole.end == 0 {
				whole.start = t.Segment.Start
			}
			whole.end = t.Segment.Stop
		}
		return true
	})
	return whole
}

// readKeys reads the wording. Each word that is not certainly shown may be skipped.
func (c *copySource) readKeys() {
	entities := map[int]int{}
	for _, match := range entity().FindAllStringIndex(c.text, -1) {
		entities[match[0]] = match[1]
	}
	var reader keyReader
	next := 0
	for at, char := range c.text {
		if at < next {
			continue
		}
		chars := []rune{char}
		if end, ok := entities[at]; ok && c.roles[at]&(shown|inCode) == shown && !strings.HasSuffix(c.text[:at], `\`) {
			chars, next = []rune(decodeEntity(c.text[at:end])), end
		}
		for _, char := range chars {
			for _, key := range reader.next(char, c.roles[at]&shown == 0) {
				c.keys, c.offsets = append(c.keys, key), append(c.offsets, at)
			}
		}
	}
	c.findSkips()
}

func (c *copySource) findSkips() {
	c.skips = map[int]int{}
	c.requiredBefore = make([]int, len(c.keys)+1)
	word := -1
	for i, at := range c.offsets {
		c.requiredBefore[i+1] = c.requiredBefore[i]
		if c.roles[at]&shown != 0 {
			c.requiredBefore[i+1]++
			word = -1
			continue
		}
		if word < 0 || !isAlphanumeric(c.keys[i]) || !isAlphanumeric(c.keys[i-1]) || at != c.offsets[i-1]+len(string(c.keys[i-1])) {
			word = i
		}
		c.skips[word] = i + 1
	}
}

func (c *copySource) keyAt(offset int) int { return sort.SearchInts(c.offsets, offset) }

func (c *copySource) keyRanges(spans []span) map[int]int {
	ranges := map[int]int{}
	for _, s := range spans {
		if start, end := c.keyAt(s.start), c.keyAt(s.end); start < end {
			ranges[start] = end
		}
	}
	return ranges
}
