package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"chatgpt-pro/internal/testbed"
)

// watchPeakMB returns a function that waits for the process to end and gives its peak resident
// size, or 0 without /proc. Rusage will not do: Linux counts the parent's peak in a child's.
func watchPeakMB(process *testbed.Process) func() float64 {
	result := make(chan float64, 1)
	go func() {
		var peakKB float64
		for ; process.Running(); time.Sleep(time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Cmd.Process.Pid))
			if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
				_, _ = fmt.Sscan(rest, &peakKB)
			}
		}
		result <- peakKB * 1024 / 1e6
	}()
	return func() float64 { return <-result }
}

// cpuTime is what a process and its living descendants have used, or 0 without /proc.
func cpuTime(root int) time.Duration {
	const tick = 10 * time.Millisecond
	used, children := map[int]time.Duration{}, map[int][]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		// The fields are counted from the state, which follows a name that may hold spaces.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 13 {
			continue
		}
		pid, parent := number(filepath.Base(filepath.Dir(path))), number(fields[1])
		used[pid] = time.Duration(number(fields[11])+number(fields[12])) * tick
		children[parent] = append(children[parent], pid)
	}
	var total time.Duration
	for queue := []int{root}; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		total += used[queue[0]]
	}
	return total
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
