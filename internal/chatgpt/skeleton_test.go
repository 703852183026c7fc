package chatgpt

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/testbed"
)

// onBarePage writes html over an address of the site that runs no script, and so never reloads.
func onBarePage(t *testing.T, html string) *Page {
	t.Helper()
	site, err := LoadSite(t.TempDir())
	require.NoError(t, err)
	tab, err := testbed.Borrow(t, standin.Options{}).Connect(t).NewTab(t.Context(), "test")
	require.NoError(t, err)
	require.NoError(t, tab.Navigate(t.Context(), "https://chatgpt.com/cdn/assets/app.css?abc"))
	return rewrite(t, NewPage(tab, site), html)
}

func rewrite(t *testing.T, page *Page, html string) *Page {
	t.Helper()
	require.NoError(t, page.Tab.Eval(t.Context(), 0, nil, `html => { document.open(); document.write(html); document.close() }`, html))
	return page
}

const plantedPage = `<title>canary</title><meta name="canary" content="canary"><style>.canary {}</style>
<body class="canary" data-user="canary" data-build="4815162342"><!-- canary -->
<script type="application/json">{"email": "canary@example.com"}</script><template><p>canary</p></template><noscript>canary</noscript>
<nav aria-label="canary"><a href="/c/canary" title="canary" aria-label="Stop" data-testid="history-item-canary">canary</a>
  <button aria-label="Answer now" data-project-type="voice" data-app-action-sidebar-project-label="feedback" data-thing="timeline">canary</button></nav>
<img alt="canary" src="data:,canary" srcset="data:,canary 2x" style="--name: canary" onclick="canary()">
<canary-card data-4815162342="x">canary</canary-card><canary>canary</canary><svg><title>canary</title><text id="canary">canary</text></svg>
<iframe srcdoc="canary" name="canary"></iframe><select><option value="canary">canary</option></select>
<div data-exchange="4815162342" data-unit="canary:0:user" data-turn-state="in_progress" data-testid="conversation-turn-12" role="canary">
  <h2 id="share-screen">canary</h2><p id="canary" class="canary markdown user-canary" data-state="canary" data-kind="4815162342" lang="canary">canary</p>
  <p data-props='{"name":"canary"}' data-status="stop canary" data-role="Canary" aria-description="canary" aria-valuetext="canary"></p>
  <button aria-label="Copy">canary</button><button aria-label="Remove canary.pdf"></button><button aria-label="Copy canary"></button></div>
<div hidden><p>canary</p></div>
<form action="/canary"><input type="text" name="canary" value="canary" placeholder="canary"><textarea>canary</textarea>
  <div id="prompt-box" class="ProseMirror" contenteditable="true" data-placeholder="canary" data-new-editor>canary</div></form>`

func TestSkeletonKeepsStructureAndNothingPersonal(t *testing.T) {
	skeleton, err := onBarePage(t, plantedPage).Skeleton(t.Context())
	require.NoError(t, err)
	for _, personal := range []string{"canary", "4815162342", "abc", "stop", "answer now", "voice", "feedback", "timeline", "share-screen"} {
		assert.NotContains(t, strings.ToLower(skeleton), personal)
	}
	for _, kept := range []string{
		`<div data-exchange="…" data-unit="…:user" data-turn-state="in_progress" data-testid="conversation-turn-…" role="…">`,
		`<div id="prompt-box" class="ProseMirror" contenteditable="true" data-placeholder="…" data-new-editor>…</div>`,
		`<button aria-label="Copy">`, `class="markdown"`, `<div hidden skeleton-hidden>`,
	} {
		assert.Contains(t, skeleton, kept)
	}
}

func TestSkeletonOfAHugePageStaysSmallAndKeepsItsEnd(t *testing.T) {
	var page strings.Builder
	page.WriteString("<ul>" + strings.Repeat("<li>chat</li>", 150) + "</ul><main>")
	letters := func(n int) string { return string([]rune{rune('a' + n%26), rune('a' + n/26)}) }
	for turn := range 60 {
		page.WriteString("<section>")
		for part := range 60 {
			fmt.Fprintf(&page, "<p data-an-attribute-with-a-long-name-that-fills-the-page-%s-%s>text</p>", letters(turn), letters(part))
		}
		page.WriteString("</section>")
	}
	page.WriteString("</main>" + strings.Repeat("<div>", 300) + strings.Repeat("</div>", 300) + "<form data-last></form>")
	skeleton, err := onBarePage(t, page.String()).Skeleton(t.Context())
	require.NoError(t, err)
	assert.Less(t, len(skeleton), 250_000)
	assert.LessOrEqual(t, strings.Count(skeleton, "<li>"), 6)
	assert.Contains(t, skeleton, "<form data-last>")
}

func TestBadProfileEntryIsNamed(t *testing.T) {
	tab, home := onBarePage(t, "<p>page</p>").Tab, t.TempDir()
	for profile, message := range map[string]string{
		"[generation.classic]\nsend = 'button:pressed'": "[generation.classic] send is not a valid CSS selector",
		"[common]\nmenu = '[data-menu'":                 "[common] menu is not a valid CSS selector",
		"[common]\nmenu = ':is(ul'":                     "[common] menu is not a valid CSS selector",
		"[content]\nbold = ''":                          "[content] bold is not a valid CSS selector",
		"[common]\nturn_id_attribute = '[data-id]'":     "[common] turn_id_attribute is not a bare attribute name",
		"[patterns]\nlogin_path = '(?P<x>a)'":           "[patterns] login_path is not a valid JavaScript regular expression",
		"[notices]\nthrottled = 'slow (down'":           "[notices] throttled is not a valid JavaScript regular expression",
		"[generation.shell]\nsend = ['a', 'b']":         "generation.shell.send must be one string",
		"generations = ['next']":                        "there is no [generation.next]",
	} {
		require.NoError(t, os.WriteFile(ProfilePath(home), []byte(profile), 0o600))
		site, err := LoadSite(home)
		if err == nil {
			_, err = NewPage(tab, site).Look(t.Context(), Anchor{})
			assert.True(t, fault.Is(err, "page.script_failed"), err)
		}
		assert.ErrorContains(t, err, message)
	}
}
