package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/testbed"
	"chatgpt-pro/runs"
)

// pastRun records a run of the rig's repository that ended that long ago, or with no answer is still open.
func pastRun(rig *testbed.Rig, prompt, answer string, ago time.Duration) *runs.Run {
	id, _ := rig.Run("rooms", "project").OK().Field("result.project.projectId").(string)
	run := &runs.Run{Receipt: runs.Receipt{Kind: "call", State: runs.Sent, Sent: "yes", Project: runs.Project{ID: id, Root: rig.Repo}}}
	claim, err := runs.NewStore(rig.Home).Create(run, "[chatgpt-pro run 0123456789]\n"+prompt)
	require.NoError(rig.T, err)
	defer claim.Release()
	if run.StartedAt = time.Now().Add(-ago); answer != "" {
		run.State, run.CompletedAt = runs.Answered, run.StartedAt
		run.SetAnswer(answer, false)
	}
	require.NoError(rig.T, claim.Publish())
	return run
}

func runIDs(result testbed.Result, list string) (ids []string) {
	entries, _ := result.OK().Field("result." + list).([]any)
	for _, entry := range entries {
		ids = append(ids, fmt.Sprint(entry.(map[string]any)["runId"]))
	}
	return ids
}

func TestSearch(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	older := pastRun(rig, "Which lock?", strings.Repeat("Präambel ", 40)+`Use a "Lease" in C:\locks. ΟΔΟΣ`, 3*time.Hour)
	newer := pastRun(rig, "Is a lease enough?", "With a lock, yes.", 2*time.Hour)
	foreign := pastRun(rig.OtherRepo(), "Lock or lease?", "Both.", time.Hour)
	search := func(args ...string) testbed.Result { return rig.Run(append([]string{"runs", "search"}, args...)...) }

	assert.Equal(t, []string{newer.RunID, older.RunID}, runIDs(search("LEASE", "lock"), "hits"))
	assert.Equal(t, []string{foreign.RunID, newer.RunID, older.RunID}, runIDs(search("--all", "lease lock"), "hits"))
	assert.Equal(t, true, search("--limit=1", "lease").Field("result.more"))
	for _, word := range []string{`"lease"`, `c:\LOCKS`, "οδος", "PRÄAMBEL"} {
		assert.Equal(t, []string{older.RunID}, runIDs(search(word), "hits"), word)
	}
	assert.Regexp(t, `^….{60,70}"Lease" in C:\\locks\. ΟΔΟΣ$`, search(`"lease"`).Field("result.hits.0.excerpts.0.text"))
	for _, words := range []string{"lease absent", "schemaVersion", "chatgpt-pro"} {
		assert.Empty(t, runIDs(search(words), "hits"), words)
	}
	search(" ").Fails("cli.usage")

	record := filepath.Join(rig.Home, "runs", "done", newer.RunID+".json")
	rig.Write(record, rig.Read(record)[:200])
	result := search("οδος")
	assert.Equal(t, []string{older.RunID}, runIDs(result, "hits"))
	assert.Contains(t, result.Field("result.skipped.0"), record)
}

func TestTheNodeToolsExportIsReadAndSearched(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	export := `{"ok":true,"exportedAt":"2026-06-17T09:30:00.000Z","project":{"projectId":"cgpt_1"},"alias":"spec","target":{"url":"https://chatgpt.com/c/abc"},` + "\r\n" +
		`"operation":null,"locks":[],"messageCount":2,"transcriptSha256":"` + store.Hash([]byte("user:4:Why?\n\nassistant:5:Entropy.")) + `",` +
		`"messages":[{"role":"user","ordinal":4,"text":"Why?","domFingerprint":{"index":4}},{"role":"assistant","ordinal":5,"text":"Entropy."}]}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
	require.NoError(t, err)
	path := rig.Write(".devspace/chatgpt-history/spec/old/history.json", wide)
	read := rig.Run("history", "read", "--path", path).OK()
	assert.Equal(t, []any{"cgpt_1", "spec", "Entropy."}, []any{read.Field("projectId"), read.Field("alias"), read.Field("messages.1.text")})
	assert.EqualValues(t, 4, rig.Run("runs", "search", "why", "entropy").OK().Field("result.hits.0.ordinal"))

	for content, code := range map[string]string{
		strings.Replace(export, "Entropy", "Luck", 1): "history.invalid", "{}": "history.invalid", "{": "store.damaged", `{"schemaVersion":2}`: "store.newer_version",
	} {
		rig.Run("history", "read", rig.Write("history.json", content)).Fails(code)
	}
	rig.Run("history", "read", "absent.json").Fails("history.not_found")
}

func TestPrune(t *testing.T) {
	t.Parallel()
	const longAgo = 40 * 24 * time.Hour
	rig := testbed.Offline(t)
	linked, store := rig.OtherRepo(), runs.NewStore(rig.Home)
	old, recent, open := pastRun(rig, "Old", "Yes", longAgo), pastRun(rig, "Recent", "Yes", time.Hour), pastRun(rig, "Open", "", longAgo)
	foreign := pastRun(linked, "Foreign", "Yes", longAgo)
	request, err := store.HoldRequest(t.Context(), old.Project.ID, "once")
	require.NoError(t, err)
	require.NoError(t, request.Assign(old.RunID))
	request.Release()
	require.NoError(t, store.AskToCancel(old.RunID))
	oldBundle := rig.Write(".devspace/context-bundles/2020-01-01T00-00-00-000Z-repo/manifest.json", "{}")
	notes := rig.Write(".devspace/context-bundles/notes/mine.md", "keep")
	outside := filepath.Join(rig.Env["HOME"], "outside")
	require.NoError(t, os.Rename(filepath.Dir(foreign.RunDir), outside))
	require.NoError(t, os.Symlink(outside, filepath.Dir(foreign.RunDir)))

	assert.Equal(t, []string{old.RunID}, runIDs(rig.Run("runs", "prune", "--dry-run"), "runs"))
	assert.DirExists(t, old.RunDir)
	assert.FileExists(t, oldBundle)

	assert.Equal(t, []string{old.RunID}, runIDs(rig.Run("runs", "prune"), "runs"))
	assert.NoDirExists(t, old.RunDir)
	assert.NoFileExists(t, oldBundle)
	assert.FileExists(t, notes)
	for _, pattern := range []string{"*/" + old.RunID + "*", "requests/*.json"} {
		left, err := filepath.Glob(filepath.Join(rig.Home, "runs", pattern))
		require.NoError(t, err)
		assert.Empty(t, left)
	}

	assert.Equal(t, []string{foreign.RunID, recent.RunID}, runIDs(rig.Run("runs", "prune", "--all", "--older-than=0d"), "runs"))
	assert.FileExists(t, filepath.Join(outside, foreign.RunID, "receipt.json"))
	assert.Equal(t, []string{open.RunID}, runIDs(rig.Run("runs", "list", "--all"), "runs"))
	assert.DirExists(t, open.RunDir)
	for _, bad := range []string{"-1d", "30", "soon", "999999999d"} {
		rig.Run("runs", "prune", "--older-than="+bad).Fails("cli.usage")
	}
}
