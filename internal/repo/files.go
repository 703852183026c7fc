package repo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/store"
)

// Kind is what git knows about a path beyond its name.
type Kind int

// The kinds of path.
const (
	Ordinary      Kind = iota // a file or a link; a tracked one may have been deleted
	Submodule                 // also an untracked repository inside this one
	SkipWorktree              // absent from disk if a sparse checkout leaves it out
	UnreadableDir             // a folder that git could not look into
)

// File is a path that git sees, relative to the root and with forward slashes.
type File struct {
	Path    string
	Kind    Kind
	Tracked bool
}

const submoduleMode = "160000"

var unreadableDirWarning = lazy.Regexp(`(?m)^warning: could not open directory '(.+)/': `)

// Files lists what is tracked, or untracked and not ignored, sorted by path.
// A plain folder is listed as if git init had just been run in it.
func (r *Repo) Files(ctx context.Context) ([]File, error) {
	args := []string{"ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"}
	if !r.InGit() {
		gitDir, err := emptyGitDir()
		if err != nil {
			return nil, store.WriteFailed(os.TempDir(), err)
		}
		defer func() { _ = os.RemoveAll(gitDir) }()
		// The exclusion matters when the temporary folder is inside the one being listed.
		args = slices.Concat([]string{"--git-dir=" + gitDir}, args, []string{"--exclude=" + filepath.Base(gitDir)})
	}
	listing, warnings, err := r.git(ctx, args...)
	if err != nil {
		return nil, err
	}
	var files []File
	for record := range strings.SplitSeq(listing, "\x00") {
		if record != "" {
			files = append(files, parseRecord(record))
		}
	}
	for _, match := range unreadableDirWarning().FindAllStringSubmatch(warnings, -1) {
		files = append(files, File{Path: match[1], Kind: UnreadableDir})
	}
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	// A file with a merge conflict is listed once per side.
	return slices.CompactFunc(files, func(a, b File) bool { return a.Path == b.Path }), nil
}

// parseRecord reads "? path" or "TAG MODE OBJECT STAGE\tpath".
func parseRecord(record string) File {
	tag, rest, _ := strings.Cut(record, " ")
	if tag == "?" {
		if path, nested := strings.CutSuffix(rest, "/"); nested {
			return File{Path: path, Kind: Submodule}
		}
		return File{Path: rest}
	}
	stage, path, _ := strings.Cut(rest, "\t")
	file := File{Path: path, Tracked: true}
	switch {
	case strings.HasPrefix(stage, submoduleMode):
		file.Kind = Submodule
	case tag == "S":
		file.Kind = SkipWorktree
	}
	return file
}

// emptyGitDir makes the least that git accepts as a repository, outside the user's folder.
func emptyGitDir() (string, error) {
	dir, err := os.MkdirTemp("", "chatgpt-pro-git-")
	if err != nil {
		return "", err
	}
	for _, name := range []string{"objects", "refs"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			return "", err
		}
	}
	return dir, os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600)
}

// Tracks reports whether path is in the index, and so may have come with a clone.
func (r *Repo) Tracks(ctx context.Context, path string) (bool, error) {
	if !r.InGit() {
		return false, nil
	}
	listed, err := r.line(ctx, "ls-files", "--", ":(literal,icase)"+path)
	return listed != "", err
}
