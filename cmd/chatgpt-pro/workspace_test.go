package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/testbed"
)

type runningServer struct {
	*testbed.Process
	t                        *testing.T
	URL, Token, ConnectorURL string
}

func startWorkspaceServer(t *testing.T, rig *testbed.Rig, args ...string) *runningServer {
	return startServer(t, rig, append([]string{"workspace"}, append(args, "--json", "--listen=127.0.0.1:0")...)...)
}

func startServer(t *testing.T, rig *testbed.Rig, args ...string) *runningServer {
	process := rig.Start(args...)
	rig.Until("it serves", func() bool { return !process.Running() || json.Valid([]byte(process.Stdout.String())) })
	announced := struct{ Result *runningServer }{&runningServer{Process: process, t: t}}
	require.NoError(t, json.Unmarshal([]byte(process.Stdout.String()), &announced), process.Stderr.String())
	require.NotEmpty(t, announced.Result.URL, process.Stdout.String())
	return announced.Result
}

// request sends a POST if there is a body, with the token unless headers say otherwise.
func (s *runningServer) request(path, body string, headers ...string) (int, string) {
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""]
	if rest, ok := strings.CutPrefix(path, "PUT "); ok {
		method, path = http.MethodPut, rest
	}
	request, err := http.NewRequest(method, s.URL+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.Token)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(text)
}

func (s *runningServer) expect(status int, has, path, body string, headers ...string) {
	s.t.Helper()
	got, text := s.request(path, body, headers...)
	assert.Equal(s.t, status, got, "%s %v: %.300s", path, headers, text)
	assert.Contains(s.t, text, has)
}

func TestEveryWayOfHavingNoValidToken(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Run("workspace", "serve", "--json").Fails("workspace.unknown")
	rig.Run("workspace", "add", "--name=ledger").OK()
	rig.Run("workspace", "serve", "--json", "--listen=0.0.0.0:0").Fails("http.address_invalid")
	server := startWorkspaceServer(t, rig, "serve", "--public-url=https://tunnel.example")
	first := server.Token

	for _, path := range []string{"/list_files", "/mcp", "/absent", "/t/wrong/mcp", "/t//list_files", "/list_files?token=" + first} {
		for _, header := range []string{"", "Bearer", "Bearer wrong", "Bearer " + first[1:], "Basic " + first, first} {
			if strings.HasPrefix(path, "/t/") {
				header = "Bearer " + first
			}
			server.expect(http.StatusUnauthorized, "http.unauthorized", path, "{}", "Authorization", header)
		}
	}
	server.expect(http.StatusOK, "README.md", "/t/"+first+"/list_files", "{}", "Authorization", "", "Host", "tunnel.example")
	server.expect(http.StatusOK, "ok", "/health", "", "Authorization", "")
	server.expect(http.StatusForbidden, "http.host_refused", "/list_files", "{}", "Host", "other.example")
	server.expect(http.StatusForbidden, "http.origin_refused", "/list_files", "{}", "Origin", "https://other.example")
	rig.With("CHATGPT_PRO_WORKSPACE_TOKEN", first).Run("workspace", "verify", "--url", server.URL).OK()

	server.Token = rig.Run("workspace", "renew").Field("result.token").(string)
	server.expect(http.StatusOK, "ledger", "/workspace_status", "{}")
	server.expect(http.StatusUnauthorized, "", "/t/"+first+"/list_files", "{}")
	failed := rig.Run("workspace", "verify", "--url", server.URL+"/t/"+first+"/mcp").Fails("workspace.verify_failed")
	assert.NotContains(t, failed.Stdout+server.Stderr.String()+rig.Read(rig.Home, "workspace-access.json"), first)
	assert.NotContains(t, rig.Read(rig.Home, "workspace-access.json"), server.Token)

	rig.Run("workspace", "revoke").OK()
	server.expect(http.StatusUnauthorized, "", "/list_files", "{}")
	assert.Empty(t, startWorkspaceServer(t, rig, "serve").Token, "a restart does not undo a revocation")
	server.Token = rig.Run("workspace", "renew", "--ttl=1ns").Field("result.token").(string)
	server.expect(http.StatusForbidden, "http.access_expired", "/list_files", "{}")
}

func TestStrangersCannotUseUpTheOwnersAllowance(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Run("workspace", "add", "--name=ledger").OK()
	server := startWorkspaceServer(t, rig, "serve")
	status := 0
	for sent := 0; status != http.StatusTooManyRequests && sent < 2000; sent++ {
		status, _ = server.request("/health", "", "Authorization", "")
	}
	assert.Equal(t, http.StatusTooManyRequests, status)
	server.expect(http.StatusOK, "ledger", "/workspace_status", "{}")
}

