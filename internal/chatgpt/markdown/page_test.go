package markdown

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"
)

func contentSelectors(t testing.TB) map[string]string {
	t.Helper()
	data, err := os.ReadFile("../site.toml")
	require.NoError(t, err)
	var site struct{ Content map[string]string }
	require.NoError(t, toml.Unmarshal(data, &site))
	return site.Content
}

var sharedPage = sync.OnceValues(func() (*rod.Page, error) { return browser.Page(proto.TargetCreateTarget{}) })

func load(t testing.TB, document string) *rod.Page {
	t.Helper()
	page, err := sharedPage()
	require.NoError(t, err)
	require.NoError(t, page.SetDocumentContent(document))
	return page
}

func snapshot(t testing.TB, page *rod.Page, roots string) Snapshot {
	t.Helper()
	value, err := page.Eval("function (roots, content) {"+Script+"\nreturn snapshotContent([...document.querySelectorAll(roots)], content) }", roots, contentSelectors(t))
	require.NoError(t, err)
	var s Snapshot
	require.NoError(t, value.Value.Unmarshal(&s))
	require.NotEmpty(t, s.Nodes, "nothing matches %s", roots)
	return s
}

func answer(t testing.TB, body string) Snapshot {
	t.Helper()
	return snapshot(t, load(t, `<!doctype html><div id="answer">`+body+`</div>`), "#answer")
}

func recovered(t testing.TB, s Snapshot, copied string) Result {
	t.Helper()
	result, err := Recover(s, copied)
	require.NoError(t, err)
	return result
}

// ticks lets a raw string hold backticks, written as ´.
func ticks(text string) string { return strings.ReplaceAll(text, "´", "`") }
