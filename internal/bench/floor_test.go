package bench

import (
	"context"
	_ "embed"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/testbed"
)

//go:embed floor.js
var reachScript string

// floor is the least that any tool must do: connect, open the page, select Pro, paste and
// press Send, checking nothing. It returns how long the prompt took to arrive.
func floor(b *testing.B, rig *testbed.Rig) time.Duration {
	ctx, start := context.Background(), time.Now()
	browser := rig.Browser()
	defer browser.Disconnect()
	tab, err := browser.NewTab(ctx, "floor")
	require.NoError(b, err)
	type action = map[string]any
	reach := func(selector string, then action) (centre chrome.Point) {
		require.NoError(b, tab.Eval(ctx, 30*time.Second, &centre, "(...args) => {"+reachScript+"return reach(...args)}", selector, then))
		return centre
	}

	require.NoError(b, tab.Navigate(ctx, "https://chatgpt.com/"))
	require.NoError(b, tab.Click(ctx, reach("[data-codex-intelligence-trigger]", action{})))
	reach("[data-reasoning-slider]", action{"focus": true})
	for _, key := range []chrome.Key{chrome.ArrowRight, chrome.ArrowRight, chrome.ArrowRight, chrome.Escape} {
		require.NoError(b, tab.Press(ctx, key))
	}
	reach("[data-composer-markdown]", action{"focus": true, "paste": prompt})
	require.NoError(b, tab.Click(ctx, reach("form button[type=submit]", action{})))

	elapsed := received(b, rig).At.Sub(start)
	require.NoError(b, tab.Close(ctx))
	return elapsed
}
