//go:build unix

package plugin

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/fault"
)

func writeScript(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func TestTheLauncherTakesTheFirstBinaryOrSaysHowToGetOne(t *testing.T) {
	home := filepath.Join(t.TempDir(), "my home")
	root := filepath.Join(home, "the plugin")
	script, err := os.ReadFile("launch")
	require.NoError(t, err)
	launcher := writeScript(t, filepath.Join(root, "plugin", "launch"), string(script))
	launch := func(env ...string) (string, error) {
		cmd := exec.Command(launcher, "mcp", "two words")
		cmd.Env = append(env, "HOME="+home, "PATH="+filepath.Join(home, "path"))
		out, err := cmd.CombinedOutput()
		return string(out), err
	}

	out, err := launch()
	require.Error(t, err)
	assert.Contains(t, out, `make -C "`+root+`" install`)

	for _, place := range []struct{ folder, variable string }{
		{folder: "the plugin"}, {folder: "the plugin/bin"}, {folder: ".local/bin"}, {folder: "go/bin"},
		{"gopath/bin", "GOPATH=" + home + "/gopath:/other"}, {"gobin", "GOBIN=" + home + "/gobin"},
		{folder: "path"}, {"chosen", "CHATGPT_PRO_BIN=" + home + "/chosen/chatgpt-pro"},
	} {
		writeScript(t, filepath.Join(home, place.folder, "chatgpt-pro"), "#!/bin/sh\necho \""+place.folder+"|$CHATGPT_PRO_PLUGIN_ROOT|$1|$2\"\n")
		out, err := launch(place.variable)
		require.NoError(t, err, out)
		assert.Equal(t, place.folder+"|"+root+"|mcp|two words\n", out)
	}

	out, err = launch("CHATGPT_PRO_BIN=" + home)
	require.Error(t, err)
	assert.Contains(t, out, "CHATGPT_PRO_BIN names no program")
}

func TestAFailingHostIsQuotedAndKeepsItsMarketplace(t *testing.T) {
	home := t.TempDir()
	t.Setenv("PATH", home)
	writeScript(t, filepath.Join(home, "codex"), "#!/bin/sh\necho 'unknown command plugin' >&2\nexit 2\n")
	writeScript(t, filepath.Join(home, "claude"), "#!/bin/sh\necho '[]'\n")

	outcome, err := Install(t.Context(), home, "/bin/chatgpt-pro")
	assert.True(t, fault.Is(err, "plugin.host_failed"), err)
	assert.ErrorContains(t, err, "unknown command plugin")
	assert.Equal(t, []HostResult{{"codex", "failed"}, {"claude", "installed"}}, outcome.Hosts)

	_, err = Uninstall(t.Context(), home)
	assert.True(t, fault.Is(err, "plugin.host_failed"), err)
	assert.DirExists(t, outcome.Marketplace)
}
