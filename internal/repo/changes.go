package repo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Change is a regular file that differs between a revision and the working tree.
type Change struct {
	Path    string // "" when deleted
	OldPath string // "" when added
	Blob    string // names the old content to Blobs; "" when added
}

// maxRenameBytes keeps git from reading a huge untracked file to see whether it was moved there.
const maxRenameBytes = 16 << 20

// rawDiffArgs pin all that a setting could change. Refreshing drops files that were only touched.
var rawDiffArgs = []string{
	"-c", "diff.autoRefreshIndex=true", "-c", "core.safecrlf=false",
	"diff", "--raw", "-z", "--no-abbrev", "--find-renames", "-l1000", "--ignore-submodules=all",
	"--no-ext-diff", "--no-textconv", "--no-relative", "--no-color", "-O" + os.DevNull,
}

// Changes compares rev with the working tree, untracked files included, sorted by path.
// "A..." and "A...HEAD" start from where HEAD forked from A. Where there is no commit, "HEAD" has no changes.
func (r *Repo) Changes(ctx context.Context, rev string) ([]Change, error) {
	tree, err := r.baseTree(ctx, rev)
	if err != nil || tree == "" {
		return nil, err
	}
	untracked, huge, err := r.untracked(ctx)
	if err != nil {
		return nil, err
	}
	index, err := r.copyIndex(ctx)
	if err != nil {
		return nil, err
	}
	defer index.remove()
	if err := index.add(ctx, untracked, tree); err != nil {
		return nil, err
	}
	raw, err := index.git(ctx, "", slices.Concat(rawDiffArgs, []string{tree, "--"})...)
	if err != nil {
		return nil, err
	}
	changes := parseRawDiff(records(raw))
	for _, path := range huge {
		changes = append(changes, Change{Path: path})
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return strings.Compare(cmp.Or(a.Path, a.OldPath), cmp.Or(b.Path, b.OldPath))
	})
	return changes, r.markConverted(ctx, changes)
}

// untracked lists the regular files that are neither tracked nor ignored.
func (r *Repo) untracked(ctx context.Context) (ordinary, huge []string, err error) {
	listing, _, err := r.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	for _, path := range records(listing) {
		switch info, err := os.Lstat(filepath.Join(r.Root, path)); {
		case err != nil || !info.Mode().IsRegular():
		case info.Size() > maxRenameBytes:
			huge = append(huge, path)
		default:
			ordinary = append(ordinary, path)
		}
	}
	return ordinary, huge, err
}

// parseRawDiff reads ":OLDMODE NEWMODE OLDID NEWID STATUS", then a path, or two for a rename.
func parseRawDiff(fields []string) (changes []Change) {
	for len(fields) >= 2 {
		header := strings.Fields(strings.TrimPrefix(fields[0], ":"))
		oldMode, newMode, oldID, status := header[0], header[1], header[2], header[4]
		last := 1
		if status[0] == 'R' {
			last = 2
		}
		var change Change
		if isRegular(oldMode) {
			change.OldPath, change.Blob = fields[1], oldID
		}
		if isRegular(newMode) {
			change.Path = fields[last]
		}
		if change != (Change{}) {
			changes = append(changes, change)
		}
		fields = fields[last+1:]
	}
	return changes
}

func isRegular(mode string) bool { return strings.HasPrefix(mode, "100") }
