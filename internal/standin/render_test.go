package standin

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachDialectHasItsOwnMarkup(t *testing.T) {
	const cited = `Fact :chatgpt-content-reference{index="0"}`
	const table = "| a |\n|--:|\n| 1 |"
	for _, c := range []struct{ dialect, markdown, want, not string }{
		{classic, "**b**", "<strong>b</strong>", "<span"},
		{dil, "**b**", "data-d-default-strong", "<strong"},
		{plain, "`a<b`", `<span data-markdown-copy="inline-code">a&lt;b</span>`, "<code"},
		{classic, "```go\nx\n```", `<code class="language-go">x</code>`, "cm-content"},
		{plain, "```go\nx\n```", `data-language="go"`, "<pre"},
		{plain, "```\nx\n```", `<div data-code-block-source=""><code>x</code>`, "<pre"},
		{dil, "```go\n\"x\"\n```", `data-chatgpt-copy-code="&#34;x&#34;"`, "language-go"},
		{plain, table, "data-markdown-table", "data-d-align"},
		{dil, table, `data-d-align="end"`, "<thead"},
		{dil, "## h", "<h3", "<h2"},
		{dil, "---", `data-d-component="divider"`, "<hr"},
		{classic, "3. a", "<ol start=\"3\"><li><p>a</p>", "<span"},
		{plain, `so \(x_1\)`, `data-math-source="x_1"`, "katex-display"},
		{classic, "\\[\nx^2\n\\]", `x^2</annotation>`, "<p>"},
		{classic, `a \[b\] costs $5`, "a [b] costs $5", "katex"},
		{plain, cited, `href="https://example.com/?utm_source=chatgpt.com"`, "content-reference"},
		{dil, cited, "popover-trigger", "href="},
		{classic, "<script>x</script>", "&lt;script&gt;", "<script"},
		{classic, "[x](javascript:y)", "<a>x</a>", "javascript"},
	} {
		drawn := render(c.markdown, c.dialect, nil, []Citation{{Title: "Example", URL: "https://example.com/"}})
		assert.Contains(t, drawn, c.want, c.dialect)
		assert.NotContains(t, drawn, c.not, c.dialect)
	}
}

func TestBubbleIsNotThePrompt(t *testing.T) {
	whole, folded := bubble("`x` &amp; <b>", nil)
	assert.Contains(t, whole, "<code>x</code> &amp; &lt;b&gt;")
	assert.Empty(t, folded)

	whole, folded = bubble(strings.Repeat("word ", 2500)+"tail", nil)
	assert.Contains(t, whole, "tail")
	assert.Contains(t, folded, "word")
	assert.NotContains(t, folded, "tail")
}

func TestFlattenTables(t *testing.T) {
	assert.Equal(t, "Before\n\na\tb\n1\t2\n\nAfter", flattenTables("Before\n\n| a | b |\n|---|---|\n| **1** | 2 |\n\nAfter"))
	assert.Equal(t, "\tb\n1\t", flattenTables("| | b |\n|---|---|\n| 1 |"))
}
