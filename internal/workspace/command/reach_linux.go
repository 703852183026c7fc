package command

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chatgpt-pro/internal/repo"
	"chatgpt-pro/internal/workspace"
)

// toolFolders hold dependencies, build output and caches. Tests cannot run without them, so they are in reach though ignored.
var toolFolders = []string{
	"node_modules", ".yarn", ".venv", "venv", ".tox", "*.egg-info", "vendor", "deps", "Pods",
	"target", "build", "_build", ".build", "dist", "out", "bin", "obj", "coverage", ".next", ".nuxt", ".svelte-kit",
	".cache", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".gradle", ".dart_tool", ".turbo",
}

// inSight is the absolute paths of the files that git does not ignore, and of the folders that lead to them.
type inSight map[string]bool

// add takes in a repository's files and, since builds need them, those of the repositories inside it.
func (s inSight) add(ctx context.Context, r *repo.Repo) error {
	files, err := r.Files(ctx)
	if err != nil {
		return err
	}
	var untracked []string
	for _, file := range files {
		if !file.Tracked {
			untracked = append(untracked, file.Path)
		}
	}
	// Git's listing heeded letter case.
	ignored, err := r.IgnoredAmong(ctx, untracked)
	if err != nil {
		return err
	}
	for _, file := range files {
		if ignored[file.Path] {
			continue
		}
		name := filepath.Join(r.Root, file.Path)
		for step := name; !s[step]; step = filepath.Dir(step) {
			s[step] = true
		}
		if file.Kind != repo.Submodule {
			continue
		}
		// One that git cannot list stays out of reach.
		if inner, err := repo.Open(name); err == nil && inner.Root == name {
			_ = s.add(ctx, inner)
		}
	}
	return ctx.Err()
}

// isToolFolder is false for a folder of sources that only has such a name.
func (s inSight) isToolFolder(dir string, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(toolFolders, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, filepath.Base(dir))
		return matches
	}) && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return s[filepath.Join(dir, entry.Name())] && !slices.Contains([]string{".gitignore", ".gitkeep", ".keep"}, entry.Name())
	})
}

// reach is what a command may use below a folder.
type reach struct {
	usable, readOnly []string
	// split means that something below is protected, so that the folder cannot be granted whole.
	split bool
}

// below works out the fewest paths that cover dir's entries and nothing protected. It names no link, whose target a grant would reach.
func (s inSight) below(dir string, entries []fs.DirEntry, inToolFolder bool) (r reach) {
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		switch {
		case workspace.Hidden(entry.Name()):
			r.split = true
			if strings.EqualFold(entry.Name(), ".git") && entry.Type()&fs.ModeSymlink == 0 {
				r.readOnly = append(r.readOnly, name)
			}
		case entry.IsDir():
			inner := s.folder(name, inToolFolder)
			r = reach{append(r.usable, inner.usable...), append(r.readOnly, inner.readOnly...), r.split || inner.split}
		case !entry.Type().IsRegular():
		case !s[name] && !inToolFolder:
			r.split = true
		case strings.EqualFold(entry.Name(), ".gitignore"):
			// Every folder above an ignored file is split, so no rule that hides it can be changed, or overruled by a new file.
			r.readOnly = append(r.readOnly, name)
		default:
			r.usable = append(r.usable, name)
		}
	}
	return r
}

func (s inSight) folder(dir string, inToolFolder bool) reach {
	entries, err := os.ReadDir(dir)
	if err != nil {
		// It may hold anything, and a command can make it readable again.
		return reach{split: true}
	}
	if inToolFolder = inToolFolder || s.isToolFolder(dir, entries); !inToolFolder && !s[dir] && holdsFiles(dir) {
		return reach{split: true}
	}
	if r := s.below(dir, entries, inToolFolder); r.split {
		return r
	}
	return reach{usable: []string{dir}}
}

func holdsFiles(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Type().IsRegular() || entry.IsDir() && holdsFiles(filepath.Join(dir, entry.Name()))
	})
}
