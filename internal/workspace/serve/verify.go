package serve

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/version"
	"chatgpt-pro/internal/workspace/access"
)

// Verify exercises a running server as ChatGPT would, changing nothing, and returns what it saw work.
// address is the server's origin, or a connector URL, whose own token is then used.
func Verify(ctx context.Context, address, token string) (passed []string, err error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return nil, fault.New("input.url_invalid", "that is not a server's address", "write it like --url http://127.0.0.1:8766")
	}
	if rest, ok := strings.CutPrefix(parsed.Path, "/t/"); ok {
		token, _, _ = strings.Cut(rest, "/")
	}
	if token == "" {
		return nil, fault.New("http.unauthorized", "verifying needs the token", "set CHATGPT_PRO_WORKSPACE_TOKEN; if it is lost, chatgpt-pro workspace renew issues another")
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	origin := parsed.Scheme + "://" + parsed.Host
	for _, check := range []struct {
		what string
		run  func() error
	}{
		{"the server answers", func() error { return expect(ctx, http.MethodGet, origin+"/health", http.StatusOK) }},
		{"the OpenAPI document is served", func() error { return expect(ctx, http.MethodGet, origin+"/openapi.json", http.StatusOK) }},
		{"a request without the token is refused", func() error { return expect(ctx, http.MethodPost, origin+"/list_files", http.StatusUnauthorized) }},
		{"a JSON route takes the token", func() error {
			return expect(ctx, http.MethodPost, origin+"/t/"+token+"/workspace_status", http.StatusOK)
		}},
		{"the connector lists files over MCP", func() error { return listOverMCP(ctx, access.ConnectorURL(origin, token)) }},
	} {
		if err := check.run(); err != nil {
			return passed, fault.New("workspace.verify_failed", fmt.Sprintf("it is not so that %s: %s", check.what, strings.ReplaceAll(err.Error(), token, "TOKEN")),
				"check that the server runs, that its --public-url is this address, and that the token is the latest")
		}
		passed = append(passed, check.what)
	}
	return passed, nil
}

func expect(ctx context.Context, method, address string, status int) error {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if err := response.Body.Close(); err != nil || response.StatusCode == status {
		return err
	}
	return errors.New("it answered " + response.Status)
}

func listOverMCP(ctx context.Context, endpoint string) error {
	client := mcp.NewClient(&mcp.Implementation{Name: "chatgpt-pro verify", Version: version.Number}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: endpoint, MaxRetries: -1, DisableStandaloneSSE: true}, nil)
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "list_files", Arguments: map[string]any{"max_results": 1}})
	if err == nil && result.IsError {
		return errors.New("list_files failed")
	}
	return err
}