func TestJSONRoutesFollowTheGrants(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	other := rig.OtherRepo()
	other.Write("deploy.sh", "TOKEN="+fakeToken()+"\n")
	rig.Run("workspace", "add", "--name=ledger").OK()
	rig.Run("workspace", "add", "--name=open", "--path", other.Repo, "--allow=write").OK()
	rig.Run("workspace", "add", "--name=all", "--path", rig.Env["HOME"]).Fails("workspace.path_invalid")
	rig.Run("workspace", "add", "--name=x", "--allow=root").Fails("workspace.grant_invalid")
	server := startWorkspaceServer(t, rig, "serve")

	const edit = `{"path":"README.md","old_text":"accounts","new_text":"books"}`
	server.expect(http.StatusForbidden, "workspace.not_granted", "/edit_file", edit)
	_, document := server.request("/openapi.json", "")
	assert.NotContains(t, document, `"/edit_file"`)
	server.expect(http.StatusNotFound, "workspace.unknown", "/switch_workspace", `{"name":`+strconv.Quote(other.Repo)+`}`)
	server.expect(http.StatusOK, "write", "/switch_workspace", `{"name":"open"}`)
	server.expect(http.StatusOK, `"operationId":"editFile"`, "/openapi.json", "")
	server.expect(http.StatusForbidden, "workspace.not_granted", "/exec_command", `{"command":"true"}`)
	server.expect(http.StatusOK, "REDACTED", "/read_file", `{"path":"deploy.sh"}`)
	server.expect(http.StatusBadRequest, "workspace.path_outside", "/read_file", `{"path":"../x"}`)
	server.expect(http.StatusBadRequest, "pth", "/read_file", `{"pth":"x"}`)

	server.expect(http.StatusOK, "+Keeps books.", "/edit_file", edit)
	assert.Contains(t, other.Read(other.Repo, "README.md"), "books")
	var log struct {
		Result struct{ Changes []map[string]any }
	}
	rig.Run("workspace", "log").OK().Decode(&log)
	require.NotEmpty(t, log.Result.Changes)
	rig.Run("workspace", "undo", log.Result.Changes[0]["receipt_id"].(string)).OK()
	assert.Contains(t, other.Read(other.Repo, "README.md"), "accounts")

	rig.Run("workspace", "remove", "--name=open").OK()
	server.expect(http.StatusOK, "ledger", "/workspace_status", "{}")
}

func TestStdioOffersOnlyWhatIsGranted(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Run("workspace", "add", "--name=ledger").OK()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.CommandTransport{Command: rig.Command("workspace", "serve", "--stdio")}, nil)
	require.NoError(t, err)
	defer func() { _ = session.Close() }()
	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	assert.Subset(t, names, []string{"read_file", "repo_search", "bridge_create_task"})
	assert.NotContains(t, names, "write_file")
	assert.NotContains(t, names, "exec_command")

	refused, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "write_file", Arguments: map[string]any{"path": "x", "content": "x"}})
	require.NoError(t, err)
	assert.True(t, refused.IsError)
	assert.NoFileExists(t, filepath.Join(rig.Repo, "x"))
}

func TestTunnelPrintsTheConnectorURL(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Run("workspace", "add", "--name=ledger").OK()
	mock := rig.Write(filepath.Join(t.TempDir(), "cloudflared"),
		"#!/bin/sh\necho \"$@\" > \"$0.args\"\necho 'INF asking https://api.trycloudflare.com' >&2\necho 'INF |  https://three-plain-words.trycloudflare.com  |' >&2\nexec sleep 300\n")
	require.NoError(t, os.Chmod(mock, 0o755))
	server := startWorkspaceServer(t, rig.With("PATH", filepath.Dir(mock)+":"+rig.Env["PATH"]), "tunnel")

	assert.Equal(t, "https://three-plain-words.trycloudflare.com/t/"+server.Token+"/mcp", server.ConnectorURL)
	assert.Contains(t, rig.Read(mock+".args"), "--url "+server.URL)
	server.expect(http.StatusOK, "ledger", "/workspace_status", "{}", "Host", "three-plain-words.trycloudflare.com")
	server.Signal(os.Interrupt)
	server.Wait().OK()
	assert.NotContains(t, rig.Read(rig.Home, "workspace-access.json"), "trycloudflare")
}
