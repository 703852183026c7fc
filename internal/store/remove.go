package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"chatgpt-pro/internal/fault"
)

// Existing returns root/<folders>, if each of those folders exists and none is a link.
func Existing(root string, folders ...string) (dir string, ok bool) {
	dir = root
	for _, folder := range folders {
		dir = filepath.Join(dir, folder)
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			return "", false
		}
	}
	return dir, filepath.IsAbs(dir)
}

// Remove deletes a file, or a folder with all in it. A link is removed and never followed.
func Remove(path string) error {
	if err := os.RemoveAll(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.Wrap(err, "store.write_failed", "cannot remove "+path, "check the folder's permissions")
	}
	return nil
}
