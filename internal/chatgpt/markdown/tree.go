package markdown

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Elements of our own, which convert.go renders.
const (
	tagInline  = "md-inline"
	tagBlock   = "md-block"
	tagWrap    = "md-wrap"
	tagList    = "md-list"
	tagItem    = "md-item"
	tagQuote   = "md-quote"
	gapComment = "[... lines missing: the page did not draw them ...]"
)

var alignments = map[string]string{"start": "left", "left": "left", "center": "center", "end": "right", "right": "right"}

func isBlock(n *node) bool {
	switch n.Tag {
	case "div", "p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "blockquote", "hr",
		"table", "tr", "th", "td", "pre", "math-block", "footnotes", "diagram", "frame", "file-card":
		return true
	}
	return n.Tag == "widget" && slices.ContainsFunc(n.Kids, isBlock)
}

func isHeading(n *node) bool { return len(n.Tag) == 2 && n.Tag[0] == 'h' && n.Tag != "hr" }

// scope is what a node's ancestors decide about it.
type scope struct {
	inCell, inHeading bool
	escaper           *escaper
}

func element(parent *html.Node, tag string, attrs ...string) *html.Node {
	el := &html.Node{Type: html.ElementNode, Data: tag, DataAtom: atom.Lookup([]byte(tag))}
	for pair := range slices.Chunk(attrs, 2) {
		el.Attr = append(el.Attr, html.Attribute{Key: pair[0], Val: pair[1]})
	}
	parent.AppendChild(el)
	return el
}

// verbatim adds finished Markdown. Its stand-in text keeps the spaces around it.
func verbatim(parent *html.Node, tag, markdown string) {
	if markdown != "" {
		element(parent, tag, "text", protect.Replace(markdown)).AppendChild(&html.Node{Type: html.TextNode, Data: "x"})
	}
}

// addBlocks adds a block's children, escaping each stretch of inline ones as a whole.
func (s scope) addBlocks(parent *html.Node, nodes []*node) {
	for len(nodes) > 0 {
		end := slices.IndexFunc(nodes, isBlock)
		if end < 0 {
			end = len(nodes)
		}
		s.escaper = newEscaper(nodes[:end], !s.inCell && !s.inHeading)
		end = max(end, 1)
		s.addAll(parent, nodes[:end])
		nodes = nodes[end:]
	}
}

func (s scope) addAll(parent *html.Node, nodes []*node) {
	for _, n := range nodes {
		switch {
		case n.Tag == "":
			s.addText(parent, n.Text)
		case isBlock(n):
			s.addBlock(parent, n)
		default:
			s.addInline(parent, n)
		}
	}
}

func (s scope) addText(parent *html.Node, text string) {
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			element(parent, "br", "soft", "true")
			s.escaper.lineStart = true
		}
		if line != "" {
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: protect.Replace(s.escaper.escape(line))})
		}
	}
}

func (s scope) addInline(parent *html.Node, n *node) {
	if n.Tag != "widget" {
		s.escaper.lineStart = n.Tag == "br"
	}
	// After "!" a link would be an image.
	if last := parent.LastChild; last != nil && last.Type == html.TextNode && strings.HasSuffix(last.Data, "!") {
		switch n.Tag {
		case "cite":
			last.Data += " "
		case "a":
			last.Data = strings.TrimSuffix(last.Data, "!") + `\!`
		}
	}
	switch n.Tag {
	case "br":
		element(parent, "br")
	case "strong", "em", "del":
		s.addAll(element(parent, n.Tag), n.Kids)
	case "sup", "sub":
		s.addAll(element(parent, tagWrap, "open", "<"+n.Tag+">", "close", "</"+n.Tag+">"), n.Kids)
	case "a":
		s.addLink(parent, n)
	case "file", "drawn-math":
		s.addText(parent, n.Text)
	case "task":
		// The list item writes its box.
	default:
		verbatim(parent, tagInline, inlineMarkdown(n))
		s.addAll(parent, n.Kids)
	}
}

func inlineMarkdown(n *node) string {
	switch {
	case n.Tag == "code":
		return codeSpan(n.Text)
	case n.Tag == "math":
		return "$" + strings.ReplaceAll(n.Text, "\n", " ") + "$"
	case n.Tag == "cite":
		return citationLink(n)
	case n.Tag == "footnote-ref":
		return "[^" + n.Text + "]"
	case n.Tag == "img" && isWebURL(n.URL):
		return "![" + escapeLabel(n.Text) + "](" + linkTarget(n.URL) + ")"
	}
	return ""
}

