package markdown

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func pill(label, url string) string {
	return `<a data-testid="chatgpt-citation" href="` + url + `?utm_source=chatgpt.com"><span>` + label + `</span><span>+1</span></a>`
}

func marker(index int) string { return fmt.Sprintf(`:chatgpt-content-reference{index="%d"}`, index) }

type pageAndCopy struct{ page, copied string }

func TestAgreeingCopyIsKeptByteForByte(t *testing.T) {
	for name, c := range map[string]pageAndCopy{
		"own style":      {`<h1>T</h1><ul><li><b>a</b></li></ul><hr>`, "T\r\n===\r\n\r\n*   __a__  \r\n\r\n***\r\n"},
		"list numbers":   {`<ol start="3"><li>a</li><li>b</li></ol>`, "3) a\n3) b"},
		"only a number":  {`<ol start="42"><li></li></ol>`, "42."},
		"no words":       {`<p>...</p>`, "...\n"},
		"link targets":   {`<p><a href="https://a.test">a</a> <a href="https://b.test">b</a> <a href="https://c.test">https://c.test</a></p>`, "[a](https://a.test \"Title\") [b][1] <https://c.test>\n\n[1]: https://b.test"},
		"math":           {`<p>` + katex(`a<b, c>[d](e)`) + `</p><span class="katex-display">` + katex("x_1\n=\n-5\n+ y\n> 2\\,000") + `</span>`, "\\(a<b, c>[d](e)\\)\n\n\\[\nx_1\n=\n-5\n+ y\n> 2\\,000\n\\]"},
		"mermaid":        {`<p>a</p><div data-chatgpt-mermaid-preview><svg><text>B</text></svg></div><p>c</p>`, "a\n\n```mermaid\ngraph TD; B-->C\n```\n\nc"},
		"image":          {`<p>a <img src="https://a.test/i.png" alt="x"></p>`, "a ![other words](https://a.test/i.png)"},
		"file card":      {`<p>Done.</p><button><span title="r.csv">r.csv</span><span>CSV</span></button>`, "Done.\n\n[Download the report](sandbox:/mnt/data/r.csv)"},
		"sandbox button": {`<p>Get <button>the report</button>.</p>`, "Get [the report](sandbox:/mnt/data/r.csv)."},
		"HTML as text":   {`<p>Vec&lt;T&gt;</p><p>&lt;div id="a"&gt;b&lt;/div&gt;</p>`, "Vec<T>\n\n<div id=\"a\">b</div>\n\n<!-- note -->"},
		"HTML drawn":     {`<details open><summary>a</summary>b<sub>2</sub></details>`, "<details>\n<summary>a</summary>\n\nb<sub>2</sub>\n</details>"},
		"entities":       {`<p>é &lt; © <code>&amp;amp;</code></p>`, "&eacute;&nbsp;&lt; &#169; `&amp;`"},
		"plain footnote": {`<p>a[^n]</p><p>[^n]: b c</p>`, "a[^n]\n\n[^n]: b c"},
		"tight table":    {`<table><tr><th>a.</th><th>1</th></tr><tr><td>-</td><td>2</td></tr></table>`, "|a.|1|\n|-|-|\n|-|2|"},
		"widget":         {`<p>a</p><div data-client-defined-widget="weather"><div>21 degrees</div></div>`, "a"},
		"writing block":  {`<div data-writing-block><p>Dear A</p></div>`, ":::writing{variant=\"email\" id=\"1\"}\nDear A\n:::"},
		"linked sources": {`<p>a ` + pill("A site", "https://a.test/") + `</p>`, "a ([a.test](https://a.test/?utm_source=chatgpt.com))"},
		"marker in code": {`<p><code>` + marker(0) + `</code></p><pre><code>` + marker(1) + `</code></pre>`, "`" + marker(0) + "`\n\n~~~\n" + marker(1) + "\n~~~"},
		"tabs in code":   {"<pre><code>a\tb</code></pre><table><tr><th>a</th><th>b</th></tr></table>", "```\na\tb\n```\n\n| a\t| b |\n|-|-|"},
		"CJK bold":       {`<p><b>注意：</b>这是 👍</p>`, "**注意：**这是 👍"},
	} {
		t.Run(name, func(t *testing.T) {
			result := recovered(t, answer(t, c.page), c.copied)
			assert.Equal(t, "copy", result.Method)
			assert.Equal(t, c.copied, result.Markdown)
		})
	}
}

func TestDisagreeingCopyIsNotUsed(t *testing.T) {
	long := strings.Repeat("The lock is held for the whole call. ", 200)
	for name, c := range map[string]pageAndCopy{
		"another turn":    {`<p>Use a lock.</p>`, "Use a queue."},
		"only the code":   {`<p>Run:</p><pre><code>make test</code></pre>`, "make test"},
		"code missing":    {`<p>Run:</p><pre><code>make test</code></pre>`, "Run:"},
		"extra code":      {`<p>Run:</p>`, "Run:\n\n```\nmake\n```"},
		"truncated":       {`<p>` + long + `End.</p>`, long},
		"longer":          {`<p>` + long + `</p>`, long + "End."},
		"one word":        {`<p>` + long + `It is safe. ` + long + `</p>`, long + "It is not safe. " + long},
		"number":          {`<p>It is 41</p>`, "It is 42"},
		"list number":     {`<ol start="41"><li></li></ol>`, "42."},
		"decimal point":   {`<p>1.5 s</p>`, "15 s"},
		"sign":            {`<p>x is -5</p>`, "x is 5"},
		"operator":        {`<p><code>a != b</code></p>`, "`a == b`"},
		"emoji":           {`<p>✅</p>`, "❌"},
		"formula":         {`<p>` + katex("x^2") + `</p>`, `\(x^3\)`},
		"beside a source": {`<p>Yes ` + pill("A", "https://a.test/") + `</p>`, "Yes, never " + marker(0)},
		"diagram missing": {`<p>a</p><div data-chatgpt-mermaid-preview></div>`, "a"},
		"image only":      {`<img src="blob:x">`, "Draw a cat"},
		"no words":        {`<p>...</p>`, "?"},
		"unclosed links":  {`<p>a</p>`, strings.Repeat("[a](", 50_000)},
		"deep quotes":     {`<p>a</p>`, strings.Repeat("> ", 100_000) + "b"},
	} {
		t.Run(name, func(t *testing.T) {
			s := answer(t, c.page)
			want := recovered(t, s, "")
			want.Reason = "Copy's text differs from the page"
			assert.Equal(t, want, recovered(t, s, c.copied))
		})
	}
}

