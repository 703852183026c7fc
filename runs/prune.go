package runs

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"chatgpt-pro/internal/store"
)

// Prune removes the runs that ended before a moment, or with dryRun only lists them. An open run is never
// among them. One that cannot be read or removed stays, and its error is among skipped.
func (s *Store) Prune(filter Filter, before time.Time, dryRun bool) (pruned []Brief, skipped []error, err error) {
	old, skipped, err := scan(s, filter.Limit, func(id string) (*Brief, error) {
		if record := s.finishedRecord(id); record == nil || filter.excludes(record) {
			return nil, nil
		}
		run, err := s.Load(id)
		if err != nil || run.RunID != id || !filter.matches(run) || !run.State.Final() || !run.CompletedAt.Before(before) {
			return nil, err
		}
		return new(run.Brief()), nil
	})
	pruned, requests := []Brief{}, s.requestsByRun()
	for _, run := range old {
		if dryRun {
			pruned = append(pruned, *run)
		} else if removed, err := s.remove(*run, requests[run.RunID]); err != nil {
			skipped = append(skipped, err)
		} else if removed {
			pruned = append(pruned, *run)
		}
	}
	return pruned, skipped, err
}

// remove leaves alone a run that some process has. The record goes last but for the lock, so that a prune cut short can be repeated.
func (s *Store) remove(run Brief, requests []string) (removed bool, err error) {
	id := run.RunID
	if err := store.MkdirAll(s.path("locks")); err != nil {
		return false, err
	}
	held := flock.New(s.lockPath(id))
	if locked, err := held.TryLock(); err != nil {
		return false, store.WriteFailed(held.Path(), err)
	} else if !locked {
		return false, nil
	}
	defer func() {
		// Windows removes no file that is open.
		if _ = held.Unlock(); removed {
			err = store.Remove(s.lockPath(id))
		}
	}()
	for _, path := range requests {
		if forgotten, err := forgetRequest(path, id); !forgotten {
			return false, err
		}
	}
	// The record's own runDir is not trusted: a folder can be in these two places only.
	var paths []string
	if dir, ok := store.Existing(run.RepoRoot, ".devspace", "runs"); ok {
		paths = append(paths, filepath.Join(dir, id))
	}
	if dir, ok := store.Existing(s.path(), "folders"); ok {
		paths = append(paths, filepath.Join(dir, id))
	}
	for _, path := range append(paths, s.promptPath(id), s.cancelPath(id), s.donePath(id)) {
		if err := store.Remove(path); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (s *Store) requestsByRun() map[string][]string {
	byRun := map[string][]string{}
	entries, _ := os.ReadDir(s.path("requests"))
	for _, entry := range entries {
		var record requestRecord
		if path := s.path("requests", entry.Name()); filepath.Ext(path) == ".json" && store.LoadJSON(path, formatVersion, &record) == nil {
			byRun[record.RunID] = append(byRun[record.RunID], path)
		}
	}
	return byRun
}

// forgetRequest removes a request's entry unless it is in use or has another run by now. Its empty
// lock file stays: without it, two callers could each lock a file of that name, and both send.
func forgetRequest(path, runID string) (forgotten bool, err error) {
	release, err := store.TryHold(strings.TrimSuffix(path, ".json"))
	if release == nil {
		return false, err
	}
	defer release()
	var record requestRecord
	if store.LoadJSON(path, formatVersion, &record) == nil && record.RunID == runID {
		err = store.Remove(path)
	}
	return err == nil, err
}
