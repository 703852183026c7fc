package repo

import (
	"context"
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
