package markdown

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const shellAnswer = "[data-markdown-text-style=assistant-message]:not([data-markdown-text-tone])"

func capture(t *testing.T, name string) string {
	t.Helper()
	folder := filepath.Join("..", "..", "..", "..", "shared", "captures")
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("no saved pages: %v", err)
	}
	data, err := os.ReadFile(filepath.Join(folder, name))
	require.NoError(t, err)
	return string(data)
}

func TestShellCaptures(t *testing.T) {
	for _, c := range []struct {
		file, roots, want string
		lost, files       []string
	}{
		{file: "shell-2026-09-page-completed.html", roots: shellAnswer, want: "OK"},
		{file: "shell-2026-09-page-completed.html", roots: "[data-user-message-bubble]", want: "Reply with exactly: OK"},
		{file: "shell-2026-09-turn-streaming.html", roots: shellAnswer, want: "## How a Rainbow Begins"},
		{file: "shell-2026-10-codemirror.html", roots: shellAnswer, want: "# Probe\n\n- First item\n- Second item\n\n```python\nprint(1)\n```"},
		{file: "shell-2026-11-dil-code.html", roots: "[data-dil-response]", want: ticks(`### Python Code Block

´´´python
def greet(name: str) -> str:
    return f"Hello, {name}!"

print(greet("World"))
´´´

### TypeScript Code Block

´´´typescript
function greet(name: string): string {
  return ´Hello, ${name}!´;
}

console.log(greet("World"));
´´´`)},
		{file: "shell-2026-11-dil-table-lists.html", roots: "[data-dil-response]", want: `### Markdown Table

| Left aligned | Center aligned | Right aligned |
|:--|:-:|--:|
| Apple | Banana | Cherry |
| 100 | 200 | 300 |

### Horizontal Rule

---

### Blockquote

> The best way to understand something is to experiment with it.

- First item

1. First step

This is **bold text** and this is *italic text*`},
		{
			file: "shell-2026-11-reasoning-file-card.html", roots: shellAnswer,
			want:  "Download standalone interactive HTML - four editable bars, hover values, and reset.",
			lost:  []string{`The embedded frame "Interactive HTML bar chart" is not included.`},
			files: []string{"interactive_bar_chart.html"},
		},
	} {
		t.Run(c.file, func(t *testing.T) {
			s := snapshot(t, load(t, capture(t, c.file)), c.roots)
			assert.Equal(t, Result{Markdown: c.want, Method: "dom", Reason: "Copy gave nothing", Lost: c.lost, Files: c.files}, recovered(t, s, ""))
			assert.Equal(t, Result{Markdown: c.want + "\n", Method: "copy", Lost: c.lost, Files: c.files}, recovered(t, s, c.want+"\n"))
			assert.Equal(t, "dom", recovered(t, s, c.want+" not").Method)
		})
	}
}

// The saved Markdown is another tool's, with footnotes where we write links.
func TestClassicCapture(t *testing.T) {
	s := snapshot(t, load(t, capture(t, "classic-2026-06-citations.html")), ".markdown")
	_, theirs, _ := strings.Cut(capture(t, "classic-2026-06-citations.expected.md"), "**ChatGPT said**\n\n")
	body, _, _ := strings.Cut(theirs, "\n\n[^1]:")
	labels := map[string]string{"epa.gov": "US EPA", "wired.com": "WIRED", "techradar.com": "TechRadar"}
	want := strings.NewReplacer(`\.`, ".", "| --- | --- | --- | --- |", "|---|---|---|---|", "  €", "<br>€").Replace(body)
	want = regexp.MustCompile(`(?m)^(#### \d\. )(.*)$`).ReplaceAllString(want, "$1**$2**")
	copied := regexp.MustCompile(`\[\^(\d)\]`).ReplaceAllString(want, ":contentReference[oaicite:$1]{index=$1}")
	for _, note := range regexp.MustCompile(`(\[\^\d\]): \[(.*)\]\((.*)\?utm_source`).FindAllStringSubmatch(theirs, -1) {
		want = strings.ReplaceAll(want, note[1], "["+labels[note[2]]+"]("+note[3]+")")
	}
	assert.Equal(t, Result{Markdown: want, Method: "dom", Reason: "Copy gave nothing"}, recovered(t, s, ""))
	assert.Equal(t, Result{Markdown: want, Method: "copy+page"}, recovered(t, s, copied))
	assert.Equal(t, Result{Markdown: want, Method: "copy"}, recovered(t, s, want))
}
