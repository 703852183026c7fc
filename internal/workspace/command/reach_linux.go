package command

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chatgpt-pro/internal/config"
	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/repo"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/workspace"
)

// toolFolders hold dependencies, build output and caches. Tests cannot run without them, so they are in reach though ignored.
var toolFolders = []string{
	"node_modules", ".yarn", ".venv", "venv", ".tox", "*.egg-info", "vendor", "deps", "Pods",
	"target", "build", "_build", ".build", "dist", "out", "bin", "obj", "coverage", ".next", ".nuxt", ".svelte-kit",
	".cache", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".gradle", ".dart_tool", ".turbo",
}

// visiblePaths is the absolute paths of the files that git does not ignore, and of the folders that lead to them.
// A private file is there too, as false.
type visiblePaths map[string]bool

// repository is the workspace's own, or one inside it.
type repository struct {
	*repo.Repo
	policy *files.Policy
	w      *workspace.Workspace
	// path is where the repository that holds this one has it.
	path string
	// trusted is false for one that a command could have made, with a .git that leads to any repository on the machine.
	trusted bool

	closed []string // its tracked paths that a command cannot open
	inner  []*repository
}

// add takes in a repository's files and, since builds need them, those of the repositories inside it.
// It reports whether any is encrypted, in which case git's folder holds the key.
func (s visiblePaths) add(ctx context.Context, r *repository) (encrypted bool, err error) {
	listed, err := files.Unignored(ctx, r.Repo, func(repo.File) bool { return true })
	if err != nil {
		return false, err
	}
	var paths []string
	for _, file := range listed {
		paths = append(paths, file.Path)
	}
	marks, err := r.policy.Marks(ctx, paths)
	if err != nil {
		return false, err
	}
	for _, file := range listed {
		name := filepath.Join(r.Root, file.Path)
		for step := name; !s[step]; step = filepath.Dir(step) {
			s[step] = true
		}
		s[name] = marks[file.Path].Kind == files.Unmarked && !r.policy.Excludes(file.Path)
		encrypted = encrypted || marks[file.Path].Kind == files.Encrypted
		if !s[name] || files.Hidden(file.Path) || !store.Within(r.w.Path, name) {
			if file.Tracked {
				r.closed = append(r.closed, file.Path)
			}
		} else if file.Kind == repo.Submodule {
			encrypted = s.addInner(ctx, r, file.Path) || encrypted
		}
	}
	return encrypted, ctx.Err()
}

// addInner leaves a repository out of reach if git cannot list it, or its settings cannot be read.
func (s visiblePaths) addInner(ctx context.Context, outer *repository, path string) (encrypted bool) {
	root := filepath.Join(outer.Root, path)
	opened, err := repo.Open(root)
	if err != nil || opened.Root != root {
		return false
	}
	settings, err := config.FromFiles(outer.w.Home, root)
	if err != nil {
		return false
	}
	policy, err := outer.policy.Inner(opened, path, settings.Exclude)
	if err != nil {
		return false
	}
	inner := &repository{Repo: opened, policy: policy, w: outer.w, path: path, trusted: outer.trusted && outer.KeepsGitFolderOf(opened)}
	if encrypted, err = s.add(ctx, inner); err == nil {
		outer.inner = append(outer.inner, inner)
	}
	return encrypted
}

func (s visiblePaths) isPrivate(name string) bool {
	visible, listed := s[name]
	return listed && !visible
}

// isToolFolder is false for a folder of sources that only has such a name.
func (s visiblePaths) isToolFolder(dir string, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(toolFolders, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, filepath.Base(dir))
		return matches
	}) && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return s[filepath.Join(dir, entry.Name())] && !slices.Contains([]string{".gitignore", ".gitkeep", ".keep"}, entry.Name())
	})
}

// grants are what a command may use below a folder.
type grants struct {
	usable, readOnly []string
	// split means that something below is protected, so that the folder cannot be granted whole.
	split bool
}

// below works out the fewest paths that cover dir's entries and nothing protected. It names no link, whose target a grant would reach.
func (s visiblePaths) below(dir string, entries []fs.DirEntry, inToolFolder bool) (r grants) {
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		switch {
		case files.Hidden(entry.Name()):
			r.split = true
			// The git folder of a repository that we know is granted by gitAccess.
			ofDependency := entry.IsDir() && inToolFolder && !s[dir]
			if strings.EqualFold(entry.Name(), ".git") && (entry.Type().IsRegular() || ofDependency) {
				r.readOnly = append(r.readOnly, name)
			}
		case s.isPrivate(name):
			r.split = true
		case entry.IsDir():
			inner := s.folder(name, inToolFolder)
			r = grants{append(r.usable, inner.usable...), append(r.readOnly, inner.readOnly...), r.split || inner.split}
		case !entry.Type().IsRegular():
		case !s[name] && !inToolFolder:
			r.split = true
		case strings.EqualFold(entry.Name(), ".gitignore"), files.IsRuleFile(entry.Name()):
			// Every folder above an ignored file is split, so no rule that hides it can be changed, or overruled by a new file.
			r.readOnly = append(r.readOnly, name)
		default:
			r.usable = append(r.usable, name)
		}
	}
	return r
}

func (s visiblePaths) folder(dir string, inToolFolder bool) grants {
	entries, err := os.ReadDir(dir)
	if err != nil {
		// It may hold anything, and a command can make it readable again.
		return grants{split: true}
	}
	inToolFolder = inToolFolder || s.isToolFolder(dir, entries)
	if !inToolFolder && !s[dir] && holdsFiles(dir) {
		return grants{split: true}
	}
	if r := s.below(dir, entries, inToolFolder); r.split {
		return r
	}
	return grants{usable: []string{dir}}
}

func holdsFiles(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Type().IsRegular() || entry.IsDir() && holdsFiles(filepath.Join(dir, entry.Name()))
	})
}
