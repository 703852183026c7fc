package chrome

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// spawn starts a program that neither our console nor our exit ends.
func spawn(program string, args []string, log *os.File) (pid int, err error) {
	const detached = windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP
	// A host's job object may forbid leaving it; then the browser stays in the job.
	for _, flags := range []uint32{detached | windows.CREATE_BREAKAWAY_FROM_JOB, detached} {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Dir(log.Name()), log, log
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: flags}
		if err = cmd.Start(); err == nil {
			pid = cmd.Process.Pid
			return pid, cmd.Process.Release()
		}
	}
	return 0, err
}

func alive(pid int) bool {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	event, err := windows.WaitForSingleObject(handle, 0)
	return err == nil && event == uint32(windows.WAIT_TIMEOUT)
}

// Chrome on Windows does not record which process holds a profile, so none is ever ended from here.
func lockedBy(string) int { return 0 }

func commandLine(int) string { return "" }
