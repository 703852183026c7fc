// Package command runs a client's shell command in a workspace, within limits of time, output and reach.
package command

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/process"
	"chatgpt-pro/internal/workspace"
)

const (
	defaultSeconds  = 60
	maxSeconds      = 600
	maxCommandBytes = 32_000
	maxNoteBytes    = 1000
)

// Args is a command to run.
type Args struct {
	Command        string `json:"command" jsonschema:"Shell command to run. It gets no input, and its background processes end with it."`
	Cwd            string `json:"cwd,omitempty" jsonschema:"Folder to run in, from the workspace's root. Default: the root."`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty" jsonschema:"Seconds until the command is ended. Default 60, at most 600. Through a tunnel give at most 100: it drops a call near 120 seconds, and the output is lost."`
}

// Outcome is what a command did. ExitCode is -1 if a signal or the deadline ended it.
type Outcome struct {
	ExitCode  int    `json:"exit_code"`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
	TimedOut  bool   `json:"timed_out"`
	Truncated bool   `json:"truncated"`
	Confined  bool   `json:"confined"`
	// Note explains a limit of the confinement that the command may have met.
	Note string `json:"note,omitempty"`
}

// Run runs a command. One that fails or times out is an Outcome, not an error.
func Run(ctx context.Context, w *workspace.Workspace, args Args) (Outcome, error) {
	dir, err := checkRequest(ctx, w, args)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Confined: !w.Allows(workspace.ExecUnconfined)}
	var stdout, stderr capture
	cmd, cleanUp, err := shell(args.Command)
	if err != nil {
		return Outcome{}, startFailed(err)
	}
	defer cleanUp()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(cmd.Env, environment()...), &stdout, &stderr
	// A child that still holds the output is waited for no longer than this.
	cmd.WaitDelay = time.Second
	run := func() (err error) {
		outcome.TimedOut, err = runGroup(ctx, cmd, time.Duration(cmp.Or(args.TimeoutSeconds, defaultSeconds))*time.Second)
		return err
	}
	if outcome.Confined {
		var notes []string
		notes, err = runConfined(ctx, cmd, w, run)
		outcome.Note = workspace.Clip(w.Redact("note", strings.Join(notes, " ")), maxNoteBytes)
	} else {
		err = run()
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Outcome{}, err
	}
	outcome.ExitCode = cmd.ProcessState.ExitCode()
	if outcome.TimedOut {
		outcome.ExitCode = -1
	}
	var cutOut, cutErr bool
	outcome.Stdout, cutOut = stdout.text(w)
	outcome.Stderr, cutErr = stderr.text(w)
	outcome.Truncated = cutOut || cutErr
	return outcome, nil
}

// checkRequest checks a request, and returns the folder to run it in.
func checkRequest(ctx context.Context, w *workspace.Workspace, args Args) (string, error) {
	switch {
	case !w.Allows(workspace.Exec):
		return "", fault.New("workspace.not_granted", "commands are not allowed in this workspace", "the user allows them with chatgpt-pro workspace add --allow exec")
	case strings.TrimSpace(args.Command) == "" || len(args.Command) > maxCommandBytes || strings.Contains(args.Command, "\x00"):
		return "", fault.New("command.invalid", "the command is empty, too long or not text", fmt.Sprintf("give a shell command of at most %d bytes", maxCommandBytes))
	case args.TimeoutSeconds < 0 || args.TimeoutSeconds > maxSeconds:
		return "", fault.New("command.invalid", "timeout_seconds is out of range", fmt.Sprintf("give 1 to %d", maxSeconds))
	case destructive(args.Command):
		return "", fault.New("command.destructive", "the command looks destructive, and was not run", "ask the user to run it")
	}
	dir, err := w.Resolve(ctx, cmp.Or(args.Cwd, "."))
	if err != nil {
		return "", err
	}
	if info, err := w.Root.Stat(dir); err != nil || !info.IsDir() {
		return "", workspace.Invisible(args.Cwd)
	}
	return filepath.Join(w.Path, dir), nil
}

// runGroup runs cmd until it exits, its time is up or ctx ends, and then ends its whole group.
func runGroup(ctx context.Context, cmd *exec.Cmd, limit time.Duration) (cutShort bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	endGroup, err := process.StartGroup(cmd)
	if err != nil {
		return false, startFailed(err)
	}
	endGroup = sync.OnceFunc(endGroup)
	defer endGroup()
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stopTimer := context.AfterFunc(limited, func() {
		endGroup()
		// On Windows it may have failed to join the group.
		_ = cmd.Process.Kill()
	})
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return false, startFailed(err)
	}
	return !stopTimer() && !cmd.ProcessState.Success(), nil
}

func startFailed(err error) error {
	return fault.Wrap(err, "command.start_failed", "cannot run the command", "check the system's shell, and that the temporary and cache folders are writable")
}

func unconfinable(why string) error {
	return fault.New("command.confinement_unavailable", "the command was not run, because it cannot be confined: "+why,
		"use Linux 6.2 or later with Landlock, or the user gives commands all of their rights with chatgpt-pro workspace add --allow exec-unconfined")
}
