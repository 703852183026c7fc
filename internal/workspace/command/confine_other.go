//go:build !linux

package command

import (
	"context"
	"os/exec"

	"chatgpt-pro/internal/workspace"
)

// Main does nothing here: only Linux has a confining helper.
func Main() {}

func runConfined(context.Context, *exec.Cmd, *workspace.Workspace, func() error) (notes []string, err error) {
	return nil, unconfinable("only Linux has Landlock")
}
