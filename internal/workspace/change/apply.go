package change

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/ledger"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/workspace"
)

// writer is a workspace while it holds its project's write lock.
type writer struct {
	*workspace.Workspace
	receipts *ledger.Ledger
	folder   string
	// recovered is the interrupted work that was rolled back on taking the lock.
	recovered *journal
}

// journal is saved before the first file is touched, and removed once there is a receipt.
type journal struct {
	SchemaVersion int    `json:"schemaVersion"`
	Kind          string `json:"kind"`
	Source        string `json:"source"`
	Blob          string `json:"blob"`
}

func newWriter(w *workspace.Workspace) (*writer, error) {
	receipts, err := w.Ledger()
	return &writer{Workspace: w, receipts: receipts, folder: w.FolderID()}, err
}

func exclusively[T any](ctx context.Context, w *workspace.Workspace, work func(*writer) (T, error)) (result T, err error) {
	s, err := newWriter(w)
	if err != nil {
		return result, err
	}
	err = store.Locked(ctx, filepath.Join(s.receipts.Dir, "changes", "writer"), func() (err error) {
		if err = s.settle(); err == nil {
			result, err = work(s)
		}
		return err
	})
	return result, err
}

func (s *writer) journalPath() string {
	return filepath.Join(s.receipts.Dir, "changes", "pending-"+s.folder+".json")
}

// settle rolls back work that ended without its receipt.
func (s *writer) settle() error {
	var pending journal
	if err := store.LoadJSON(s.journalPath(), 1, &pending); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, finished, err := s.newest(pending.Kind, pending.Source)
	if err == nil && !finished {
		s.recovered, err = &pending, s.rollBack(pending)
	}
	if err != nil {
		return err
	}
	return store.Remove(s.journalPath())
}

// rollBack leaves alone a file that was not reached, or that someone has changed since.
func (s *writer) rollBack(pending journal) error {
	saved, err := s.loadBlob(pending.Blob)
	if err != nil {
		return err
	}
	if pending.Kind == kindApplied {
		saved.Steps = reversed(saved.Steps)
	}
	for _, file := range saved.Steps {
		_ = s.Root.Remove(tempBeside(file.Path))
		if now, unreadable := s.read(file.Path); unreadable == nil && now.same(file.Before) && !now.same(file.After) {
			err = errors.Join(err, s.take(file))
		}
		s.prune(file.NewDirs)
	}
	return err
}

// commit takes every step and signs for it, or takes none.
func (s *writer) commit(kind, verb string, entry record, steps []step) (Applied, error) {
	if err := store.SaveJSON(s.journalPath(), journal{1, kind, entry.Sources[0], entry.Blob}); err != nil {
		return Applied{}, err
	}
	err := s.takeAll(steps)
	if err == nil {
		entry, err = s.add(kind, verb, entry)
	}
	if err == nil {
		// The next writer clears a journal that stays.
		_ = store.Remove(s.journalPath())
		return entry.applied(false), nil
	}
	if stuck := s.settle(); stuck != nil {
		return Applied{}, fault.Wrap(errors.Join(err, stuck), "workspace.partly_written", "the change failed midway and could not be rolled back", "remove the cause, then retry or run chatgpt-pro workspace undo")
	}
	return Applied{}, err
}

func (s *writer) takeAll(steps []step) error {
	for _, file := range steps {
		// Editors do not take our lock, so look again at the last moment.
		err := s.expect(file.Path, file.Before, "changed while the change was being written")
		if err == nil && !file.Before.same(file.After) {
			err = s.take(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *writer) apply(ctx context.Context, proposed record, expectedHead string) (Applied, error) {
	saved, err := s.loadBlob(proposed.Blob)
	if err != nil {
		return Applied{}, err
	}
	if earlier, done, err := s.newest(kindApplied, proposed.id); err != nil {
		return Applied{}, err
	} else if done {
		return earlier.applied(true), s.expectStanding(earlier, saved.Steps)
	}
	if head, err := s.head(ctx, expectedHead); err != nil {
		return Applied{}, err
	} else if head != proposed.Head {
		return Applied{}, headMoved(head)
	}
	for _, file := range saved.Steps {
		if _, err := s.Resolve(ctx, file.Path); err != nil {
			return Applied{}, err
		}
		if err := s.expect(file.Path, file.Before, "has changed since the preview"); err != nil {
			return Applied{}, err
		}
	}
	proposed.Sources = []string{proposed.id}
	return s.commit(kindApplied, "Changed", proposed, saved.Steps)
}

// expectStanding checks that an applied change was not undone, and that its steps are still on disk.
func (s *writer) expectStanding(applied record, steps []step) error {
	if _, undone, err := s.newest(kindUndone, applied.id); err != nil {
		return err
	} else if undone {
		return fault.New("workspace.conflict", applied.id+" was applied, and the user has undone it", "ask the user before making the change again")
	}
	return s.expectApplied(steps)
}

// retried recognises the last change being asked for again, as when its answer was lost.
func (s *writer) retried(args PreviewArgs) (Applied, error) {
	last, found, err := s.newest(kindApplied, "")
	if err != nil || !found {
		return Applied{}, err
	}
	saved, err := s.loadBlob(last.Blob)
	if err == nil && saved.Request == requestDigest(args) && s.expectStanding(last, saved.Steps) == nil {
		return last.applied(true), nil
	}
	return Applied{}, nil
}
