// Package repo holds all knowledge of git. go-git reads a repository without
// starting a process; git itself lists files, writes settings, and answers for
// the formats that go-git refuses.
package repo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"chatgpt-pro/internal/fault"
)

// Repo is a git working tree or a plain folder. Its paths are absolute, with links resolved.
type Repo struct {
	Root      string
	CommonDir string // shared by linked worktrees; "" outside git

	native *git.Repository // nil where go-git cannot open the repository
}

// Head is what is checked out. Commit is "" before the first commit, and Branch when detached.
type Head struct {
	Commit string `json:"commit,omitempty"`
	Branch string `json:"branch,omitempty"`
}

// Open finds the working tree that holds dir. A folder outside git is its own root.
func Open(dir string) (*Repo, error) {
	start, err := realFolder(dir)
	if err != nil {
		return nil, fault.Wrap(err, "repo.dir_missing", "cannot open the folder "+dir,
			"name an existing folder with -C or CHATGPT_REPO_ROOT")
	}
	for root := start; ; root = filepath.Dir(root) {
		if hasGitEntry(root) {
			return openWorktree(root)
		}
		if root == filepath.Dir(root) {
			return &Repo{Root: start}, nil
		}
	}
}

// InGit reports whether the folder is a git working tree.
func (r *Repo) InGit() bool { return r.CommonDir != "" }

func realFolder(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", errors.New("it is a file")
	}
	return filepath.EvalSymlinks(path)
}

// hasGitEntry passes over a .git folder without a HEAD, as git does.
func hasGitEntry(dir string) bool {
	entry := filepath.Join(dir, ".git")
	info, err := os.Stat(entry)
	if err != nil {
		return false
	}
	if !info.IsDir() {
		return info.Mode().IsRegular()
	}
	_, err = os.Lstat(filepath.Join(entry, "HEAD"))
	return !errors.Is(err, os.ErrNotExist)
}

// openWorktree fails on a broken repository: as a plain folder it would lose its rooms and its excludes.
func openWorktree(root string) (*Repo, error) {
	r := &Repo{Root: root}
	common, err := r.openNative()
	if err != nil {
		if common, err = r.line(context.Background(), "rev-parse", "--git-common-dir"); err != nil {
			return nil, err
		}
	}
	if r.CommonDir, err = realFolder(resolve(root, common)); err != nil {
		return nil, fault.Wrap(err, "repo.git_failed", "cannot open the git folder of "+root, "run git status there to see what is wrong")
	}
	return r, nil
}

func (r *Repo) openNative() (commonDir string, err error) {
	native, err := git.PlainOpenWithOptions(r.Root, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
	if err != nil {
		return "", err
	}
	storage, ok := native.Storer.(*filesystem.Storage)
	if !ok {
		return "", errors.ErrUnsupported
	}
	gitDir := storage.Filesystem().Root()
	link, err := os.ReadFile(filepath.Join(gitDir, "commondir"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	r.native = native
	return resolve(gitDir, strings.TrimRight(string(link), "\r\n")), nil
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

// Head reads the current commit and branch. Both are "" outside git.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	if !r.InGit() {
		return Head{}, nil
	}
	if r.native != nil {
		if ref, err := r.native.Head(); err == nil {
			head := Head{Commit: ref.Hash().String()}
			if ref.Name() != plumbing.HEAD {
				head.Branch = branchName(ref.Name().String())
			}
			return head, nil
		}
	}
	commit, err := r.lookUp(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil {
		return Head{}, err
	}
	ref, err := r.lookUp(ctx, "symbolic-ref", "--quiet", "HEAD")
	return Head{Commit: commit, Branch: branchName(ref)}, err
}

func branchName(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }
