// Package gitcopy keeps a copy of a repository's git objects in which private files are placeholders.
// A confined command reads it instead of the real ones, from which git would print any file that was ever committed.
package gitcopy

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/repo"
	"chatgpt-pro/internal/store"
)

// placeholder is what git reads in place of a private file. Each version has its own, so that a diff still shows that the file changed.
func placeholder(id string) string {
	return "[private file, version " + id[:7] + ": chatgpt-pro withholds its content]\n"
}

// Source is a repository, and the policy that says which of its files are private.
type Source struct {
	Repo   *repo.Repo
	Policy *files.Policy
}

// HoldsPrivate reports whether git stores the content of a private file. It keeps what it learns in dir, and copies nothing.
func (s Source) HoldsPrivate(ctx context.Context, dir string) (bool, error) {
	return s.update(ctx, dir, false)
}

// Copy brings the copy in dir up to date, and returns its folder of objects. It returns "" if git stores no private file.
func (s Source) Copy(ctx context.Context, dir string) (objects string, err error) {
	holds, err := s.update(ctx, dir, true)
	if err != nil || !holds {
		return "", err
	}
	return objectsIn(dir), nil
}

func objectsIn(dir string) string { return filepath.Join(dir, "objects") }

func surveyIn(dir string) string { return filepath.Join(dir, "survey.json") }

func countPackFiles(dir string) int {
	entries, _ := os.ReadDir(filepath.Join(objectsIn(dir), "pack")) // without the folder, there are none
	return len(entries)
}

// empty keeps the folder of objects itself, which a running command has been granted.
// The survey goes first, so that an interrupted copy is never taken for a whole one.
func empty(dir string) error {
	entries, err := os.ReadDir(objectsIn(dir))
	if err != nil && !files.IsAbsent(err) {
		return store.WriteFailed(dir, err)
	}
	paths := []string{surveyIn(dir)}
	for _, entry := range entries {
		paths = append(paths, filepath.Join(objectsIn(dir), entry.Name()))
	}
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			return store.WriteFailed(path, err)
		}
	}
	return nil
}

// update goes through what is new since the last time. If other blobs are now withheld it starts again, since a pack cannot give one up.
func (s Source) update(ctx context.Context, dir string, copying bool) (holdsPrivate bool, err error) {
	path := surveyIn(dir)
	release, err := store.Hold(ctx, path)
	if err != nil {
		return false, err
	}
	defer release()

	var last survey
	if err := store.LoadOptional(path, surveyVersion, &last); fault.Is(err, "store.newer_version") {
		return false, err
	} else if err != nil || last.Copied != copying || last.PackFiles != countPackFiles(dir) {
		last = survey{}
	}
	now, listed, err := s.survey(ctx, last)
	if err != nil {
		return false, err
	}
	afresh := !now.continues(last)
	if afresh && len(last.Tips) > 0 {
		if now, listed, err = s.survey(ctx, survey{}); err != nil {
			return false, err
		}
	}
	if afresh {
		if err := empty(dir); err != nil {
			return false, err
		}
	}
	if copying && len(now.Withheld) > 0 {
		if err := s.fill(ctx, objectsIn(dir), listed, now.Withheld, afresh); err != nil {
			return false, err
		}
	}
	now.Copied, now.PackFiles = copying, countPackFiles(dir)
	return len(now.Withheld) > 0, store.SaveDisposableJSON(path, now)
}

func (s Source) fill(ctx context.Context, objects string, listed []repo.Object, withheld []string, afresh bool) error {
	if afresh {
		if err := repo.WritePlaceholders(objects, withheld, placeholder); err != nil {
			return err
		}
	}
	public := slices.DeleteFunc(listed, func(object repo.Object) bool {
		_, found := slices.BinarySearch(withheld, object.ID)
		return found
	})
	return s.Repo.CopyObjects(ctx, public, objects)
}
