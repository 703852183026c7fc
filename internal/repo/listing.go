package repo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chatgpt-pro/internal/lazy"
)

// absentMode is what git gives for a file that a commit deletes.
const absentMode = "000000"

var leadingID = lazy.Regexp(`(?m)^[0-9a-f]{40,64}`)

// Tips returns the commits that a ref, a stash or the reflog names.
func (r *Repo) Tips(ctx context.Context) ([]string, error) {
	out, _, err := r.git(ctx, "rev-list", "--no-walk=unsorted", "--all", "--reflog")
	return strings.Fields(out), err
}

// Fetched returns a text that changes when a shallow or partial clone fetches more of the history that lies behind its tips.
func (r *Repo) Fetched() string { return strings.Join(append(r.cutOff(), r.partialPacks()...), " ") }

// Listing is a part of a repository's history.
type Listing struct {
	// Objects has each object once, and so under only one of its names.
	Objects []Object
	// Files has the blobs that the commits add, each under all of its names.
	Files []Object
}

// Objects lists what the index, the refs and the reflog lead to. It may leave out what lies behind the commits in known.
func (r *Repo) Objects(ctx context.Context, known []string) (Listing, error) {
	objects, commits, err := r.listObjects(ctx, append(r.pseudoRefs(), negated(known)...), "--all", "--reflog", "--indexed-objects")
	if err != nil {
		return Listing{}, err
	}
	files, err := r.filesAddedBy(ctx, commits)
	return Listing{objects, files}, err
}

// RecentObjects is Objects with the trees and blobs of only the newest commits behind HEAD.
func (r *Repo) RecentObjects(ctx context.Context, known []string, count int) (Listing, error) {
	recent, commits, err := r.listObjects(ctx, []string{"HEAD"}, "--indexed-objects", "--max-count="+strconv.Itoa(count))
	if err != nil {
		return Listing{}, err
	}
	allCommits, _, err := r.listObjects(ctx, append(r.pseudoRefs(), negated(known)...), "--all", "--reflog", "--filter=tree:0")
	if err != nil {
		return Listing{}, err
	}
	files, err := r.filesAddedBy(ctx, commits)
	return Listing{append(recent, allCommits...), files}, err
}

func negated(commits []string) (revisions []string) {
	for _, commit := range commits {
		revisions = append(revisions, "^"+commit)
	}
	return revisions
}

// pseudoRefs are what a fetch, a merge or a rebase leaves for the next step. git's --all does not include them.
func (r *Repo) pseudoRefs() []string {
	revisions := []string{"ORIG_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "AUTO_MERGE"}
	// These two may name several commits.
	for _, name := range []string{"FETCH_HEAD", "MERGE_HEAD"} {
		content, _ := os.ReadFile(filepath.Join(gitDirOf(r.Root), name)) // mostly there is none
		revisions = append(revisions, leadingID().FindAllString(string(content), -1)...)
	}
	return revisions
}

func (r *Repo) listObjects(ctx context.Context, revisions []string, selection ...string) (objects []Object, commits []string, err error) {
	// A replaced commit can still be read, and a known one may have been pruned.
	always := []string{"--no-replace-objects", "rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"}
	cmd := r.command(ctx, slices.Concat(always, selection, []string{"--"})...)
	cmd.Stdin = strings.NewReader(strings.Join(revisions, "\n") + "\n")
	out, _, err := r.output(ctx, cmd)
	for line := range strings.Lines(out) {
		id, name, named := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		objects = append(objects, Object{id, name})
		if !named {
			commits = append(commits, id)
		}
	}
	return objects, commits, err
}

func (r *Repo) filesAddedBy(ctx context.Context, commits []string) (files []Object, err error) {
	if len(commits) == 0 {
		return nil, nil
	}
	cmd := r.command(ctx, "--no-replace-objects", "diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-commit-id", "--no-renames")
	cmd.Stdin = strings.NewReader(strings.Join(commits, "\n") + "\n")
	out, _, err := r.output(ctx, cmd)
	if err != nil && ctx.Err() == nil && r.isPartial() {
		// A clone without trees cannot be compared, so its blobs are known only by the names in Listing.Objects.
		return nil, nil
	}
	for change := range slices.Chunk(records(out), 2) {
		// There is a mode for each parent and for the result, then an id for each, and then the status.
		fields := strings.Fields(change[0])
		sides := len(fields) / 2
		if mode := fields[sides-1]; mode != submoduleMode && mode != absentMode {
			files = append(files, Object{fields[2*sides-1], change[1]})
		}
	}
	return files, err
}
