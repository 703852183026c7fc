//go:build !windows

package command

import "os/exec"

func shell(command string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", "--", command)
}
