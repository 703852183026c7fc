package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/testbed"
)

// The rig has no browser, so any of these that reached for one would fail with chrome.not_found.
func TestBadInputIsRefusedBeforeTheBrowser(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Write("latin1.txt", "caf\xe9")
	rig.Write("empty.txt", "")
	rig.Write("id_rsa", "harmless")
	require.NoError(t, os.Symlink("id_rsa", filepath.Join(rig.Repo, "link.txt")))
	require.NoError(t, os.Symlink("README.md", filepath.Join(rig.Repo, ".env")))
	rig.Write("app.yaml", "password: Blue"+".Heron42\n")
	var eleven []string
	for _, name := range "abcdefghijk" {
		eleven = append(eleven, "--upload-file="+rig.Write(string(name)+".txt", "x"))
	}
	for line, code := range map[string]string{
		"call":                                                    "input.prompt_required",
		"call --prompt-file empty.txt":                            "input.prompt_required",
		"call --prompt-file absent.md":                            "input.file_missing",
		"call --prompt-file latin1.txt":                           "input.not_text",
		"call --prompt-file .":                                    "input.file_unreadable",
		"call q --prompt again":                                   "cli.usage",
		"call q --levle Pro":                                      "cli.usage",
		"call q --timeout 30":                                     "cli.usage",
		"call q --upload-file absent":                             "input.attachment_file_missing",
		"call q --upload-file .":                                  "input.attachment_not_file",
		"call q --upload-file empty.txt":                          "input.attachment_empty",
		"call q --upload-file link.txt":                           "repo_context.secret_scan_blocked",
		"call q --upload-file .env":                               "repo_context.secret_scan_blocked",
		"call q --context-file app.yaml --context-label settings": "repo_context.secret_scan_blocked",
		"call q --repo-context=upload --exclude=absent":           "context.exclude_unmatched",
		"call q --context-dir absent":                             "input.file_missing",
		"call q --context-dir .":                                  "input.context_dir_empty",
		"call q --alias ../x":                                     "session.alias_invalid",
		"call q --new":                                            "session.alias_required",
		"call q --alias a --new --fresh":                          "session.thread_mode_conflict",
		"call q --repo-context=all":                               "input.repo_context_mode_unsupported",
		"call q --repo-context=upload":                            "repo_context.upload_confirmation_required",
		"call q --repo-context=inline":                            "repo_context.upload_confirmation_required",
		"call repo-architecture?":                                 "repo_context.upload_confirmation_required",
		"call q --response-mode=stream":                           "mode.unsupported",
		"call q --cdp-url=9222":                                   "browser.cdp_url_invalid",
		"call q -C absent":                                        "repo.dir_missing",
		"call q --alias a --rebind-alias --conversation-url https://example.com/c/abc": "room.conversation_url_invalid",
		"call q --alias a --rebind-alias":                                              "room.conversation_url_required",
		"call q " + strings.Join(eleven, " "):                                          "input.too_many_files",
		"rooms rebind --alias a --url https://chatgpt.com/c/WEB:1":                     "room.conversation_url_invalid",
		"rooms repair --alias absent":                                                  "session.not_found",
		"rooms new":                                                                    "session.alias_required",
		"rooms frobnicate":                                                             "rooms.command_unsupported",
		"status --live":                                                                "mode.unsupported",
		"wait ../../x":                                                                 "run.not_found",
		"transcript verify absent":                                                     "transcript.missing",
		"frobnicate":                                                                   "cli.usage",
	} {
		t.Run(line[:min(len(line), 60)], func(t *testing.T) {
			here := rig.In(rig.Repo)
			here.T = t
			here.Run(append(strings.Fields(line), "--json")...).Fails(code)
		})
	}
	assert.NoDirExists(t, filepath.Join(rig.Repo, ".devspace", "runs"))
	rig.With("BROWSER_TARGET_URL", "https://chatgpt.com/?temporary-chat=true").Run("call", "--json", "q").Fails("input.url_invalid")
	rig.With("CHATGPT_MAX_LIVE", "9").Run("status").Fails("config.invalid")
}

func TestAnErrorForPeopleNamesItsCodeAndNextStep(t *testing.T) {
	t.Parallel()
	result := testbed.Offline(t).Run("call", "--prompt-file", "absent.md")
	assert.Equal(t, 1, result.Code)
	assert.Empty(t, result.Stdout)
	assert.Equal(t, "error: absent.md does not exist [input.file_missing]\nnext:  check the path\n", result.Stderr)
}

func TestBlockedInputIsNeverStored(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	leak := "token = " + fakeToken()
	outside := filepath.Join(t.TempDir(), "diff.patch")
	rig.Write(outside, leak)
	for _, args := range [][]string{
		{leak}, {"--prompt-file", outside}, {"q", "--upload-file", outside}, {"q", "--context-file", outside},
		{"q", "--context-dir", filepath.Dir(outside)}, {"q", "--context-file", "README.md", "--context-label", leak},
	} {
		result := rig.Run(append([]string{"call", "--json"}, args...)...).Fails("repo_context.secret_scan_blocked")
		assert.NotContains(t, result.Stdout+result.Stderr, fakeToken())
	}
	assert.NotContains(t, rig.Run("call", "q", leak).Stderr, fakeToken())
	assert.NoDirExists(t, filepath.Join(rig.Repo, ".devspace"))
	assert.NoDirExists(t, rig.Home)
}

func TestPlainFolderGetsAsFarAsTheBrowser(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t).In(t.TempDir())
	rig.Write("notes.md", "plain\n")
	receipt := rig.Run("call", "--json", "--alias=main", "--repo-context=upload", "--confirm-repo-context-upload", "q").Fails("chrome.not_found").Receipt()
	assert.Equal(t, "no", receipt.Sent)
	assert.Regexp(t, "^dir_", receipt.Project.ID)
	assert.Contains(t, rig.Read(receipt.Artifacts["uploads/"+receipt.Upload.Files[0].Name]), "plain\n")
}

func TestWhatCannotBeScannedOrIsEmptyIsNamed(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	receipt := rig.Ask("--manual", "--upload-file", rig.Write("shot.png", "\x89PNG\x00"), "--context-file", rig.Write("test.log", ""), "q")
	assert.Equal(t, "binary", receipt.Upload.Files[0].Scan)
	assert.Equal(t, []string{"test.log is empty, so it adds no context", "shot.png is binary, so the secret scan could not look inside it"}, receipt.Warnings)
}
