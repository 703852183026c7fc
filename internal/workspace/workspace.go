// Package workspace is a folder that ChatGPT may reach, and the rules that keep it inside.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/ledger"
	"chatgpt-pro/internal/repo"
	"chatgpt-pro/internal/store"
)

// Workspace is an open workspace. Every file is reached through Root, after Resolve.
type Workspace struct {
	Entry
	Home string
	Root *os.Root
	// Repo may begin above Path; Prefix is then Path within it, ending in a slash.
	Repo   *repo.Repo
	Prefix string
	Gate   *secrets.Gate
}

// Open opens a registered workspace.
func Open(home string, entry Entry, gate *secrets.Gate) (*Workspace, error) {
	repository, err := repo.Open(entry.Path)
	if fault.Is(err, "repo.dir_missing") {
		return nil, fault.New("workspace.path_invalid", "the folder of the workspace "+entry.Name+" is gone", "the user runs chatgpt-pro workspace remove, or adds it again")
	}
	if err != nil {
		return nil, err
	}
	w := &Workspace{Entry: entry, Home: home, Repo: repository, Gate: gate}
	if prefix, err := filepath.Rel(repository.Root, entry.Path); err != nil || !filepath.IsLocal(prefix) {
		return nil, fault.New("workspace.path_invalid", "the workspace's folder now leads somewhere else", "add it again with chatgpt-pro workspace add")
	} else if prefix != "." {
		w.Prefix = filepath.ToSlash(prefix) + "/"
	}
	if w.Root, err = os.OpenRoot(entry.Path); err != nil {
		return nil, fault.Wrap(err, "workspace.path_invalid", "cannot open the workspace", "check the folder")
	}
	return w, nil
}

// Close releases the folder.
func (w *Workspace) Close() { _ = w.Root.Close() }

// Ledger returns the signed receipts of the workspace's project, to add to.
func (w *Workspace) Ledger() (*ledger.Ledger, error) { return ledger.Open(w.Home, w.Repo.Root) }

// PeekLedger is Ledger for reading, and leaves no trace in the repository.
func (w *Workspace) PeekLedger() (*ledger.Ledger, error) { return ledger.Peek(w.Home, w.Repo.Root) }

// FolderID stands for the folder in the receipts of its changes, since a project's workspaces share one ledger.
func (w *Workspace) FolderID() string { return store.Hash([]byte(w.Path)) }

// Hidden reports whether a path's name alone puts it out of every tool's sight.
func Hidden(slashPath string) bool {
	// Windows and macOS open a name with trailing dots, invisible characters or its short form as the same file.
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, slashPath)
	for segment := range strings.SplitSeq(plain, "/") {
		if slices.Contains([]string{".git", "git~1", ".devspace"}, strings.TrimRight(segment, ". ")) {
			return true
		}
	}
	return secrets.IsSecretPath(plain)
}

// Resolve checks a client's path, which need not exist, and returns it clean and with links followed.
// Both what it is called and what it leads to must be inside, and visible.
func (w *Workspace) Resolve(ctx context.Context, given string) (string, error) {
	named := path.Clean(given)
	if !filepath.IsLocal(named) || slices.Contains(strings.Split(given, "/"), "..") || strings.Contains(given, `\`) || strings.ContainsFunc(given, unicode.IsControl) {
		return "", outside(given)
	}
	if Hidden(named) {
		return "", Invisible(given)
	}
	target, err := w.follow(named)
	if err != nil {
		return "", err
	}
	if Hidden(target) {
		return "", Invisible(given)
	}
	if target == "." {
		return target, nil
	}
	ignored, err := w.Repo.Ignores(ctx, w.Prefix+target)
	if err == nil && !ignored && named != target {
		// Git refuses to judge a path that goes through a link, and then the target has decided.
		ignored, _ = w.Repo.Ignores(ctx, w.Prefix+named)
	}
	// Git also refuses a path inside a submodule, whose rules are its own.
	if ignored || fault.Is(err, "repo.git_failed") || w.inOtherRepository(target) {
		return "", Invisible(given)
	}
	return target, err
}

// follow resolves the links in the part of a path that exists.
func (w *Workspace) follow(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(filepath.Join(w.Path, name))
	if _, absent := w.Root.Lstat(name); err != nil && (errors.Is(absent, fs.ErrNotExist) || errors.Is(absent, syscall.ENOTDIR)) && name != "." {
		// A path below a file is absent too; another answer would show that an ignored file exists.
		parent, err := w.follow(path.Dir(name))
		return path.Join(parent, path.Base(name)), err
	}
	relative, relErr := filepath.Rel(w.Path, resolved)
	if err != nil || relErr != nil || !filepath.IsLocal(relative) {
		return "", outside(name)
	}
	return filepath.ToSlash(relative), nil
}

func (w *Workspace) inOtherRepository(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, err := w.Root.Lstat(dir + "/.git"); err == nil {
			return true
		}
	}
	return false
}

func outside(name string) error {
	return fault.New("workspace.path_outside", fmt.Sprintf("%.200q is not a path inside the workspace", name), "give a path from the workspace's root, with forward slashes and no ..")
}

// Invisible is the one answer for a path that is absent, ignored or secret, so that a client cannot tell which.
func Invisible(name string) error {
	return fault.New("workspace.not_found", fmt.Sprintf("%.200q is not among the workspace's files", name), "list_files shows them; ignored and secret-like paths are out of reach")
}
