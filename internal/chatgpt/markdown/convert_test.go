package markdown

import (
	"html"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"chatgpt-pro/internal/fault"
)

func katex(tex string) string {
	return `<span class="katex"><span class="katex-mathml"><math><semantics><mi>drawn</mi><annotation encoding="application/x-tex">` +
		html.EscapeString(tex) + `</annotation></semantics></math></span><span class="katex-html" aria-hidden="true">drawn</span></span>`
}

func shellCode(label, body string) string {
	return `<div data-markdown-copy="code-block"><div data-markdown-copy="exclude"><svg></svg><div>` + label + `</div><button>Run</button></div>` + body + `</div>`
}

func TestConversion(t *testing.T) {
	for name, c := range map[string]struct{ page, want string }{
		"emphasis tags":  {`<p><strong>a</strong> <em>b</em> <del>c</del> <b>d </b>e</p>`, "**a** *b* ~~c~~ **d** e"},
		"emphasis spans": {`<p><span data-d-default-strong data-d-font-style="italic">a</span> <span data-d-text-decoration="line-through">c</span></p>`, "***a*** ~~c~~"},
		"inline code":    {ticks(`<p><code>a_b  *c*</code>, <span data-markdown-copy="inline-code">´x´</span> <b><code>&lt;T&gt;</code></b></p>`), "`a_b  *c*`, `` `x` `` **`<T>`**"},
		"classic code": {
			`<pre><div><div>go</div><div><button>Copy code</button></div><div><code class="hljs language-go">a := 1` + "\n\n\n\n\tb()  \n\n\uf002\n" + `</code></div></div></pre>`,
			"```go\na := 1\n\n\n\n\tb()  \n\n\uf002\n```",
		},
		"classic editor":    {`<pre><div><div><div>Bash</div><button>Copy</button></div><div class="cm-editor"><div class="cm-content"><span>ls</span><br><br><span>  pwd</span></div></div></div></pre>`, "```bash\nls\n\n  pwd\n```"},
		"static code":       {shellCode("C++", `<div data-code-block-source><code>int a;</code></div>`), "```c++\nint a;\n```"},
		"plain label":       {shellCode("Plain text", `<code>a</code>`) + shellCode("プレーンテキスト", `<code>b</code>`) + shellCode("", `<code>c</code>`), "```\na\n```\n\n```\nb\n```\n\n```\nc\n```"},
		"empty cm line":     {shellCode("x", `<div class="cm-content" data-language="go"><div class="cm-line">a</div><div class="cm-line"><br></div><div class="cm-line">b</div></div>`), "```go\na\n\nb\n```"},
		"long fence":        {shellCode("Markdown", "<code>```go\nx\n```</code>"), "````markdown\n```go\nx\n```\n````"},
		"latex fence":       {`<div data-markdown-copy-text="\frac{a}{b}">` + shellCode("LaTeX", `<div role="alert">Cannot draw</div>`) + `</div>`, "```latex\n\\frac{a}{b}\n```"},
		"code in quote":     {"<blockquote><p>a</p><pre><code>b\n\nc</code></pre><blockquote>d</blockquote></blockquote>", "> a\n>\n> ```\n> b\n>\n> c\n> ```\n>\n> > d"},
		"code in list":      {"<ol><li><p>a</p><pre><code>b\n\n\n- c</code></pre></li><li>d</li></ol>", "1. a\n\n   ```\n   b\n\n\n   - c\n   ```\n2. d"},
		"list start":        {`<ol start="9"><li><span>a</span></li><li><span>b</span><ul><li>c<ol><li>d</li></ol></li></ul></li></ol>`, "9. a\n10. b\n    - c\n      1. d"},
		"nested start":      {`<ul><li>a<ol start="0"><li>b</li></ol></li></ul>`, "- a\n\n  0. b"},
		"tasks":             {`<ul><li><input type="checkbox" checked disabled> a</li><li><p><input type="checkbox"> b</p></li></ul>`, "- [x] a\n- [ ] b"},
		"DIL tasks":         {`<ul><li><div><div data-d-list-item-content><p>a</p><ul><li><button role="checkbox" aria-checked="true"></button><div><p>b</p></div></li></ul></div></div></li></ul>`, "- a\n  - [x] b"},
		"table":             {`<div data-markdown-table><table><thead><tr><th style="text-align:right">a</th><th align="center">b|c</th></tr></thead><tr><td><code>x||y</code></td><td>1<br>2</td></tr><tr><td></td><td><ul><li>p</li><li>q</li></ul></td></tr></table><button>Copy table</button></div>`, "| a | b\\|c |\n|--:|:-:|\n| `x\\|\\|y` | 1<br>2 |\n|  | - p<br>- q |"},
		"classic math":      {`<p>So ` + katex(`a_1 < b^*`) + `.</p><span class="katex-display">` + katex("x\n=\n\\{y\\}") + `</span>`, "So $a_1 < b^*$.\n\n$$\nx\n=\n\\{y\\}\n$$"},
		"shell math":        {`<p><span data-math-source="a" data-math-display="false">drawn</span></p><div data-math-source="b" data-math-display="true">drawn</div>`, "$a$\n\n$$\nb\n$$"},
		"DIL math":          {`<p><span data-d-component="math">` + katex("a") + `</span></p><div data-d-component="math" data-d-block>` + katex("b") + `</div>`, "$a$\n\n$$\nb\n$$"},
		"citation":          {`<p>Yes. <a data-testid="chatgpt-citation" href="https://a.test/x?id=1&utm_source=chatgpt.com#top"><img src="https://a.test/i.png">A site<span>+2</span></a></p>`, "Yes. [A site](https://a.test/x?id=1#top)"},
		"links":             {`<p><span data-d-component="popover-trigger"><a href="https://a.test/a_(b)?utm_source=chatgpt.com">the <b>docs</b></a></span> <a href="https://b.test/a_b">https://b.test/a_b</a> <a href="sandbox:/mnt/data/a b.csv">a]</a></p>`, `[the **docs**](https://a.test/a_(b)) https://b.test/a_b [a\]](sandbox:/mnt/data/a%20b.csv)`},
		"link after a bang": {`<p>a!<a href="https://a.test/">b</a> c!` + pill("D", "https://d.test/") + `</p>`, `a\![b](https://a.test/) c! [D](https://d.test/)`},
		"image":             {`<p><img alt="Chart" src="https://a.test/c.png"><img src="https://a.test/favicon.ico"></p>`, "![Chart](https://a.test/c.png)"},
		"dropped":           {`<p>a<span class="sr-only">b</span><span data-markdown-copy="exclude">c</span><span hidden>d</span><span style="display:none">e</span></p>`, "a"},
		"newlines":          {"<p style='white-space:pre-line'>a\nb</p><p data-d-component='text'><span>c\n</span><span># d</span></p><p>e\nf<br>\ng</p>", "a\nb\n\nc\n\\# d\n\ne f  \ng"},
		"writing block":     {`<div data-markdown-copy="rich-block"><div>Email <button>Edit</button></div><div data-markdown-copy-content><div class="ProseMirror"><p>Dear A,</p><p>Hello</p></div></div></div>`, "Dear A,\n\nHello"},
		"classic writing":   {`<div data-writing-block><button>Copy</button><p>Dear A,</p></div>`, "Dear A,"},
		"footnote":          {`<p>a<sup><a data-footnote-ref href="#n">1</a></sup></p><section data-footnotes><h2 class="sr-only">Footnotes</h2><ol><li><p>b <a data-footnote-backref href="#r">↩</a></p></li></ol></section>`, "a[^1]\n\n[^1]: b"},
		"headings":          {`<h2>1. Use C#</h2><h3>a #</h3>`, "## 1. Use C#\n\n### a \\#"},
		"no needless":       {`<p>snake_case_name, _private, Vec&lt;T&gt; &amp; a[0], 2 * 3, *.go, ~5 or ~6, C:\dir, $5, a|b #1 &amp;notes;</p>`, `snake_case_name, _private, Vec<T> & a[0], 2 * 3, *.go, ~5 or ~6, C:\dir, $5, a|b #1 &notes;`},
		"needed escapes":    {ticks(`<p>2*3*4 a_b __init__ ´x´ [a](b) \* &amp;lt;</p><p>1. a</p><p>- b</p><p>&gt; c</p><p>---</p>`), ticks(`2\*3\*4 a_b \_\_init\_\_ \´x\´ \[a](b) \\\* \&lt;`) + "\n\n1\\. a\n\n\\- b\n\n\\> c\n\n\\---"},
		"text beside divs":  {`<div>a <b>b</b> <i>c</i><div><div>d</div></div>e</div>`, "a **b** *c*\n\nd\n\ne"},
	} {
		t.Run(name, func(t *testing.T) {
			s := answer(t, c.page)
			assert.Equal(t, Result{Markdown: c.want, Method: "dom", Reason: "Copy gave nothing"}, recovered(t, s, ""))
			assert.Equal(t, Result{Markdown: c.want, Method: "copy"}, recovered(t, s, c.want))
		})
	}
}

