package main

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/testbed"
	"chatgpt-pro/lock"
)

func roomURL(rig *testbed.Rig, alias string) any {
	return rig.Run("rooms", "show", "--alias", alias).OK().Field("result.room.activeConversationUrl")
}

// userTab opens a tab as the user would.
func userTab(t *testing.T, rig *testbed.Rig, url string) *chrome.Tab {
	t.Helper()
	tab, err := rig.Browser().NewTab(context.Background(), "user")
	require.NoError(t, err)
	require.NoError(t, tab.Navigate(context.Background(), url))
	// Chrome can answer the navigation before its list of tabs has the new address.
	rig.Until("the tab is listed at its address", func() bool {
		return slices.ContainsFunc(rig.Tabs(), func(listed chrome.TabInfo) bool {
			return listed.ID == tab.ID && listed.URL != "" && listed.URL != chrome.BlankURL("user")
		})
	})
	return tab
}

func TestThreadModes(t *testing.T) {
	t.Parallel()
	rig := testbed.New(t, standin.Options{})
	first := rig.Ask("--alias=main", "one").Room.ConversationURL

	fresh := rig.Ask("--alias=main", "--fresh", "two").Room
	assert.NotEqual(t, first, fresh.ConversationURL)
	assert.False(t, fresh.AliasBound)
	assert.Equal(t, first, roomURL(rig, "main"))
	assert.Equal(t, fresh.ConversationURL, rig.Run("rooms").Field("result.freshThreads.0.conversationUrl"))

	second := rig.Ask("--alias=main", "--new", "three").Room.ConversationURL
	assert.Equal(t, second, roomURL(rig, "main"))
	assert.Equal(t, "archived", rig.Run("rooms", "show").Field("result.room.lineage.0.status"))

	persons := rig.Site.Seed(standin.Exchange{Prompt: "Hello", Answer: "Hi"})
	tab := userTab(t, rig, persons)
	assert.Equal(t, persons, rig.Ask("--alias=main", "--rebind-alias", "four").Room.ConversationURL)
	assert.Equal(t, persons, roomURL(rig, "main"))
	rig.UntilTabs(1)
	assert.Equal(t, tab.ID, rig.Tabs()[0].ID, "the user's tab is left alone")

	rig.Run("rooms", "new", "--alias=main").OK()
	assert.NotContains(t, []string{first, second, persons}, rig.Ask("--alias=main", "five").Room.ConversationURL)
}

func TestRebindAndRepairCheckTheSite(t *testing.T) {
	t.Parallel()
	rig := testbed.New(t, standin.Options{})
	url := rig.Site.Seed(standin.Exchange{Prompt: "Plan the ledger", Answer: "Sure"})
	rig.Run("rooms", "rebind", "--alias=spec", "--url", url+"?model=x").OK()
	assert.Contains(t, rig.Run("rooms", "repair", "--alias=spec").OK().Field("result.room.title"), "Plan the ledger")

	rig.Run("rooms", "rebind", "--alias=spec", "--url=https://chatgpt.com/c/absent").Fails("conversation.not_found")
	assert.Equal(t, url, roomURL(rig, "spec"))
	assert.Empty(t, rig.Site.Received())
	rig.UntilTabs(0)
}

func TestWorktreesShareRoomsAndClonesDoNot(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Run("rooms", "rebind", "--alias=spec", "--registry-only", "--conversation-url=https://chatgpt.com/c/abc").OK()
	worktree, clone := filepath.Join(t.TempDir(), "worktree"), filepath.Join(t.TempDir(), "clone")
	rig.Git("worktree", "add", "-q", worktree)
	rig.Git("clone", "-q", ".", clone)
	rig.Write(filepath.Join(worktree, "deep", "file"), "")
	assert.Equal(t, true, rig.Run("-C", filepath.Join(worktree, "deep"), "rooms", "show", "--name=spec").Field("result.found"))
	assert.Equal(t, false, rig.With("CHATGPT_REPO_ROOT", clone).Run("rooms", "show", "--alias=spec").Field("result.found"))
}

func TestReferenceRegistryIsUsedInPlace(t *testing.T) {
	t.Parallel()
	rig := testbed.New(t, standin.Options{})
	url := rig.Site.Seed(standin.Exchange{Prompt: "Hello", Answer: "Hi"})
	rig.Git("config", "chatgpt-pro.projectId", "cgpt_1f0c")
	registry := rig.Write(filepath.Join(rig.Home, "projects", "cgpt_1f0c", "chatgpt-sessions.json"),
		`{"schemaVersion":2,"projectId":"cgpt_1f0c","freshThreads":[],"rooms":{"main":{"alias":"main","projectId":"cgpt_1f0c",
		"callCount":3,"staleAfterDays":30,"activeConversationUrl":"`+url+`","targetId":"9A41","lineage":[]}}}`)
	rig.Ask("--session=main", "--prompt=Again")
	assert.Equal(t, url, onlyMessage(t, rig).URL)
	assert.EqualValues(t, 4, rig.Run("status").Field("room.selected.callCount"))

	rig.Write(registry, `{"rooms":{"ma`)
	rig.Run("call", "--json", "--alias=main", "q").Fails("store.damaged")
	rig.Run("init").Fails("store.damaged")
	assert.Equal(t, `{"rooms":{"ma`, rig.Read(registry))
}

func TestInitKeepsAnEditedSkill(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	first := rig.Run("init").OK()
	assert.Equal(t, true, first.Field("sessions.created"))
	skill := rig.Write(first.Field("skill.path").(string), "mine")
	assert.Equal(t, true, rig.Run("init").Field("skill.skipped"))
	assert.Equal(t, "mine", rig.Read(skill))
	assert.Equal(t, true, rig.Run("init", "--force-skill").Field("skill.changed"))
	assert.Contains(t, rig.Read(skill), "name: chatgpt-pro-line")
}

func filesUnder(t *testing.T, dir string) map[string]int64 {
	t.Helper()
	files := map[string]int64{}
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			files[path] = info.ModTime().UnixNano()
		}
		return err
	}))
	return files
}

func TestLockIsNamedByStatusAndAwaitedByCalls(t *testing.T) {
	t.Parallel()
	rig := testbed.New(t, standin.Options{})
	before := filesUnder(t, rig.Env["HOME"])
	assert.Equal(t, false, rig.Run("status").OK().Field("locks.browser.busy"))
	assert.Equal(t, before, filesUnder(t, rig.Env["HOME"]), "status writes nothing")

	held, _, err := lock.NewProfile(rig.Home, "").TryAcquire(context.Background(), lock.Owner{Operation: "call", RunID: "earlier"})
	require.NoError(t, err)
	status := rig.Run("status")
	assert.Equal(t, "earlier", status.Field("locks.browser.owner.runId"))
	assert.EqualValues(t, os.Getpid(), status.Field("locks.browser.owner.pid"))
	assert.Contains(t, rig.Run("call", "--json", "--no-wait", "q").Fails("lock.busy").Field("error"), "run earlier")
	rig.Run("call", "--json", "--lock-timeout-ms=100", "--stale-lock-ttl-ms=1", "q").Fails("lock.timeout")
	rig.Run("doctor", "--no-wait").Fails("lock.busy")

	waiter := rig.Start("call", "--json", "q")
	waiter.UntilSays("waiting: the browser is in use by run earlier")
	assert.Empty(t, rig.Site.Received())
	held.Release()
	assert.Positive(t, waiter.Wait().OK().Receipt().Lock.WaitMs)
	onlyMessage(t, rig)
}
