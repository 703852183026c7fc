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

// emptyBlobs are the ids of an empty file, in SHA-1 and in SHA-256.
var emptyBlobs = []string{"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"}

// Object is a commit, a tag, a tree or a blob. Name is one path at which git has it, or a tag's name, or "".
type Object struct{ ID, Name string }

// IsEmptyFile reports whether the object is the blob that all empty files share.
func (o Object) IsEmptyFile() bool { return slices.Contains(emptyBlobs, o.ID) }

// GitDir returns the folder that holds this working tree's HEAD and index.
func (r *Repo) GitDir() (string, error) { return realFolder(gitDirOf(r.Root)) }

// Tips returns the commits that a ref, a stash or the reflog names.
func (r *Repo) Tips(ctx context.Context) ([]string, error) {
	out, _, err := r.git(ctx, "rev-list", "--no-walk=unsorted", "--all", "--reflog")
	return strings.Fields(out), err
}

// Fetched returns a text that changes when a shallow or partial clone fetches more of the history that lies behind its tips.
func (r *Repo) Fetched() string {
	parts := r.cutOff()
	packs, _ := os.ReadDir(filepath.Join(r.CommonDir, "objects", "pack")) // without the folder, there are none
	for _, pack := range packs {
		if strings.HasSuffix(pack.Name(), ".promisor") {
			parts = append(parts, pack.Name())
		}
	}
	return strings.Join(parts, " ")
}

// CountObjects returns how many objects the repository stores.
func (r *Repo) CountObjects(ctx context.Context) (total int, err error) {
	out, _, err := r.git(ctx, "count-objects", "-v")
	for line := range strings.Lines(out) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), ": "); name == "count" || name == "in-pack" {
			count, _ := strconv.Atoi(value)
			total += count
		}
	}
	return total, err
}

// Listing is a part of a repository's history.
type Listing struct {
	// Objects has each object once, and so under only one of its names.
	Objects []Object
	// Files has the blobs that the commits add, each under all of its names.
	Files []Object
}

// Objects lists what the index, the refs and the reflog lead to. It may leave out what lies behind the commits in known.
func (r *Repo) Objects(ctx context.Context, known []string) (Listing, error) {
	objects, commits, err := r.listObjects(ctx, append(r.passingRefs(), negated(known)...), "--all", "--reflog", "--indexed-objects")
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
	allCommits, _, err := r.listObjects(ctx, append(r.passingRefs(), negated(known)...), "--all", "--reflog", "--filter=tree:0")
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

// passingRefs are what a fetch, a merge or a rebase leaves for the next step. git's --all does not include them.
func (r *Repo) passingRefs() []string {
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
		return nil, nil // it lacks trees, and has only the names that those it holds give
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

// OnlyBlobs returns those of objects that are the contents of files.
func (r *Repo) OnlyBlobs(ctx context.Context, objects []Object) (blobs []Object, err error) {
	if len(objects) == 0 {
		return nil, nil
	}
	cmd := r.command(ctx, "--no-replace-objects", "cat-file", "--buffer", "--batch-check=%(objecttype) %(objectname) %(rest)")
	cmd.Stdin = objectLines(objects)
	out, _, err := r.output(ctx, cmd)
	for line := range strings.Lines(out) {
		if rest, isBlob := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "blob "); isBlob {
			id, name, _ := strings.Cut(rest, " ")
			blobs = append(blobs, Object{id, name})
		}
	}
	return blobs, err
}

func objectLines(objects []Object) *strings.Reader {
	var lines strings.Builder
	for _, object := range objects {
		lines.WriteString(object.ID + " " + object.Name + "\n")
	}
	return strings.NewReader(lines.String())
}

// StagedFiles returns the blobs of the index, each under all of its names.
func (r *Repo) StagedFiles(ctx context.Context) (blobs []Object, err error) {
	entries, err := r.indexEntries(ctx)
	for path, entry := range entries {
		if entry.mode != submoduleMode {
			blobs = append(blobs, Object{entry.id, path})
		}
	}
	return blobs, err
}

// CommittedFiles returns the blobs of HEAD, each under all of its names.
func (r *Repo) CommittedFiles(ctx context.Context) (blobs []Object, err error) {
	commit, err := r.Commit(ctx)
	if commit == "" {
		return nil, err
	}
	out, _, err := r.git(ctx, "ls-tree", "-r", "-z", commit)
	for _, record := range records(out) {
		header, path, _ := strings.Cut(record, "\t")
		if _, id, isBlob := strings.Cut(header, " blob "); isBlob {
			blobs = append(blobs, Object{id, path})
		}
	}
	return blobs, err
}
