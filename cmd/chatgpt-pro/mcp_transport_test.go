package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/mcptool"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/testbed"
	"chatgpt-pro/runs"
)

var updateTools = flag.Bool("update-tools", false, "rewrite the snapshot of the MCP tools")

func TestMCPToolsMatchTheirSnapshot(t *testing.T) {
	t.Parallel()
	const snapshot, longestText = "testdata/mcp-tools.json", 2048
	session := startMCP(t, testbed.Offline(t)).session
	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	current, err := store.Marshal(listed.Tools)
	require.NoError(t, err)
	if *updateTools {
		require.NoError(t, os.WriteFile(snapshot, current, 0o644))
	}
	saved, err := os.ReadFile(snapshot)
	require.NoError(t, err)
	assert.JSONEq(t, string(saved), string(current), "if the change is meant, run this test with -update-tools")
	assert.Less(t, len(session.InitializeResult().Instructions), longestText)
	assert.Contains(t, session.InitializeResult().Capabilities.Experimental, "codex/sandbox-state-meta")
}

func TestMCPOutlivesBadLinesAndEndsInMidWait(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	id := leaveRun(t, rig, func(*runs.Run) {})
	claim, err := runs.NewStore(rig.Home).TryClaim(id)
	require.NoError(t, err)
	defer claim.Release()
	for _, end := range []string{"closed input", "signal"} {
		cmd := rig.Command("mcp", "--long-waits")
		input, err := cmd.StdinPipe()
		require.NoError(t, err)
		server := rig.StartCommand(cmd)
		_, err = fmt.Fprint(input, "hello\n\n{}\n[]\n", strings.Repeat("x", mcptool.MaxMessageBytes+1), "\n",
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}} `, "\r\n",
			`{"jsonrpc":"2.0","method":"notifications/initialized"}`, "\n",
			`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"wait_for_answer","_meta":{"progressToken":1},"arguments":{"run_id":"`, id, `"}}}`, "\n")
		require.NoError(t, err)
		rig.Until("the wait has begun", func() bool { return strings.Contains(server.Stdout.String(), "not yet sent") })
		if end == "signal" {
			server.Signal(syscall.SIGTERM)
		} else {
			require.NoError(t, input.Close())
		}
		rig.Until("the server ends on a "+end, func() bool { return !server.Running() })
		stdout := server.Wait().OK().Stdout
		assert.Equal(t, 4, strings.Count(stdout, `"id":null`))
		for line := range strings.Lines(stdout) {
			assert.True(t, json.Valid([]byte(line)), line)
		}
	}
}

type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(request)
}

func TestMCPOverHTTP(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	var saved struct{ Token string }
	for range 2 {
		server := rig.Start("mcp", "--http", "--listen=127.0.0.1:0")
		server.UntilSays("mcp-token.json")
		address := regexp.MustCompile(`http://[\d.:]+`).FindString(server.Stderr.String())
		if saved.Token == "" {
			require.NoError(t, store.LoadJSON(filepath.Join(rig.Home, "mcp-token.json"), 1, &saved))
		}
		for path, status := range map[string]int{"/healthz": http.StatusOK, "/mcp": http.StatusUnauthorized} {
			response, err := http.Get(address + path)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			assert.Equal(t, status, response.StatusCode, path)
		}
		host := connectMCP(t, &mcp.StreamableClientTransport{Endpoint: address + "/mcp", HTTPClient: &http.Client{Transport: bearer(saved.Token)}})
		host.call("move_room", toolArgs{"room": "critic"}).ok()
		assert.Contains(t, host.call("list_rooms", nil).ok().text, "critic")
		server.Signal(syscall.SIGTERM)
		assert.NotContains(t, server.Wait().OK().Stderr, saved.Token)
	}
	rig.With("CHATGPT_PRO_MCP_TOKEN", "short").Run("mcp", "--http", "--listen=127.0.0.1:0", "--json").Fails("config.invalid")
}
