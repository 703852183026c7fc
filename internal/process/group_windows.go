package process

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// StartGroup starts cmd and puts it in a job, which its children inherit. end, called once, kills all that is in it.
func StartGroup(cmd *exec.Cmd) (end func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	end = func() {
		_ = windows.TerminateJobObject(job, 1)
		_ = windows.CloseHandle(job)
	}
	if err := cmd.Start(); err != nil {
		end()
		return nil, err
	}
	// This fails for a command that has already ended.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return end, nil
}
