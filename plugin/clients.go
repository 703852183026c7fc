package plugin

import (
	"fmt"

	"chatgpt-pro/internal/fault"
)

// Snippet is the configuration for a host that takes an MCP server but no plugin.
type Snippet struct {
	// File says where the host keeps its configuration.
	File   string
	Config any
}

// Configuration returns what makes claude-desktop, cursor or gemini start binary.
func Configuration(client, binary string) (Snippet, error) {
	entry := server{Command: binary, Args: []string{"mcp"}}
	var file string
	switch client {
	case "claude-desktop":
		file = "claude_desktop_config.json (Settings > Developer > Edit Config)"
	case "cursor":
		file = "~/.cursor/mcp.json"
	case "gemini":
		// Of the three, only this one lets its limit on a call be raised.
		file, entry.Args, entry.TimeoutMs = "~/.gemini/settings.json", append(entry.Args, "--long-waits"), callLimit.Milliseconds()
	default:
		return Snippet{}, fault.New("cli.usage", fmt.Sprintf("there is no configuration for %q", client),
			"name claude-desktop, cursor or gemini; for Codex and Claude Code, run chatgpt-pro plugin install")
	}
	return Snippet{file, map[string]any{"mcpServers": map[string]server{name: entry}}}, nil
}
