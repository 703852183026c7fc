package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"chatgpt-pro/internal/workspace"
)

const (
	helperFlag = "--confine-workspace-command"
	statusFD   = 3
	confinedOK = "confined"
	// Before this version any file could be truncated.
	minABI = 3
)

var kernelABI = ll.LandlockGetABIVersion

// Main returns at once, unless this process is the helper that confines itself and becomes a command.
// A program that calls Run calls Main first.
func Main() {
	if len(os.Args) < 3 || os.Args[1] != helperFlag {
		return
	}
	syscall.CloseOnExec(statusFD)
	status := os.NewFile(statusFD, "status")
	var p policy
	err := gob.NewDecoder(os.Stdin).Decode(&p)
	if err == nil {
		err = p.enforce()
	}
	if err == nil {
		_, _ = status.WriteString(confinedOK)
		err = syscall.Exec(os.Args[2], os.Args[2:], os.Environ())
	}
	_, _ = fmt.Fprint(status, err)
	os.Exit(1)
}

func (p policy) enforce() error {
	rules := []landlock.Rule{landlock.PathAccess(ll.AccessFSReadDir, p.List...)}
	for _, name := range p.Read {
		if isDir(name) {
			rules = append(rules, landlock.RODirs(name).IgnoreIfMissing())
		} else {
			rules = append(rules, landlock.ROFiles(name).IgnoreIfMissing())
		}
	}
	for _, name := range p.Write {
		if isDir(name) {
			rules = append(rules, landlock.PathAccess(writeTree, name).WithResolveUnix().IgnoreIfMissing())
		} else {
			rules = append(rules, landlock.RWFiles(name).IgnoreIfMissing())
		}
	}
	// From minABI on, best effort gives up only the limits on sockets, signals and devices.
	return landlock.V11.BestEffort().Restrict(rules...)
}

// writeTree is every right over a folder but that of making devices.
const writeTree = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir | ll.AccessFSWriteFile | ll.AccessFSTruncate |
	ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock |
	ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer

// runConfined sends cmd through the helper, which reads its policy on stdin and reports on statusFD, and calls run to run it.
// It returns the policy's notes.
func runConfined(ctx context.Context, cmd *exec.Cmd, w *workspace.Workspace, run func() error) (notes []string, err error) {
	if abi, err := kernelABI(); err != nil || abi < minABI {
		return nil, unconfinable("this kernel's Landlock is absent or too old")
	}
	scratch, err := os.MkdirTemp("", "chatgpt-pro-command-")
	if err != nil {
		return nil, startFailed(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	p, err := newPolicy(ctx, w, scratch)
	var encoded bytes.Buffer
	if err == nil {
		err = gob.NewEncoder(&encoded).Encode(p)
	}
	if err != nil {
		return nil, startFailed(err)
	}
	status, report, err := os.Pipe()
	if err != nil {
		return nil, startFailed(err)
	}
	defer func() { _ = status.Close() }()

	cmd.Path, cmd.Args = "/proc/self/exe", append([]string{"chatgpt-pro", helperFlag}, cmd.Args...)
	cmd.Env = append(cmd.Env, p.env...)
	cmd.Stdin = &encoded
	cmd.ExtraFiles = []*os.File{report}
	err = run()
	_ = report.Close()
	if err != nil {
		return nil, err
	}
	said, _ := io.ReadAll(status)
	if killed := !cmd.ProcessState.Exited(); string(said) != confinedOK && !killed {
		return nil, unconfinable(cmp.Or(string(bytes.TrimPrefix(said, []byte(confinedOK))), "the helper did not start"))
	}
	return p.notes, nil
}