func TestDivInsideParagraphStaysInIt(t *testing.T) {
	page := load(t, `<div id="answer"><p>See <span></span> now.</p></div>`)
	err := page.Eval(t.Context(), 0, nil, `() => { const div = document.createElement('div'); div.textContent = 'this'; document.querySelector('span').replaceWith(div) }`)
	require.NoError(t, err)
	assert.Equal(t, "See this now.", recovered(t, snapshot(t, page, "#answer"), "").Markdown)
}

func TestSeveralBodies(t *testing.T) {
	s := snapshot(t, load(t, `<span>a</span><p>Thought</p><span><i>b</i></span>`), "span")
	assert.Equal(t, "a\n\n*b*", recovered(t, s, "").Markdown)
	assert.Equal(t, Result{Markdown: "a\n_b_", Method: "copy"}, recovered(t, s, "a\n_b_"))
	assert.Equal(t, Result{Markdown: "a\n\n_b_", Method: "copy+page"}, recovered(t, s, "_b_"), "Copy gives only the last")
}

func TestLossesAreNamed(t *testing.T) {
	result := recovered(t, answer(t, `<p>Fact <span data-d-component="popover-trigger"><span>Wire</span><span>+1</span></span></p>
		<div data-chatgpt-mermaid-preview><svg><text>A</text></svg></div><button><img alt="Cat" src="blob:x"></button>`), "")
	assert.Equal(t, "Fact [Wire]", result.Markdown)
	assert.Equal(t, []string{
		"A diagram is missing: the page does not hold its source.",
		`The citation "Wire" has no URL on the page.`,
		`The image "Cat" is not included.`,
	}, result.Lost)
}

