//go:build !windows

package command

import (
	"os/exec"
	"syscall"
)

func shell(command string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", "--", command)
}

// startGroup starts cmd in a session of its own, which also keeps it from the user's terminal.
func startGroup(cmd *exec.Cmd) (end func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, cmd.Start()
}