func TestRestoration(t *testing.T) {
	a, b := pill("A", "https://a.test/"), pill("B", "https://b.test/")
	const linkA, linkB = "[A](https://a.test/)", "[B](https://b.test/)"
	const table = `<table><tr><th>k</th><th>v</th></tr><tr><td><code>x</code></td><td>-1</td></tr></table>`
	const pipes = "| k | v |\n|---|---|\n| `x` | -1 |"
	unpaired := func(n, of int) []string {
		return []string{fmt.Sprintf("%d of Copy's %d citation markers could not be paired with a link on the page.", n, of)}
	}
	for name, c := range map[string]struct {
		page, copied, want string
		lost               []string
	}{
		"by place, not index": {page: `<p>x ` + a + ` y ` + b + `</p>`, copied: "__x__ " + marker(7) + " y " + marker(0) + "\n", want: "__x__ " + linkA + " y " + linkB + "\n"},
		"classic markers":     {page: `<p>x ` + a + ` y!` + b + `</p>`, copied: "x :contentReference[oaicite:0]{index=0} y!\ue200cite\ue202turn0search1\ue201", want: "x " + linkA + " y! " + linkB},
		"label like the text": {page: `<p>x ` + a + ` A y</p>`, copied: "x " + marker(0) + " A y", want: "x " + linkA + " A y"},
		"side by side":        {page: `<p>x ` + a + b + `</p>`, copied: "x " + marker(0) + " " + marker(1), want: "x " + linkA + " " + linkB},
		"marker with no pill": {page: `<p>x y ` + b + `</p>`, copied: "x" + marker(0) + " y " + marker(1), want: "x y " + linkB, lost: unpaired(1, 2)},
		"ambiguous": {
			page: `<p>x</p><p>` + b + `</p>`, copied: "x " + marker(0) + "\n\n" + marker(1), want: "x [B]\n\n",
			lost: append(unpaired(2, 2), `The citation "B" is not linked in the text; its URL is https://b.test/`),
		},
		"badge": {
			page: `<p>x <span data-d-component="popover-trigger">Wire +2</span> y ` + b + `</p>`, copied: "x " + marker(0) + " y " + marker(1),
			want: "x [Wire] y " + linkB, lost: []string{`The citation "Wire" has no URL on the page.`},
		},
		"table":           {page: `<p><b>a</b></p>` + table + `<p>b</p>`, copied: "__a__\n\nk\tv\nx\t-1\n\nb\n", want: "__a__\n\n" + pipes + "\n\nb\n"},
		"crowded tables":  {page: `<p>a</p>` + table + `<p>b</p>` + table, copied: "a\nk\tv\nx\t-1\nb\nk\tv\n`x`\t-1", want: "a\n\n" + pipes + "\n\nb\n\n" + pipes},
		"table in a list": {page: `<ul><li>a` + table + `</li></ul>`, copied: "- a\n\n  k\tv\n  x\t-1", want: "- a\n\n  " + strings.ReplaceAll(pipes, "\n", "\n  ")},
		"cited table": {
			page:   `<table><tr><th></th><th>v</th></tr><tr><td>x</td><td>1 ` + a + `</td></tr></table><p>y ` + b + `</p>`,
			copied: "\tv\nx\t1 " + marker(0) + "\n\ny " + marker(1), want: "|  | v |\n|---|---|\n| x | 1 " + linkA + " |\n\ny " + linkB,
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, Result{Markdown: c.want, Method: "copy+page", Lost: c.lost}, recovered(t, answer(t, c.page), c.copied))
		})
	}
}

func TestWidgetThatCopyLeavesOutIsNamed(t *testing.T) {
	s := answer(t, `<p>a</p><div data-client-defined-widget="weather"><div>21 degrees</div></div>`)
	assert.Equal(t, []string{"The text of an interactive part is not included: Copy leaves it out."}, recovered(t, s, "a").Lost)
}

// Time per section should not grow with the number of sections.
func BenchmarkRecover(b *testing.B) {
	for _, sections := range []int{200, 2000} {
		s := answer(b, strings.Repeat(`<h2>Title</h2><p>Some <b>bold</b> snake_case text. `+pill("A", "https://a.test/")+`</p><ul><li>a</li><li>b</li></ul><pre><code>x := 1</code></pre>`, sections))
		for way, copied := range map[string]string{"dom": "", "copy": strings.ReplaceAll(recovered(b, s, "").Markdown, "[A](https://a.test/)", marker(0))} {
			b.Run(fmt.Sprint(way, sections), func(b *testing.B) {
				for b.Loop() {
					assert.Contains(b, recovered(b, s, copied).Method, way)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*sections), "ns/section")
			})
		}
	}
}
