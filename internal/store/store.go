// Package store saves files atomically and owner-only, and opens versioned JSON.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/text"
)

// MkdirAll creates an owner-only folder and its parents.
func MkdirAll(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return WriteFailed(dir, err)
	}
	return nil
}

// Save replaces path with data, whole or not at all.
func Save(path string, data []byte) error {
	if err := MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	if err := patiently(openElsewhere, func() error { return atomicwriter.WriteFile(path, data, 0o600) }); err != nil {
		return WriteFailed(path, err)
	}
	return nil
}

// SyncDir has the saves in a folder outlast a power cut, where that can be asked for: Windows and some file systems refuse.
func SyncDir(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// WriteFailed is the fault for a file or folder that could not be written.
func WriteFailed(path string, err error) *fault.Error {
	return fault.Wrap(err, "store.write_failed", "cannot write "+path, "check the folder's permissions and the free disk space")
}

// Marshal renders value as indented JSON that keeps <, > and & readable.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// SaveJSON saves value as JSON.
func SaveJSON(path string, value any) error {
	data, err := Marshal(value)
	if err != nil {
		return err
	}
	return Save(path, data)
}

// LoadJSON reads path into value unless its schemaVersion is above newest.
// A missing file matches fs.ErrNotExist; an unreadable one never does.
func LoadJSON(path string, newest int, value any) error {
	raw, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err != nil {
		return fault.Wrap(err, "store.unreadable", "cannot read "+path, "check the file's permissions")
	}
	data, err := text.Decode(raw)
	if err != nil {
		return Damaged(path, err)
	}
	var header struct {
		SchemaVersion int `json:"schemaVersion"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return Damaged(path, err)
	}
	if header.SchemaVersion > newest {
		return Newer(path, header.SchemaVersion, newest)
	}
	if err := json.Unmarshal(data, value); err != nil {
		return Damaged(path, err)
	}
	return nil
}

// Damaged is the fault for a stored file that does not parse.
func Damaged(path string, err error) *fault.Error {
	return fault.Wrap(err, "store.damaged", path+" is damaged", "the file was left as it is; repair it or move it aside")
}

// Newer is the fault for a file that a later release wrote.
func Newer(path string, found, newest int) *fault.Error {
	return fault.New("store.newer_version",
		fmt.Sprintf("%s has format version %d, and this release reads up to %d", path, found, newest),
		"the file was left as it is; upgrade chatgpt-pro")
}

// Stamp names a moment in a form that sorts and suits a file name: 2026-06-17T09-30-00-000Z.
func Stamp(t time.Time) string {
	return strings.Replace(t.UTC().Format("2006-01-02T15-04-05.000Z"), ".", "-", 1)
}
