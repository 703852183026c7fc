package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/tasks"
	"chatgpt-pro/internal/testbed"
	"chatgpt-pro/internal/workspace"
	"chatgpt-pro/runs"
)

func createTask(rig *testbed.Rig, prompt string) string {
	return rig.Run("tasks", "create", "--title", "Fix it", "--prompt", prompt).OK().Field("task.id").(string)
}

func TestTasksOneOfSixteenClaimersWins(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	id := createTask(rig, "Make the tests pass.")
	var racers []*testbed.Process
	for i := range 16 {
		racers = append(racers, rig.Start("tasks", "claim", id, "--by", fmt.Sprint("agent", i)))
	}
	var winners []any
	for i, racer := range racers {
		if result := racer.Wait(); result.Field("ok") == true {
			winners = append(winners, fmt.Sprint("agent", i))
		} else {
			result.Fails("task.already_claimed")
		}
	}
	assert.Equal(t, []any{rig.Run("tasks", "show", id).OK().Field("task.claimed_by")}, winners)
	rig.Run("tasks", "block", id, "--summary", "No database.", "--code", "no_db", "--retryable").OK()
	assert.Equal(t, "no_db", rig.Run("tasks", "show", id).OK().Field("result.blocker.code"))
	rig.Run("tasks", "claim", id).Fails("task.finished")
	rig.Run("tasks", "complete", id, "--summary", "Done.").Fails("task.finished")
	rig.OtherRepo().Run("tasks", "show", id).Fails("task.not_found")
}

func TestTasksKeepArtifactsAndNoticeTampering(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	host := startMCP(t, rig)
	secret, filler := "ghp_"+digestLike(36), strings.Repeat("é\x01\x01 line\n", 9000)
	id := createTask(rig, "Original. Use "+secret)
	task := toolArgs{"task_id": id, "directory": rig.Repo}
	assert.NotContains(t, host.call("bridge_claim_task", task).ok().text, secret)
	host.call("bridge_fetch_result", task).fails("task.no_result")

	rig.Write("report.md", filler+secret)
	rig.Write(".env", "A=1")
	rig.Write("binary.dat", "\x00\x01")
	rig.Write("large.txt", strings.Repeat("a", 1<<20+1))
	complete := func(path string) toolResult {
		return host.call("bridge_complete_task", toolArgs{"task_id": id, "summary": secret, "artifacts": []toolArgs{{"path": path}}})
	}
	for path, code := range map[string]string{
		"../x": "workspace.path_outside", ".env": "workspace.not_found", "absent": "workspace.not_found", "binary.dat": "task.invalid", "large.txt": "task.too_large",
	} {
		complete(path).fails(code)
	}
	completed := complete("report.md").ok().text
	assert.NotContains(t, completed, secret)
	rig.Write("report.md", filler+"ghp_"+digestLike(37)[1:])
	assert.Contains(t, host.call("bridge_fetch_result_artifact", task).ok().text, `"file_changed": false`, "another secret makes no difference that a client could see")

	rig.Write("report.md", "edited")
	var whole string
	for offset, more := 0, true; more; {
		var page tasks.TaskArtifactPage
		reply := host.call("bridge_fetch_result_artifact", toolArgs{"task_id": id, "offset": offset}).ok().text
		require.NoError(t, json.Unmarshal([]byte(reply), &page))
		assert.Less(t, len(reply), 80_000)
		assert.True(t, page.FileChanged)
		whole, offset, more = whole+page.Content, page.NextOffset, page.NextOffset > 0
	}
	assert.True(t, strings.HasPrefix(whole, filler) && !strings.Contains(whole, secret))
	assert.Contains(t, completed, store.Hash([]byte(whole)), "the hash is of what is shown, or it would confirm a guess")

	tamper := func(pattern, from, to string) {
		found, _ := filepath.Glob(filepath.Join(rig.Home, "projects", "*", "tasks", pattern))
		require.Len(t, found, 1)
		require.NoError(t, os.WriteFile(found[0], []byte(strings.Replace(rig.Read(found[0]), from, to, 1)), 0o600))
	}
	tamper("artifacts/*", "line", "lie")
	host.call("bridge_fetch_result_artifact", task).fails("task.artifact_altered")
	tamper("*.json", "Original", "Forged")
	host.call("bridge_get_task", task).fails("task.altered")
	assert.Contains(t, host.call("bridge_list_tasks", toolArgs{}).ok().text, id+": task.altered")
}

// digestLike returns letters and digits varied enough to pass for a token.
func digestLike(length int) string {
	const alphabet = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hLxRuVo"
	out := make([]byte, length)
	for i := range out {
		out[i] = alphabet[i*5%len(alphabet)]
	}
	return string(out)
}

