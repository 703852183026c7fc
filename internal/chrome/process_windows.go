package chrome

import (
	"golang.org/x/sys/windows"
)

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