func TestPromptComesBackAsTyped(t *testing.T) {
	typed := "  # a *b* <T> & \\_ `c_d`\n\n\n\tif x:  \n        y https://a.test/?utm_source=chatgpt.com"
	shown := strings.NewReplacer("`c_d`", "<code>c_d</code>").Replace(html.EscapeString(typed))
	for _, bubble := range []string{"data-user-message-bubble", `data-message-author-role="user"`} {
		page := load(t, `<div id="b" `+bubble+`> <div><div style="white-space:pre-wrap">`+shown+`</div></div> <button>Show more</button></div>`)
		assert.Equal(t, typed, recovered(t, snapshot(t, page, "#b"), "").Markdown)
	}
	page := load(t, `<div data-user-message-bubble><div data-markdown-text-tone="user-message"><p><b>a</b></p>`+shellCode("Go", "<code>b</code>")+`</div></div>`)
	assert.Equal(t, "**a**\n\n```go\nb\n```", recovered(t, snapshot(t, page, "[data-user-message-bubble]"), "").Markdown)
}

func TestNestingIsBounded(t *testing.T) {
	for _, tag := range []string{"blockquote", "div"} {
		result := recovered(t, answer(t, strings.Repeat("<"+tag+">", 480)+"deep"), "")
		assert.True(t, strings.HasSuffix(result.Markdown, "deep"))
		assert.Equal(t, []string{"Very deeply nested content is given as plain text."}, result.Lost)
	}
	loop := &node{Tag: "div"}
	loop.Kids = []*node{loop}
	_, err := Recover(Snapshot{Nodes: loop.Kids}, "")
	assert.True(t, fault.Is(err, "answer.unreadable"))
}

func TestAnyTextRendersBackToItself(t *testing.T) {
	pieces := strings.Split("a,b,1,é, , ,*,**,_,__,`,~,~~,[,],(,),!,\\,#,-,+,.,>,=,|,:,&,amp;", ",")
	random := rand.New(rand.NewPCG(1, 2))
	renderer := goldmark.New(goldmark.WithExtensions(extension.Strikethrough, extension.Table))
	for range 3000 {
		var typed strings.Builder
		for range 1 + random.IntN(10) {
			typed.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := strings.Join(strings.Fields(typed.String()), " ")
		if text == "" {
			continue
		}
		s := Snapshot{Nodes: []*node{{Tag: "p", Kids: []*node{{Text: text}}}}}
		markdown := recovered(t, s, "").Markdown
		var rendered strings.Builder
		require.NoError(t, renderer.Convert([]byte(markdown), &rendered))
		require.Equal(t, "<p>"+html.EscapeString(text)+"</p>\n", rendered.String(), markdown)
		require.Equal(t, "copy", recovered(t, s, markdown).Method, markdown)
	}
}