func TestTasksListResultsReceiptsAndSessions(t *testing.T) {
	t.Parallel()
	rig, ctx := testbed.Offline(t), t.Context()
	w, err := workspace.Open(rig.Home, workspace.Entry{Path: rig.Repo}, secrets.NewGate())
	require.NoError(t, err)
	defer w.Close()
	var last tasks.TaskReply
	for range 26 {
		last, err = tasks.Create(ctx, w, tasks.CreateArgs{Title: "t", Prompt: "p"})
		require.NoError(t, err)
	}
	_, err = tasks.Create(ctx, w, tasks.CreateArgs{Title: "t", Prompt: strings.Repeat("p", 60_000)})
	assert.True(t, fault.Is(err, "task.too_large"), err)
	assert.EqualValues(t, 25, rig.Run("tasks", "list").OK().Field("next_offset"))
	assert.Len(t, rig.Run("tasks", "list", "--offset", "25").OK().Field("tasks"), 1)

	rig.Run("tasks", "complete", last.Task.ID, "--summary", "Fixed.").OK()
	results, err := tasks.ListResults(ctx, w, tasks.PageArgs{})
	require.NoError(t, err)
	assert.Equal(t, []tasks.TaskResultBrief{{TaskID: last.Task.ID, Status: "done", Title: "t", Summary: "Fixed."}}, results.Results)
	receipts, err := tasks.ListReceipts(ctx, w, tasks.ReceiptListArgs{Kind: "task_completed"})
	require.NoError(t, err)
	require.Len(t, receipts.Receipts, 1)
	receipt, err := tasks.GetReceipt(ctx, w, tasks.ReceiptArgs{ReceiptID: receipts.Receipts[0].ID})
	require.NoError(t, err)
	assert.Equal(t, "Fixed.", receipt.Receipt.Data["summary"])

	project, err := w.Ledger()
	require.NoError(t, err)
	for _, id := range []string{project.ProjectID, "another"} {
		run, err := runs.NewStore(rig.Home).Create(&runs.Run{Receipt: runs.Receipt{Kind: "call", State: runs.Sent, Project: runs.Project{ID: id, Root: rig.Repo}}}, "q")
		require.NoError(t, err)
		require.NoError(t, run.Publish())
		run.Release()
		_, err = tasks.GetSession(ctx, w, tasks.SessionArgs{SessionID: run.RunID})
		assert.Equal(t, id == project.ProjectID, err == nil, err)
	}
	sessions, err := tasks.ListSessions(ctx, w, tasks.ListArgs{Status: "running"})
	require.NoError(t, err)
	assert.Len(t, sessions.Sessions, 1)
}

func TestReadingTheLedgerWritesNothing(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	createTask(rig.OtherRepo(), "Another project's.")
	rig.Run("workspace", "add", "--name=ledger").OK()
	settings := rig.Read(rig.Repo, ".git", "config")
	rig.Run("workspace", "log").OK()
	assert.Empty(t, rig.Run("tasks", "list").OK().Field("tasks"))
	server := startWorkspaceServer(t, rig, "serve")
	for _, list := range []string{"tasks", "results", "receipts", "sessions"} {
		server.expect(http.StatusOK, `"`+list+`":[]`, "/bridge_list_"+list, "{}")
	}
	for route, id := range map[string]string{"get_task": "task", "fetch_result": "task", "fetch_result_artifact": "task", "get_receipt": "receipt", "get_session": "session"} {
		server.expect(http.StatusNotFound, "not_found", "/bridge_"+route, `{"`+id+`_id":"x"}`)
	}
	assert.NoDirExists(t, filepath.Join(rig.Repo, ".devspace"))
	assert.Equal(t, settings, rig.Read(rig.Repo, ".git", "config"))
}

func TestReceiptsShowNoOtherWorkspacesFiles(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Run("workspace", "add", "--name=all", "--allow=write").OK()
	rig.Run("workspace", "add", "--name=docs", "--path", filepath.Dir(rig.Write("docs/a.md", "a"))).OK()
	server := startWorkspaceServer(t, rig, "serve")
	_, reply := server.request("/edit_file", `{"path":"README.md","old_text":"accounts","new_text":"books"}`)
	var receipt tasks.ReceiptArgs
	require.NoError(t, json.Unmarshal([]byte(reply), &receipt))
	named := `{"receipt_id":"` + receipt.ReceiptID + `"}`
	server.expect(http.StatusOK, "Keeps books.", "/bridge_get_receipt", named)
	server.expect(http.StatusOK, "docs", "/switch_workspace", `{"name":"docs"}`)
	server.expect(http.StatusBadRequest, "receipt.other_workspace", "/bridge_get_receipt", named)
	server.expect(http.StatusOK, `"receipts":[]`, "/bridge_list_receipts", "{}")

	require.NoError(t, os.RemoveAll(filepath.Join(rig.Repo, "docs")))
	server.expect(http.StatusBadRequest, "workspace remove", "/list_files", "{}")
}
