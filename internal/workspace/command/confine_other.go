//go:build !linux

package command

import (
	"os/exec"

	"chatgpt-pro/internal/workspace"
)

// Main does nothing here: only Linux has a confining helper.
func Main() {}

func runConfined(*exec.Cmd, *workspace.Workspace) error {
	return unconfinable("only Linux has Landlock")
}
