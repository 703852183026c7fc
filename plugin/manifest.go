// Package plugin describes chatgpt-pro to the hosts of coding agents, and registers it with them.
package plugin

import (
	"slices"
	"time"

	"chatgpt-pro/internal/config"
	"chatgpt-pro/internal/version"
)

const (
	name = "chatgpt-pro"
	// The plugin and its marketplace share one name.
	qualifiedName = name + "@" + name
	description   = "Consult your own logged-in ChatGPT Pro about the repository, and keep a receipt of every answer."
	// callLimit is the longest tool call that we ask a host to allow: an hour's wait, and some slack.
	callLimit = 65 * time.Minute
)

// server is an entry under mcpServers. Each host reads some of the fields.
type server struct {
	Command    string   `json:"command"`
	Args       []string `json:"args"`
	Cwd        string   `json:"cwd,omitempty"`
	TimeoutMs  int64    `json:"timeout,omitempty"`
	TimeoutSec int64    `json:"tool_timeout_sec,omitempty"`
	Forwarded  []string `json:"env_vars,omitempty"`
}

type party struct {
	Name string `json:"name"`
}

type manifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	Author      party             `json:"author"`
	License     string            `json:"license"`
	Servers     map[string]server `json:"mcpServers"`
}

type listing struct {
	Name        string `json:"name"`
	Source      string `json:"source"`
	Description string `json:"description"`
}

type marketplace struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Owner       party     `json:"owner"`
	Plugins     []listing `json:"plugins"`
}

// manifests returns, by path, the files that make a folder both a marketplace and its plugin.
// The arguments say how each host starts the program.
func manifests(claude, codex server) map[string]any {
	author := party{"chatgpt-pro contributors"}
	describe := func(entry server) manifest {
		entry.Args = []string{"mcp", "--long-waits"}
		return manifest{name, version.Number, description, author, "MIT", map[string]server{name: entry}}
	}
	claude.TimeoutMs = callLimit.Milliseconds()
	codex.TimeoutSec, codex.Forwarded = int64(callLimit.Seconds()), forwardedVariables()
	return map[string]any{
		// Codex reads this marketplace too.
		".claude-plugin/marketplace.json": marketplace{name, description, author, []listing{{name, "./", description}}},
		".claude-plugin/plugin.json":      describe(claude),
		".codex-plugin/plugin.json":       describe(codex),
	}
}

// forwardedVariables lists what Codex would otherwise strip from the server's environment.
// Variables that name a prompt, a file to send or a room are left out: each tool call names its own.
func forwardedVariables() []string {
	names := []string{
		"CHATGPT_PRO_HOME", "CHATGPT_REPO_ROOT",
		// For the launcher.
		"CHATGPT_PRO_BIN", "GOBIN", "GOPATH",
		// For git to ignore the same files as in the user's terminal.
		"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
		// For Chrome to reach the site.
		"http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
		// For a visible Chrome, and its keyring.
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS",
		"XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE",
	}
	for _, setting := range config.Defaults("").Describe() {
		names = append(names, setting.Variables...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
