package repo

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// indexEntry is what the index holds for a path.
type indexEntry struct {
	mode, id   string
	conflicted bool
	stat       string // with --debug: the file's time and size when it was staged
}

func (r *Repo) indexEntries(ctx context.Context, options ...string) (map[string]indexEntry, error) {
	listing, _, err := r.git(ctx, append([]string{"ls-files", "-z", "--stage"}, options...)...)
	return parseEntries(listing), err
}

// parseEntries reads "MODE ID STAGE\tPATH" for each entry.
func parseEntries(listing string) map[string]indexEntry {
	entries := map[string]indexEntry{}
	for listing != "" {
		var record string
		record, listing, _ = strings.Cut(listing, "\x00")
		header, path, _ := strings.Cut(record, "\t")
		mode, rest, _ := strings.Cut(header, " ")
		id, stage, _ := strings.Cut(rest, " ")
		// The lines that --debug adds are indented.
		after := listing
		for strings.HasPrefix(after, "  ") {
			_, after, _ = strings.Cut(after, "\n")
		}
		entries[path] = indexEntry{mode: mode, id: id, conflicted: stage != "0", stat: listing[:len(listing)-len(after)]}
		listing = after
	}
	return entries
}

// describes reports whether a file is as it was staged. git compares whole seconds,
// and so reads again whatever was staged in the second of its last edit.
func (e indexEntry) describes(info fs.FileInfo, indexWritten time.Time) bool {
	modified := info.ModTime()
	return modified.Before(indexWritten) &&
		strings.Contains(e.stat, fmt.Sprintf("mtime: %d:%d\n", modified.Unix(), modified.Nanosecond())) &&
		strings.Contains(e.stat, fmt.Sprintf("size: %d\t", info.Size()))
}
