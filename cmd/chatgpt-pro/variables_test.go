package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/testbed"
)

func TestTheNodeToolsVariablesAndFlagsShapeTheCall(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Write("question.md", "From a file")
	rig.Write("notes/diff.patch", "A patch")
	for _, test := range []struct{ variables, args, field, holds string }{
		{"PROMPT=Hello", "", "message", "Hello"},
		{"PROMPT=Hello PROMPT_FILE=question.md", "", "message", "From a file"},
		{"PROMPT=Hello", "--message-file=question.md", "message", "From a file"},
		{"SESSION=debug", "q", "room.alias", "debug"},
		{"SESSION=debug", "--new-thread q", "room.threadMode", "new_bound"},
		{"LEVEL=High INTELLIGENCE=Instant", "q", "desiredChatGpt", "High"},
		{"INTELLIGENCE=Instant DEFAULT_LEVEL=Medium", "q", "desiredChatGpt", "Instant"},
		{"DEFAULT_LEVEL=Medium", "q", "desiredChatGpt", "Medium"},
		{"UPLOAD_FILES=main.go,question.md", "q", "files", "question"},
		{"CONTEXT_FILE=question.md CONTEXT_LABEL=Background", "q", "message", "Background"},
		{"CONTEXT_DIR=notes", "q", "message", "A patch"},
		{"REPO_CONTEXT_MODE=upload", "q", "files", "repo-context"},
		{"REPO_CONTEXT_MODE=upload ATTACH_REPO_CONTEXT=0", "q", "files", "[]"},
		{"RESPONSE_MODE=blocking", "q", "delivery", "typed"},
	} {
		user := rig
		for pair := range strings.FieldsSeq(test.variables) {
			name, value, _ := strings.Cut(pair, "=")
			user = user.With("CHATGPT_"+name, value)
		}
		got, err := json.Marshal(user.Run(strings.Fields("call --dry-run --json " + test.args)...).OK().Field("result." + test.field))
		require.NoError(t, err)
		assert.Contains(t, string(got), test.holds, test.variables)
	}
	rig.With("CHATGPT_RESPONSE_MODE", "stream").Run("call", "--json", "q").Fails("mode.unsupported")
	rig.With("CHATGPT_HISTORY_LAST", "").Run("history", "export").Fails("session.not_found")
}

func TestConsentComesFromTheVariableOnlyWhenItIsOn(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	byHand := []string{"call", "--json", "--manual", "--repo-context=upload", "q"}
	rig.With("CHATGPT_CONFIRM_REPO_CONTEXT_UPLOAD", "off").Run(byHand...).Fails("repo_context.upload_confirmation_required")
	rig.With("CHATGPT_CONFIRM_REPO_CONTEXT_UPLOAD", "maybe").Run(byHand...).Fails("config.invalid")
	rig.With("CHATGPT_CONFIRM_REPO_CONTEXT_UPLOAD", "1").Run(byHand...).OK()
}

func TestARelativeProfileIsAnchoredWhereTheCommandBegan(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t).With("CHROME_USER_DATA_DIR", "profile")
	assert.Contains(t, rig.Run("config").OK().Stdout, filepath.Join(rig.Repo, "profile"))
}
