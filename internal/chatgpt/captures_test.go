package chatgpt

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func capture(t *testing.T, name string) *Page {
	t.Helper()
	html, err := os.ReadFile(filepath.Join("..", "..", "..", "shared", "captures", name))
	if os.IsNotExist(err) {
		t.Skip("the saved pages are not beside this checkout")
	}
	require.NoError(t, err)
	return onBarePage(t, string(html))
}

func newest(t *testing.T, page *Page) (View, *Answer) {
	t.Helper()
	view, err := page.Look(t.Context(), Anchor{})
	require.NoError(t, err)
	require.NotNil(t, view.Newest)
	answer, err := page.read(t.Context(), Anchor{TurnID: view.Newest.ID}, false)
	require.NoError(t, err)
	return view, answer
}

func TestSavedCompletedPage(t *testing.T) {
	page := capture(t, "shell-2026-09-page-completed.html")
	view, answer := newest(t, page)
	assert.Equal(t, "shell", view.Generation)
	assert.Empty(t, view.Notices)
	assert.True(t, view.Composer && view.Picker && view.Newest.Ended && !view.Newest.Running())
	assert.Equal(t, "OK", answer.Markdown)

	state, _, err := page.awaitComposer(t.Context(), 0, composer.empty)
	require.NoError(t, err)
	assert.Equal(t, composer{Present: true, FileInput: true, Pills: []string{}, Chips: []string{}, Notices: notices{}}, state)
	menu, _, err := page.awaitPicker(t.Context(), 0, func(picker) bool { return true })
	require.NoError(t, err)
	assert.Equal(t, "Pro", menu.Trigger, "the label, not the effort attribute or the hidden measure")
}

func TestSavedStreamingTurnHasNotEnded(t *testing.T) {
	view, answer := newest(t, capture(t, "shell-2026-09-turn-streaming.html"))
	assert.False(t, view.Newest.Ended, "the prompt's own Copy is no evidence")
	assert.True(t, view.Newest.Running())
	assert.Equal(t, "## How a Rainbow Begins", answer.Markdown)
}

func TestSavedReasoningIsNotTheAnswer(t *testing.T) {
	view, answer := newest(t, capture(t, "shell-2026-11-reasoning-file-card.html"))
	assert.True(t, view.Newest.Ended && view.Newest.Actions)
	assert.NotContains(t, answer.Markdown, "整理")
	assert.Equal(t, []string{"interactive_bar_chart.html"}, answer.Files)
}

func TestSavedClassicThread(t *testing.T) {
	view, err := capture(t, "classic-2026-06-citations.html").Look(t.Context(), Anchor{})
	require.NoError(t, err)
	assert.Equal(t, "classic", view.Generation)
	assert.True(t, view.Newest.Ended)
	assert.Nil(t, view.Newest.Notice)
}

func TestSavedPickerRows(t *testing.T) {
	page := capture(t, "shell-2026-11-picker-rows.html")
	menu, _, err := page.awaitPicker(t.Context(), 0, func(picker) bool { return true })
	require.NoError(t, err)
	assert.Equal(t, []string{"6.2", "6", "GPT-5.6 Sol"}, menu.labels(page.modelRows(menu)))
	assert.Equal(t, Choice{Model: "6"}, page.current(menu, Choice{}))
	assert.Empty(t, menu.reachable(), "the rows are inert")
}

func TestCopyLeavesTheClipboardAlone(t *testing.T) {
	page := onBarePage(t, `<div data-turn-key="1"><div data-user-message-bubble>q</div>
		<div data-markdown-text-style="assistant-message"><p><em>Yes</em></p></div>
		<div class="turn-action-controls"><button aria-label="Kopioi" onclick="navigator.clipboard.writeText('_Yes_')"></button></div></div>
		<script>window.reached = 0; Clipboard.prototype.writeText = async () => { window.reached++ }</script>`)
	answer, err := page.read(t.Context(), Anchor{TurnID: "1"}, true)
	require.NoError(t, err)
	assert.Equal(t, "_Yes_", answer.Markdown)
	var reached []int
	require.NoError(t, page.Tab.Eval(t.Context(), 0, &reached, `async () => {
		await new Promise(done => setTimeout(done, 50)); const before = window.reached; navigator.clipboard.writeText(''); return [before, window.reached] }`))
	assert.Equal(t, []int{0, 1}, reached, "nothing got through, and the page's own Copy works again")
}

func TestReasoningStaysOutWhenItsOwnMarkChanges(t *testing.T) {
	_, answer := newest(t, onBarePage(t, `<div data-turn-key="1"><div data-user-message-bubble>q</div>
		<div data-markdown-text-style="assistant-message" data-renamed-tone="tertiary">Let me think.</div>
		<div data-content-search-unit-key="1:2:assistant"><div data-markdown-text-style="assistant-message">Yes</div></div></div>`))
	assert.Equal(t, "Yes", answer.Markdown)
}
