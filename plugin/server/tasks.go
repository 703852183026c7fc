package server

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgpt-pro/internal/tasks"
	"chatgpt-pro/internal/workspace"
)

func (t *tools) addTasks() {
	for _, operation := range tasks.ForAgents {
		operation.AddTo(t.server, t.openWorkspace, true)
	}
}

func (t *tools) openWorkspace(request *mcp.CallToolRequest, directory string) (*workspace.Workspace, error) {
	service, err := t.open(request, place{directory})
	if err != nil {
		return nil, inToolTerms(err)
	}
	return workspace.Open(service.Settings.Home, workspace.Entry{Path: service.Root}, service.Gate)
}
