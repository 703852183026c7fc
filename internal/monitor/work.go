package monitor

import (
	"context"
	"slices"
	"strings"

	"chatgpt-pro/internal/ledger"
	"chatgpt-pro/internal/tasks"
	"chatgpt-pro/internal/workspace"
	"chatgpt-pro/rooms"
)

// work gives a repository's latest tasks and workspace changes.
func (s *Server) work(ctx context.Context, in *struct {
	Project string `query:"project"`
	Limit   int    `query:"limit" default:"25" minimum:"1"`
}) (object, error) {
	home := s.own.Settings.Home
	projects, err := rooms.Known(home)
	if !slices.ContainsFunc(projects, func(project rooms.Project) bool { return project.ID == in.Project }) {
		return object{}, err
	}
	changes, changesErr := ledger.Of(home, in.Project).List(in.Limit+1, func(receipt ledger.Receipt) bool {
		return strings.HasPrefix(receipt.Kind, "repo_") && !strings.HasSuffix(receipt.Kind, "_dry_run")
	})
	for i := range changes {
		changes[i].Data = nil
	}
	listed, tasksErr := s.tasksOf(ctx, in.Project, in.Limit+1)
	return object{
		"changes": changes[:min(len(changes), in.Limit)], "tasks": listed.Tasks[:min(len(listed.Tasks), in.Limit)],
		"more": max(len(changes), len(listed.Tasks)) > in.Limit, "unreadable": append(listed.Unreadable, messages(changesErr, tasksErr)...),
	}, nil
}

// tasksOf returns at least that many of a project's tasks, if it has them.
func (s *Server) tasksOf(ctx context.Context, projectID string, wanted int) (tasks.TaskList, error) {
	folder, err := s.folderOf(projectID)
	if err != nil {
		return tasks.TaskList{}, err
	}
	w, err := workspace.Open(s.own.Settings.Home, workspace.Entry{Path: folder}, s.own.Gate)
	if err != nil {
		return tasks.TaskList{}, err
	}
	defer w.Close()
	listed, err := tasks.List(ctx, w, tasks.ListArgs{})
	for err == nil && listed.NextOffset > 0 && len(listed.Tasks) < wanted {
		var args tasks.ListArgs
		args.Offset = listed.NextOffset
		earlier := listed.Tasks
		listed, err = tasks.List(ctx, w, args)
		listed.Tasks = append(earlier, listed.Tasks...)
	}
	return listed, err
}
