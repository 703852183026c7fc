package read

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"syscall"
	"unicode"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/repo"
	"chatgpt-pro/internal/workspace"
)

// view applies Resolve's rules to git's paths in bulk.
type view struct {
	w       *workspace.Workspace
	scope   string
	folders map[string]bool
}

func newView(ctx context.Context, w *workspace.Workspace, given string) (*view, error) {
	scope, err := w.Resolve(ctx, given)
	return &view{w: w, scope: scope, folders: map[string]bool{".": true}}, err
}

// name returns a repository's path as the workspace calls it, or "" if it is out of scope or hidden.
func (v *view) name(repoPath string) string {
	name, inside := strings.CutPrefix(repoPath, v.w.Prefix)
	inScope := v.scope == "." || name == v.scope || strings.HasPrefix(name, v.scope+"/")
	if !inside || !inScope || strings.ContainsFunc(name, unicode.IsControl) || workspace.Hidden(path.Base(name)) || !v.ordinary(path.Dir(name)) {
		return ""
	}
	return name
}

// ordinary refuses a tracked folder that has since become a link or another repository.
func (v *view) ordinary(dir string) bool {
	verdict, known := v.folders[dir]
	if !known {
		info, absent := v.w.Root.Lstat(dir)
		_, noRepository := v.w.Root.Lstat(dir + "/.git")
		verdict = v.ordinary(path.Dir(dir)) && !workspace.Hidden(dir) && (absent != nil || info.Mode()&os.ModeSymlink == 0) && noRepository != nil
		v.folders[dir] = verdict
	}
	return verdict
}

// files returns the sorted names in scope. Some may be links, or deleted.
func (v *view) files(ctx context.Context) ([]string, error) {
	all, err := v.w.Repo.Files(ctx)
	if err != nil {
		return nil, err
	}
	var candidates, untracked, names []string
	for _, file := range all {
		if file.Kind == repo.Submodule || file.Kind == repo.UnreadableDir || v.name(file.Path) == "" {
			continue
		}
		candidates = append(candidates, file.Path)
		if !file.Tracked {
			untracked = append(untracked, file.Path)
		}
	}
	// Git's listing heeded letter case.
	ignored, err := v.w.Repo.IgnoredAmong(ctx, untracked)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if !ignored[candidate] {
			names = append(names, strings.TrimPrefix(candidate, v.w.Prefix))
		}
	}
	// A folder with nothing to see must not differ from one that is absent.
	if len(names) == 0 && v.scope != "." {
		return nil, workspace.Invisible(shown(v.w, v.scope))
	}
	return names, nil
}

// load reads a regular file, never a link, into buffer.
func load(root *os.Root, name string, buffer *bytes.Buffer) error {
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return workspace.Invisible(name)
	}
	if info.Size() > maxFileBytes {
		return fault.New("workspace.file_too_large", fmt.Sprintf("%.200q is over %d MiB", name, maxFileBytes>>20), "ask the user for the part that matters")
	}
	// The name may have become a FIFO or a link meanwhile.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return unreadable(name, err)
	}
	defer func() { _ = file.Close() }()
	if opened, err := file.Stat(); err != nil || !os.SameFile(info, opened) || !opened.Mode().IsRegular() {
		return unreadable(name, errReplaced)
	}
	buffer.Reset()
	buffer.Grow(int(info.Size()) + bytes.MinRead)
	if _, err := buffer.ReadFrom(io.LimitReader(file, info.Size())); err != nil {
		return unreadable(name, err)
	}
	return nil
}

var errReplaced = errors.New("it was replaced while being opened")

func unreadable(name string, cause error) error {
	return fault.Wrap(cause, "workspace.file_unreadable", fmt.Sprintf("cannot read %.200q", name), "try again, or ask the user to check its permissions")
}
