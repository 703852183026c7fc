package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"chatgpt-pro/internal/fault"
)

// baseTree returns the tree of the commit that rev names, or "" for a HEAD that does not exist yet.
func (r *Repo) baseTree(ctx context.Context, rev string) (string, error) {
	name, tip, fromMergeBase := strings.Cut(rev, "...")
	switch {
	case !r.InGit() && rev == "HEAD":
		return "", nil
	case !r.InGit():
		return "", unknownRevision(rev, r.Root+" is not a git repository", "leave out --diff, or name a repository with -C")
	case fromMergeBase && cmp.Or(tip, "HEAD") != "HEAD", strings.Contains(name, ".."):
		return "", unknownRevision(rev, "a diff always ends at the working tree",
			"check out the newer side, then name the older one as REV, or as REV... to start where they forked")
	}
	id, err := r.objectID(ctx, name)
	if err == nil && id != "" {
		// The paths of a bare tree, such as HEAD:.ssh, need not start at the root, so none could be judged by its name.
		if id, err = r.objectID(ctx, id+"^{commit}"); err == nil && id == "" {
			return "", unknownRevision(rev, "it is not a commit", "name a branch, tag or commit, without a path")
		}
	}
	if err == nil && id != "" && fromMergeBase {
		if id, err = r.lookUp(ctx, "merge-base", id, "HEAD"); err == nil && id == "" {
			return "", unknownRevision(rev, "it shares no history with HEAD", "in a shallow clone, run: git fetch --unshallow")
		}
	}
	if err == nil && id != "" {
		id, err = r.objectID(ctx, id+"^{tree}")
	}
	if err == nil && id == "" && rev != "HEAD" {
		return "", unknownRevision(rev, "git knows no such revision", "name a branch, tag or commit that git log shows; fetch it first if it is remote")
	}
	return id, err
}

// objectID returns "" for a name that is not one object. git exits with 1 or 128 for those, depending on the syntax.
func (r *Repo) objectID(ctx context.Context, name string) (string, error) {
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "^") || strings.Contains(name, "\x00") {
		return "", nil
	}
	id, err := r.lookUp(ctx, "rev-parse", "--quiet", "--verify", name)
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		_, err = r.line(ctx, "rev-parse", "--git-dir") // fails too if the repository is at fault
	}
	return id, err
}

func unknownRevision(rev, why, next string) error {
	return fault.New("repo.revision_unknown", fmt.Sprintf("cannot compare with %q: %s", rev, why), next)
}
