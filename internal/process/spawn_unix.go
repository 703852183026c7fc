//go:build !windows

package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Spawn starts a program in a session of its own, through a shell that exits
// at once: agent hosts end every descendant of a command, and this is none.
func Spawn(program string, args []string, log *os.File) (pid int, err error) {
	shell := exec.Command("/bin/sh", append([]string{"-c", `"$@" >&2 & echo $!`, "sh", program}, args...)...)
	shell.Dir, shell.Stderr = filepath.Dir(log.Name()), log
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	out, err := shell.Output()
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(out)))
}
