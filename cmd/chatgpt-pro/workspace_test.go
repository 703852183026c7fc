package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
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

func TestALargeBodyIsRefusedBeforeItIsSent(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Run("workspace", "add", "--name=ledger").OK()
	server := startWorkspaceServer(t, rig, "serve")
	for _, route := range []string{"/mcp", "/read_file"} {
		connection, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
		require.NoError(t, err)
		_, err = fmt.Fprintf(connection, "POST /t/%s%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", server.Token, route, 4<<20+1)
		require.NoError(t, err)
		reply, err := io.ReadAll(connection)
		require.NoError(t, errors.Join(err, connection.Close()))
		assert.Regexp(t, `(?s)^HTTP/1.1 413 .*http.body_too_large`, string(reply))
	}
}

func TestJSONRoutesFollowTheGrants(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	other := rig.OtherRepo()
	other.Write("deploy.sh", "TOKEN="+fakeToken()+"\n")
	rig.Run("workspace", "add", "--name=ledger").OK()
	rig.Run("workspace", "add", "--name=open", "--path", other.Repo, "--allow=write").OK()
	rig.Run("workspace", "add", "--name=all", "--path", rig.Env["HOME"]).Fails("workspace.path_invalid")
	rig.Run("workspace", "add", "--name=all", "--path", filepath.Join(rig.Repo, ".git", "refs")).Fails("workspace.path_invalid")
	linkedHome := filepath.Join(t.TempDir(), "home")
	require.NoError(t, os.Symlink(other.Repo, linkedHome))
	rig.With("HOME", linkedHome).Run("workspace", "add", "--name=all", "--path", other.Repo).Fails("workspace.path_invalid")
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

func TestRoutesSuitGPTActions(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Run("workspace", "add", "--name=ledger", "--allow=write,exec-unconfined").OK()
	server := startWorkspaceServer(t, rig, "serve", "--public-url=https://tunnel.example")
	type schema struct {
		Ref        string `json:"$ref"`
		Properties map[string]struct{ Description string }
	}
	var document struct {
		Servers    []struct{ URL string }
		Components struct{ Schemas map[string]schema }
		Paths      map[string]struct {
			Post struct {
				OperationID, Description string
				Consequential            bool `json:"x-openai-isConsequential"`
				RequestBody              struct {
					Content map[string]struct{ Schema schema }
				}
			}
		}
	}
	_, text := server.request("/openapi.json", "", "Authorization", "")
	require.NoError(t, json.Unmarshal([]byte(text), &document))
	assert.Equal(t, "https://tunnel.example", document.Servers[0].URL)
	assert.LessOrEqual(t, len(document.Paths), 30)
	known, changes := map[string][]string{}, regexp.MustCompile("write|edit|patch|exec|stage|switch|create|claim|complete|block")
	for route, item := range document.Paths {
		assert.True(t, item.Post.Description != "" && len(item.Post.Description) <= 300, route)
		assert.Equal(t, changes.MatchString(route), item.Post.Consequential, route)
		known[route] = []string{item.Post.OperationID}
		for name, field := range document.Components.Schemas[filepath.Base(item.Post.RequestBody.Content["application/json"].Schema.Ref)].Properties {
			assert.True(t, field.Description != "" && len(field.Description) <= 700, "%s %s", route, name)
			known[route] = append(known[route], name)
		}
	}
	// The names that the clients of chatgpt-codex and prodex send.
	for route, names := range map[string]string{
		"workspace_status": "getWorkspaceStatus", "list_workspaces": "listWorkspaces", "switch_workspace": "switchWorkspace name",
		"list_files": "listFiles path recursive pattern max_results", "read_file": "readFile path max_bytes", "search_text": "searchText query path max_results regex",
		"write_file": "writeFile path content", "apply_patch": "applyPatch patch", "exec_command": "execCommand command cwd timeout_seconds",
		"edit_file": "path old_text new_text", "repo_read_file": "path start_line max_lines", "repo_search": "query glob",
		"repo_write_file_dry_run": "path content expected_head", "repo_write_file_apply": "receipt_id expected_head preimage_sha256",
		"repo_stage_reviewed_paths": "receipt_ids expected_head", "bridge_create_task": "title prompt repo_id files", "bridge_claim_task": "task_id claimed_by",
		"bridge_complete_task": "task_id summary artifacts commands warnings", "bridge_block_task": "task_id summary code next_step retryable",
		"bridge_list_tasks": "status", "bridge_list_sessions": "status", "bridge_list_receipts": "kind task_id", "bridge_fetch_result_artifact": "task_id path",
	} {
		assert.Subset(t, known["/"+route], strings.Fields(names), route)
	}
}

func TestARestartKeepsTheTokenAndDoesNotShowIt(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Run("workspace", "add", "--name=ledger").OK()
	first := startWorkspaceServer(t, rig, "serve")
	first.Kill()
	second := startWorkspaceServer(t, rig, "serve")
	assert.NotContains(t, second.Stdout.String(), first.Token)
	second.Token = first.Token
	second.expect(http.StatusOK, "ledger", "/workspace_status", "{}")

	steps := rig.Start("workspace", "serve", "--listen=127.0.0.1:0")
	rig.Until("it prints the steps", func() bool {
		return !steps.Running() || strings.Contains(steps.Stdout.String(), "--repo-context=upload")
	})
	assert.Regexp(t, `(?s)Add custom MCP server.*call workspace_status.*Pro model may not call a connector`, steps.Stdout.String())
}

func TestCommandsAndACommittedFileThatIsExcluded(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	rig.Write(".chatgpt-pro.toml", `exclude = ["customers"]`)
	rig.Write("customers/list.csv", "classified\n")
	rig.Git("add", "-A")
	rig.Git("commit", "-qm", "customers")
	assert.Contains(t, rig.Run("workspace", "add", "--allow=exec-unconfined").OK().Stdout, "can read excluded")
	if runtime.GOOS != "linux" {
		return
	}
	assert.NotContains(t, rig.Run("workspace", "add", "--allow=exec").OK().Stdout, "can read excluded")
	_, reply := startWorkspaceServer(t, rig, "serve").request("/exec_command", `{"command":"git diff && git show HEAD:customers/list.csv"}`)
	if strings.Contains(reply, "command.confinement_unavailable") {
		t.Skip("this kernel cannot confine")
	}
	assert.Contains(t, reply, "[private file")
	assert.NotContains(t, reply, "classified")
}

func TestStoppingTheServerEndsItsCommands(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	t.Parallel()
	const arguments = `{"command":"sleep 300 & echo $! >pid; wait","timeout_seconds":600}`
	const call = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"exec_command","arguments":` + arguments + "}}\n"
	overHTTP := func(path, body string) func(*testing.T, *testbed.Rig) *testbed.Process {
		return func(t *testing.T, rig *testbed.Rig) *testbed.Process {
			server := startWorkspaceServer(t, rig, "serve")
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/t/"+server.Token+path, strings.NewReader(body))
			require.NoError(t, err)
			request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
			go func() {
				if response, err := http.DefaultClient.Do(request); err == nil {
					_ = response.Body.Close()
				}
			}()
			return server.Process
		}
	}
	for name, start := range map[string]func(*testing.T, *testbed.Rig) *testbed.Process{
		"route": overHTTP("/exec_command", arguments),
		"MCP":   overHTTP("/mcp", call),
		"stdio": func(t *testing.T, rig *testbed.Rig) *testbed.Process {
			cmd := rig.Command("workspace", "serve", "--stdio")
			input, err := cmd.StdinPipe()
			require.NoError(t, err)
			server := rig.StartCommand(cmd)
			_, err = io.WriteString(input, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`+"\n"+call)
			require.NoError(t, err)
			return server
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig := testbed.Offline(t)
			rig.Run("workspace", "add", "--name=ledger", "--allow=exec-unconfined").OK()
			pid := rig.Write("pid", "")
			server := start(t, rig)
			rig.Until("the command runs", func() bool { return strings.HasSuffix(rig.Read(pid), "\n") })
			stat := "/proc/" + strings.TrimSpace(rig.Read(pid)) + "/stat"
			assert.FileExists(t, stat)
			server.Signal(syscall.SIGTERM)
			server.Wait().OK()
			rig.Until("its child has ended", func() bool {
				state, err := os.ReadFile(stat)
				return err != nil || strings.Contains(string(state), ") Z")
			})
		})
	}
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
	programs := t.TempDir()
	tunnel := func() testbed.Result {
		return rig.With("PATH", programs).Run("workspace", "tunnel", "--json", "--listen=127.0.0.1:0")
	}
	tunnel().Fails("tunnel.not_installed")
	require.NoError(t, os.Chmod(rig.Write(filepath.Join(programs, "cloudflared"), "#!/bin/sh\necho no network\nexit 1\n"), 0o755))
	assert.Contains(t, tunnel().Fails("tunnel.failed").Stdout, "no network")

	mock := rig.Write(filepath.Join(programs, "cloudflared"),
		"#!/bin/sh\necho \"$@\" > \"$0.args\"\necho 'INF asking https://api.trycloudflare.com' >&2\necho 'INF |  https://three-plain-words.trycloudflare.com  |' >&2\nexec sleep 300\n")
	server := startWorkspaceServer(t, rig.With("PATH", filepath.Dir(mock)+":"+rig.Env["PATH"]), "tunnel")

	assert.Equal(t, "https://three-plain-words.trycloudflare.com/t/"+server.Token+"/mcp", server.ConnectorURL)
	assert.Contains(t, rig.Read(mock+".args"), "--url "+server.URL)
	server.expect(http.StatusOK, "ledger", "/workspace_status", "{}", "Host", "three-plain-words.trycloudflare.com")
	server.Signal(os.Interrupt)
	server.Wait().OK()
	assert.NotContains(t, rig.Read(rig.Home, "workspace-access.json"), "trycloudflare")
}
