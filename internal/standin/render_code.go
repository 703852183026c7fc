package standin

import (
	"cmp"
	"html"
	"strings"
)

var languageNames = map[string]string{
	"bash": "Bash", "go": "Go", "javascript": "JavaScript", "json": "JSON", "markdown": "Markdown",
	"python": "Python", "rust": "Rust", "sql": "SQL", "typescript": "TypeScript", "yaml": "YAML",
}

// code draws a code block. For a CodeMirror one, the page takes data-standin-source away and draws the lines.
func (p painter) code(language, source string) string {
	source = strings.TrimSuffix(source, "\n")
	escaped := html.EscapeString(source)
	if p.dialect == classic {
		tag := "code"
		if language != "" {
			tag += attribute("class", "language-"+language)
		}
		return wrap(wrap(p.codeHeader(language), `div class="code-header"`)+wrap(escaped, "div", tag), "pre", `div class="code"`)
	}
	body := p.pick("", wrap(escaped, `div data-code-block-source=""`, "code"), wrap(escaped, "div", `pre class="chatgpt-code-scrollport"`, "code"))
	if language != "" && (p.dialect == plain || language == "python") {
		content := `div class="cm-content" contenteditable="true" spellcheck="false" role="textbox" aria-multiline="true"` +
			attribute("aria-label", p.words.of("Edit code")) + attribute("data-language", language) + attribute("data-standin-source", source)
		body = wrap("", `div data-editor-search-surface="true"`, `div class="cm-editor"`, `div class="cm-scroller"`, content)
	}
	header := wrap(p.codeHeader(cmp.Or(languageNames[language], language)), `div class="code-header" data-markdown-copy="exclude"`)
	block := wrap(header+body, `div class="code" data-markdown-copy="code-block"`)
	if p.dialect == dil {
		return wrap(block, `div data-client-defined-widget="code_block"`, "div"+attribute("data-chatgpt-copy-code", source))
	}
	return wrap(block, `div class="CodeBlock-x4GfUz"`)
}

func (p painter) codeHeader(name string) string {
	button := func(class, label string) string {
		return wrap("", `button type="button"`+attribute("class", "icon "+class)+attribute("aria-label", p.words.of(label)))
	}
	return wrap(html.EscapeString(cmp.Or(name, p.words.of("Plain text"))), `div class="truncate"`) +
		wrap(button("wrap-lines", "Enable word wrap")+button("copy-code", "Copy"), "div")
}
