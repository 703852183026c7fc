package repo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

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

// Objects lists what the index, the refs and the reflog lead to. It may leave out what lies behind the commits in known.
func (r *Repo) Objects(ctx context.Context, known []string) ([]Object, error) {
	return r.listObjects(ctx, known, "--all", "--reflog", "--indexed-objects")
}

// RecentObjects is Objects with the trees and blobs of only the newest commits behind HEAD.
func (r *Repo) RecentObjects(ctx context.Context, known []string, commits int) ([]Object, error) {
	recent, err := r.listObjects(ctx, nil, "--indexed-objects", "--max-count="+strconv.Itoa(commits), "HEAD")
	if err != nil {
		return nil, err
	}
	allCommits, err := r.listObjects(ctx, known, "--all", "--reflog", "--filter=tree:0")
	return append(recent, allCommits...), err
}

func (r *Repo) listObjects(ctx context.Context, known []string, selection ...string) (objects []Object, err error) {
	// A replaced commit can still be read, and a known one may have been pruned.
	always := []string{"--no-replace-objects", "rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"}
	cmd := r.command(ctx, slices.Concat(always, selection, []string{"--"})...)
	var input strings.Builder
	for _, commit := range known {
		input.WriteString("^" + commit + "\n")
	}
	cmd.Stdin = strings.NewReader(input.String())
	out, _, err := r.output(ctx, cmd)
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		objects = append(objects, Object{id, name})
	}
	return objects, err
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
