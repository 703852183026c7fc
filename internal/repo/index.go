package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"chatgpt-pro/internal/store"
)

// scratchIndex is a copy of the index. git diff may rewrite it, and can follow a file
// that was moved without git mv, while the user's own is neither locked nor changed.
type scratchIndex struct {
	repo *Repo
	dir  string
	env  []string
}

func (r *Repo) copyIndex(ctx context.Context) (*scratchIndex, error) {
	original, err := r.line(ctx, "rev-parse", "--git-path", "index")
	if err != nil {
		return nil, err
	}
	env, err := r.withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "chatgpt-pro-index-")
	if err != nil {
		return nil, store.WriteFailed(os.TempDir(), err)
	}
	path := filepath.Join(dir, "index")
	index := &scratchIndex{repo: r, dir: dir, env: append(env, "GIT_INDEX_FILE="+path)}
	if err := copyWithTime(resolve(r.Root, original), path); err != nil && !errors.Is(err, os.ErrNotExist) {
		index.remove()
		return nil, store.WriteFailed(dir, err)
	}
	return index, nil
}

// copyWithTime keeps the time by which git notices a file edited in the instant it was staged.
func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// withoutFilters returns variables that switch off every filter program, which git
// would run to compare a file. Unlike -c, they can carry a name that contains "=".
func (r *Repo) withoutFilters(ctx context.Context) ([]string, error) {
	listing, err := r.lookUp(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	keys := records(listing)
	if len(keys) == 0 {
		return nil, err
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	var env []string
	for _, key := range keys {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count))
		count++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count)), nil
}

// add enters paths with no size or time, so git reads the files and never looks up anyID.
func (s *scratchIndex) add(ctx context.Context, paths []string, anyID string) error {
	if len(paths) == 0 {
		return nil
	}
	var entries strings.Builder
	for _, path := range paths {
		fmt.Fprintf(&entries, "100644 %s\t%s\x00", anyID, path)
	}
	_, err := s.git(ctx, entries.String(), "update-index", "-z", "--index-info")
	return err
}

func (s *scratchIndex) git(ctx context.Context, input string, args ...string) (string, error) {
	// A split index would be written into the repository.
	cmd := s.repo.command(ctx, append([]string{"-c", "core.splitIndex=false", "-c", "core.ignoreStat=false"}, args...)...)
	cmd.Env, cmd.Stdin = append(cmd.Env, s.env...), strings.NewReader(input)
	out, _, err := s.repo.output(ctx, cmd)
	return out, err
}

func (s *scratchIndex) remove() { _ = os.RemoveAll(s.dir) }