func (s scope) addLink(parent *html.Node, n *node) {
	target := linkTarget(n.URL)
	if len(n.Kids) == 1 && n.Kids[0].Tag == "" && isWebURL(target) && (n.Kids[0].Text == target || n.Kids[0].Text == n.URL) {
		verbatim(parent, tagInline, target)
		return
	}
	s.escaper = &escaper{special: s.escaper.special + "[]"}
	s.addAll(element(parent, tagWrap, "open", "[", "close", "]("+target+")"), n.Kids)
}

func (s scope) addBlock(parent *html.Node, n *node) {
	switch {
	case s.inCell && n.Tag == "pre":
		for line := range strings.Lines(codeText(n)) {
			verbatim(parent, tagBlock, codeSpan(strings.TrimSuffix(line, "\n")))
		}
	case n.Tag == "pre":
		verbatim(parent, tagBlock, codeFence(n))
	case s.inCell && n.Tag == "math-block":
		verbatim(parent, tagBlock, "$$"+strings.ReplaceAll(n.Text, "\n", " ")+"$$")
	case n.Tag == "math-block":
		verbatim(parent, tagBlock, "$$\n"+n.Text+"\n$$")
	case n.Tag == "ul", n.Tag == "ol", n.Tag == "footnotes":
		s.addList(element(parent, tagList), n)
	case s.inCell:
		s.addBlocks(element(parent, "div"), n.Kids)
	case n.Tag == "table":
		s.addTable(element(parent, "table"), n)
	case n.Tag == "blockquote":
		s.addBlocks(element(parent, tagQuote), n.Kids)
	case n.Tag == "hr", isHeading(n):
		s.inHeading = true
		s.addBlocks(element(parent, n.Tag), n.Kids)
	default:
		s.addBlocks(element(parent, "div"), n.Kids)
	}
}

func (s scope) addList(list *html.Node, n *node) {
	items := collect(n.Kids, "li", "ul", "ol")
	if n.Tag == "footnotes" {
		items = collect(n.Kids, "li")
	}
	count := 0
	for _, item := range items {
		if item.Tag != "li" {
			// A list directly in a list belongs to the item before it.
			if list.LastChild == nil {
				element(list, tagItem, "marker", "- ")
			}
			s.addBlock(list.LastChild, item)
			continue
		}
		marker := "- "
		switch n.Tag {
		case "ol":
			marker = strconv.Itoa(n.Start+count) + ". "
		case "footnotes":
			marker = "[^" + strconv.Itoa(count+1) + "]: "
		}
		count++
		s.addBlocks(element(list, tagItem, "marker", marker, "box", taskBox(item)), item.Kids)
	}
}

func taskBox(item *node) string {
	found := collect(item.Kids, "task", "ul", "ol")
	switch {
	case len(found) == 0 || found[0].Tag != "task":
		return ""
	case found[0].Done:
		return "[x] "
	}
	return "[ ] "
}

func (s scope) addTable(table *html.Node, n *node) {
	s.inCell = true
	for _, row := range collect(n.Kids, "tr") {
		tr := element(table, "tr")
		for _, cell := range collect(row.Kids, "th", "td") {
			s.addBlocks(element(tr, cell.Tag, "align", alignments[cell.Align]), cell.Kids)
		}
	}
}

func codeText(n *node) string {
	if len(n.Drawn) > 0 {
		return strings.Trim(strings.Join(n.Drawn, "\n"+gapComment+"\n"), "\n")
	}
	return strings.TrimSuffix(n.Text, "\n")
}

func codeFence(n *node) string {
	code := codeText(n)
	fence := backticksBeyond(code, 3)
	if code != "" {
		code += "\n"
	}
	lang := n.Lang
	if strings.ContainsAny(lang, "`\n") {
		lang = ""
	}
	return fence + lang + "\n" + code + fence
}

func codeSpan(code string) string {
	if code == "" {
		return ""
	}
	code = strings.ReplaceAll(code, "\n", " ")
	first, last := code[0], code[len(code)-1]
	if first == '`' || last == '`' || first == ' ' && last == ' ' && strings.TrimSpace(code) != "" {
		code = " " + code + " "
	}
	ticks := backticksBeyond(code, 1)
	return ticks + code + ticks
}

// backticksBeyond returns a run of backticks longer than any in code.
func backticksBeyond(code string, least int) string {
	for run := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
