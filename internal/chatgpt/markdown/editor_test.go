package markdown

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// drawEditor draws 36 lines around the scroll position, a moment after each scroll.
const drawEditor = `(code, way) => {
	const lines = code.split('\n'), editor = document.querySelector('.cm-content'), scroller = editor.parentElement
	const box = (name, rows, text) => Object.assign(document.createElement('div'), {className: name, textContent: text, style: 'white-space:pre;height:' + rows * 20 + 'px'})
	const draw = () => {
		const from = Math.max(0, Math.floor(scroller.scrollTop / 20) - 5), to = Math.min(lines.length, from + 36)
		editor.replaceChildren(...from ? [box('cm-gap', from, '')] : [], ...lines.slice(from, to).map(line => box('cm-line', 1, line)),
			...to < lines.length ? [box('cm-gap', lines.length - to, '')] : [])
	}
	draw()
	const view = {state: {doc: {toString: () => code}}}
	if (way.startsWith('cm')) editor[way] = {view}
	if (way === 'scroll') { scroller.scrollTop = 1000; draw(); scroller.onscroll = () => setTimeout(draw, 10) }
	window.realFrame ??= requestAnimationFrame
	window.requestAnimationFrame = way === 'late frames' ? callback => setTimeout(() => { draw(); callback() }, 100) : realFrame
}`

func longCode(t *testing.T, way string) (s Snapshot, fenced string) {
	t.Helper()
	lines := make([]string, 150)
	for i := range lines {
		if i%3 != 1 {
			lines[i] = fmt.Sprintf("  step(%d)", i/2)
		}
	}
	code := strings.Join(lines, "\n")
	page := load(t, `<!doctype html><div id="answer">`+shellCode("Go", `<div id="scroller" style="height:300px;overflow:auto;overflow-anchor:none"><div class="cm-content"></div></div>`)+`</div>`)
	require.NoError(t, page.Eval(t.Context(), 0, nil, drawEditor, code, way))
	scrolled := func() (top float64) {
		require.NoError(t, page.Eval(t.Context(), 0, &top, `() => document.getElementById('scroller').scrollTop`))
		return top
	}
	before := scrolled()
	s = snapshot(t, page, "#answer")
	assert.Equal(t, before, scrolled())
	return s, "```go\n" + code + "\n```"
}

func TestLongCodeIsReadWhole(t *testing.T) {
	for _, way := range []string{"cmTile", "cmView", "scroll", "late frames"} {
		t.Run(way, func(t *testing.T) {
			s, fenced := longCode(t, way)
			assert.Equal(t, Result{Markdown: fenced, Method: "dom", Reason: "Copy gave nothing"}, recovered(t, s, ""))
		})
	}
}

func TestCodeBehindAGap(t *testing.T) {
	s, fenced := longCode(t, "stuck")
	result := recovered(t, s, "")
	assert.Equal(t, strings.Join(strings.Split(fenced, "\n")[:37], "\n")+"\n"+gapComment+"\n```", result.Markdown)
	assert.Equal(t, []string{"Code block 1 is incomplete: the page did not draw all its lines."}, result.Lost)
	assert.Equal(t, Result{Markdown: fenced, Method: "copy"}, recovered(t, s, fenced))
	assert.Equal(t, "dom", recovered(t, s, strings.Replace(fenced, "step(3)", "step(4)", 1)).Method)
}
