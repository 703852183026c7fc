package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/testbed"
	"chatgpt-pro/runs"
)

func completeWith(rig *testbed.Rig, answer string, args ...string) testbed.Result {
	cmd := rig.Command(append([]string{"runs", "complete"}, args...)...)
	cmd.Stdin = strings.NewReader(answer)
	return rig.StartCommand(cmd).Wait()
}

func TestAQuestionCarriedByHand(t *testing.T) {
	t.Parallel()
	const address = "https://chatgpt.com/c/11111111-2222-3333-4444-555555555555"
	rig := testbed.Offline(t)
	rig.Run("call", "--manual", "--json", "Use "+fakeToken()).Fails("repo_context.secret_scan_blocked")
	rig.Run("call", "--manual", "--notify", "--json", "Why?").Fails("cli.usage")

	ask := []string{"--manual", "--alias=main", "--request-id=one", "--upload-file=main.go", "Why?"}
	pending := rig.Ask(ask...)
	id := pending.RunID
	assert.True(t, pending.OK && pending.Manual.NewChat)
	assert.Equal(t, runs.Unknown, pending.State)
	assert.Equal(t, rig.Read(pending.RunDir, "prompt.md"), pending.Manual.Paste)
	assert.Equal(t, rig.Read(rig.Repo, "main.go"), rig.Read(pending.Manual.Attach[0]))
	told := rig.Run(append([]string{"call"}, ask...)...).OK().Stdout
	for _, part := range []string{"new chat", "level: Pro", pending.Manual.Attach[0], pending.Manual.Paste, "runs complete " + id} {
		assert.Contains(t, told, part)
	}

	rig.Run("wait", "--json", id).Fails("run.manual_pending")
	completeWith(rig, " \n", id).Fails("input.answer_required")
	completeWith(rig, pending.Manual.Paste, id).Fails("input.answer_required")
	assert.Equal(t, 1, completeWith(rig, "So.", id, "--conversation-url=nonsense").Code)
	holder, err := runs.NewStore(rig.Home).TryClaim(id)
	require.NoError(t, err)
	completeWith(rig, "So.", id).Fails("run.busy")
	holder.Release()

	rig.Run("runs", "complete", id, "--conversation-url", address, "--answer-file", rig.Write("a.md", "\ufeffSo.\r\nYes.")).OK()
	completeWith(rig, "Again.", id).Fails("run.already_final")
	printed := rig.Run("wait", "--json", id).OK()
	done := printed.Receipt()
	assert.Equal(t, rig.Read(done.ReceiptPath()), printed.Stdout)
	assert.Equal(t, []string{"So.\nYes.", "manual", "manual", ""}, []string{done.Response.Text, done.Origin, done.Response.Method, done.Actual.Level})
	assert.False(t, done.MessageAnchor.ResponseBoundToSentPrompt)
	assert.Equal(t, address, rig.Ask("--manual", "--alias=main", "And?").Manual.URL)

	assert.NotEqual(t, done.Signature.KeyID, rig.Run("transcript", "rotate-key").OK().Field("keyId"))
	assert.Equal(t, true, rig.Run("transcript", "verify", id).OK().Field("signed"))
}

func TestCompletingAnOrdinaryRunClosesItsTab(t *testing.T) {
	t.Parallel()
	rig := testbed.New(t, standin.Options{})
	printed := rig.Run("call", "--json", "--detach", "--alias=main", "Why?").OK()
	sent := printed.Receipt()
	assert.Equal(t, rig.Read(sent.ReceiptPath()), printed.Stdout)
	done := completeWith(rig, "So.", sent.RunID).OK()
	assert.Equal(t, "manual", done.Field("result.response.method"))
	assert.Equal(t, true, done.Field("result.room.aliasBound"))
	rig.UntilTabs(0)
	rig.Run("transcript", "verify", sent.RunID).OK()
}

// recordNotifications puts a notify-send on the PATH, and returns what it has been given so far.
func recordNotifications(t *testing.T, rig *testbed.Rig) func() string {
	script := rig.Write(filepath.Join(rig.Env["HOME"], "bin", "notify-send"), "#!/bin/sh\necho \"$@\" >> \"$0.log\"\n")
	require.NoError(t, os.Chmod(script, 0o755))
	rig.Env["PATH"] = filepath.Dir(script) + string(os.PathListSeparator) + rig.Env["PATH"]
	log := rig.Write(script+".log", "")
	return func() string { return rig.Read(log) }
}

func TestADetachedCallStillNotifies(t *testing.T) {
	t.Parallel()
	rig := testbed.New(t, standin.Options{Reply: replying(standin.Reply{Markdown: "Private words."})})
	shown := recordNotifications(t, rig)
	sent := rig.With("CHATGPT_CDP_URL", "").Ask("--cdp-url", rig.Env["CHATGPT_CDP_URL"], "--detach", "--notify", "--alias=main", "Why?")
	rig.Until("the notification is raised", func() bool { return shown() != "" })
	assert.Contains(t, shown(), "ChatGPT answered in room main")
	assert.NotContains(t, shown(), "Private")
	assert.Equal(t, "Private words.", rig.Read(sent.AnswerPath()))
	assert.Equal(t, true, rig.Run("transcript", "verify", sent.RunID).OK().Field("signed"))
}

func TestFailureNotifiesAndAMissingNotifierWarns(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	shown := recordNotifications(t, rig)
	id := rig.Ask("--manual", "--alias=main", "Why?").RunID
	rig.Run("runs", "cancel", id).OK()
	rig.Run("wait", "--json", "--notify", id).Fails("run.cancelled")
	assert.Regexp(t, `No answer from ChatGPT in room main .*run.cancelled`, shown())

	id = rig.Ask("--manual", "Why?").RunID
	completeWith(rig, "So.", id).OK()
	assert.Contains(t, rig.With("PATH", t.TempDir()).Run("wait", "--notify", id).OK().Stderr, "warning: no desktop notification")
}
