package standin

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"chatgpt-pro/internal/lazy"
)

var inlineCode = lazy.Regexp("`([^`\n]+)`")

// bubble draws a prompt the way the site does, which is not the prompt's text.
// A long one also has a folded form, which lacks the tail beyond 10,000 characters.
func bubble(prompt string, words labels) (whole, folded string) {
	draw := func(part string) string {
		if strings.Contains(prompt, "```") {
			return wrap(render(part, plain, words, nil), `div data-markdown-text-tone="user-message" dir="auto"`)
		}
		content := inlineCode().ReplaceAllString(html.EscapeString(html.UnescapeString(part)), "<code>$1</code>")
		return wrap(content, `div class="whitespace-pre-wrap" dir="auto"`)
	}
	if len(prompt) > 700 || strings.Count(prompt, "\n") > 10 {
		folded = draw(firstRunes(prompt, 10_000))
	}
	return draw(prompt), folded
}

// flattenTables turns top-level tables into tab-separated text, as Copy sometimes does.
func flattenTables(markdown string) string {
	source := []byte(markdown)
	var out strings.Builder
	copied := 0
	for node := markdownParser.Parse(text.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != gfm.KindTable {
			continue
		}
		var rows []string
		for row := node.FirstChild(); row != nil; row = row.NextSibling() {
			rows = append(rows, tabSeparated(row, source))
		}
		start := strings.LastIndexByte(markdown[:node.FirstChild().FirstChild().Lines().At(0).Start], '\n') + 1
		lines := strings.SplitN(markdown[start:], "\n", len(rows)+2)[:len(rows)+1] // the rows and the dashes
		out.WriteString(markdown[copied:start] + strings.Join(rows, "\n"))
		copied = start + len(strings.Join(lines, "\n"))
	}
	return out.String() + markdown[copied:]
}

var anyTag = lazy.Regexp(`<[^>]*>`)

func tabSeparated(row ast.Node, source []byte) string {
	var cells []string
	for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
		drawn := painter{source: source, dialect: classic}.children(cell)
		cells = append(cells, html.UnescapeString(anyTag().ReplaceAllString(drawn, "")))
	}
	return strings.Join(cells, "\t")
}
