//go:build !windows

package process

import (
	"os/exec"
	"syscall"
)

// StartGroup starts cmd in a session of its own, which also keeps it from the user's terminal. end, called once, kills all that is in it.
func StartGroup(cmd *exec.Cmd) (end func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, cmd.Start()
}
