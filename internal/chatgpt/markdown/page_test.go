package markdown

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/testbed"
)

func contentSelectors(t testing.TB) map[string]string {
	t.Helper()
	data, err := os.ReadFile("../site.toml")
	require.NoError(t, err)
	var site struct{ Content map[string]string }
	require.NoError(t, toml.Unmarshal(data, &site))
	return site.Content
}

func TestMain(m *testing.M) { testbed.Main(m) }

// lasting keeps a borrowed browser until the package's tests end, so that they share one tab.
type lasting struct{ testing.TB }

func (lasting) Cleanup(func()) {}

var sharedTab *chrome.Tab

func load(t testing.TB, document string) *chrome.Tab {
	t.Helper()
	if sharedTab == nil {
		tab, err := testbed.Borrow(lasting{t}, standin.Options{}).Connect(lasting{t}).NewTab(context.Background(), "test")
		require.NoError(t, err)
		sharedTab = tab
	}
	require.NoError(t, sharedTab.Eval(t.Context(), 0, nil, `html => { document.open(); document.write(html); document.close() }`, document))
	return sharedTab
}

func snapshot(t testing.TB, page *chrome.Tab, roots string) (s Snapshot) {
	t.Helper()
	read := "function (roots, content) {" + Script + "\nreturn snapshotContent([...document.querySelectorAll(roots)], content) }"
	require.NoError(t, page.Eval(t.Context(), time.Minute, &s, read, roots, contentSelectors(t)))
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
