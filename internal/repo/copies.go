package repo

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"chatgpt-pro/internal/store"
)

var escapeQuoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// AlternatesVariable returns the variable that has git look for objects in more folders.
func AlternatesVariable(dirs ...string) string {
	var quoted []string
	for _, dir := range dirs {
		quoted = append(quoted, `"`+escapeQuoted.Replace(dir)+`"`)
	}
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(quoted, string(os.PathListSeparator))
}

// CopyObjects adds to a folder of objects those that it lacks. Nothing else goes with them, not even as the base of a delta.
func (r *Repo) CopyObjects(ctx context.Context, objects []Object, dir string) error {
	packs := filepath.Join(dir, "pack")
	if err := store.MkdirAll(packs); err != nil {
		return err
	}
	// git passes over what is in a pack that has a .keep file.
	cmd := r.command(ctx, "pack-objects", "--quiet", "--non-empty", "--honor-pack-keep", "--delta-base-offset", filepath.Join(packs, "pack"))
	cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+dir, AlternatesVariable(filepath.Join(r.CommonDir, "objects")))
	cmd.Stdin = objectLines(objects)
	written, _, err := r.output(ctx, cmd)
	for hash := range strings.FieldsSeq(written) {
		err = errors.Join(err, store.Save(filepath.Join(packs, "pack-"+hash+".keep"), nil))
	}
	return err
}

// WritePlaceholders has a folder of objects give another text for each of the blobs in ids. git reads a blob without checking its hash.
func WritePlaceholders(dir string, ids []string, textFor func(id string) string) error {
	var object bytes.Buffer
	compressor, _ := zlib.NewWriterLevel(&object, zlib.NoCompression) // only a level can be wrong
	for _, id := range ids {
		object.Reset()
		compressor.Reset(&object)
		text := textFor(id)
		_, _ = fmt.Fprintf(compressor, "blob %d\x00%s", len(text), text) // a buffer cannot fail
		_ = compressor.Close()
		if err := store.MkdirAll(filepath.Join(dir, id[:2])); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, id[:2], id[2:]), object.Bytes(), 0o600); err != nil {
			return store.WriteFailed(dir, err)
		}
	}
	return nil
}

// CopyIndexOverlooking writes a copy of the index with which git does not open paths in the working tree, and takes them as unchanged.
func (r *Repo) CopyIndexOverlooking(ctx context.Context, paths []string, to string) error {
	entries, err := r.indexEntries(ctx)
	if err != nil {
		return err
	}
	var markable strings.Builder
	for _, path := range paths {
		if entry, tracked := entries[path]; tracked && !entry.conflicted {
			markable.WriteString(path + "\x00")
		}
	}
	index, err := r.copyIndex(ctx)
	if err != nil {
		return err
	}
	defer index.remove()
	if _, err := index.git(ctx, markable.String(), "update-index", "--force-write-index", "--assume-unchanged", "-z", "--stdin"); err != nil {
		return err
	}
	if err := index.copyWithTime(filepath.Join(index.dir, "index"), to); err != nil {
		return store.WriteFailed(to, err)
	}
	return nil
}
