package change

import (
	"context"
	"time"

	"chatgpt-pro/internal/ledger"
	"chatgpt-pro/internal/workspace"
)

// Change is one line of a workspace's log.
type Change struct {
	ReceiptID string    `json:"receipt_id"`
	Kind      string    `json:"kind"`
	At        time.Time `json:"at"`
	Summary   string    `json:"summary"`
	Files     []string  `json:"files"`
	Undone    bool      `json:"undone"`
}

// Log lists what was applied, staged and undone, newest first. A limit of 0 means all.
func Log(w *workspace.Workspace, limit int) ([]Change, error) {
	book, err := w.PeekLedger()
	if err != nil {
		return nil, err
	}
	folder := w.FolderID()
	receipts, err := book.List(limit, func(receipt ledger.Receipt) bool {
		_, ours := decode(receipt, folder)
		return ours && receipt.Kind != kindPreview
	})
	changes, undone := []Change{}, map[string]bool{}
	for _, receipt := range receipts {
		entry, _ := decode(receipt, folder)
		if receipt.Kind == kindUndone {
			undone[entry.Sources[0]] = true
		}
		changes = append(changes, Change{receipt.ID, receipt.Kind, receipt.CreatedAt, receipt.Summary, entry.paths(), undone[receipt.ID]})
	}
	return changes, err
}

// Undo reverts an applied change whose files have not changed since; for "", the latest that stands.
// An interrupted change counts as the latest, and has its preview's id. Git's index is left alone.
func Undo(ctx context.Context, w *workspace.Workspace, receiptID string) (Applied, error) {
	return exclusively(ctx, w, func(s *writer) (Applied, error) {
		if crashed := s.recovered; crashed != nil && crashed.Kind == kindApplied && (receiptID == "" || receiptID == crashed.Source) {
			return s.noteRollback(*crashed)
		}
		applied, err := s.toUndo(receiptID)
		if err != nil {
			return Applied{}, err
		}
		if earlier, done, err := s.newest(kindUndone, applied.id); err != nil || done {
			return earlier.applied(true), err
		}
		saved, err := s.loadBlob(applied.Blob)
		if err == nil {
			err = s.expectApplied(saved.Steps)
		}
		if err != nil {
			return Applied{}, err
		}
		return s.commit(kindUndone, "Reverted", s.undoing(applied.id, applied.Blob, saved), reversed(saved.Steps))
	})
}

func (s *writer) undoing(source, hash string, saved blob) record {
	entry := s.describe(reversed(saved.Steps))
	entry.Sources, entry.Blob = []string{source}, hash
	return entry
}

func (s *writer) noteRollback(crashed journal) (Applied, error) {
	saved, err := s.loadBlob(crashed.Blob)
	if err != nil {
		return Applied{}, err
	}
	entry, err := s.add(kindUndone, "Rolled back an interrupted change to", s.undoing(crashed.Source, crashed.Blob, saved))
	return entry.applied(false), err
}

func (s *writer) toUndo(id string) (record, error) {
	if id != "" {
		return s.record(id, kindApplied)
	}
	changes, err := Log(s.Workspace, 0)
	if err != nil {
		return record{}, err
	}
	for _, change := range changes {
		if change.Kind == kindApplied && !change.Undone {
			return s.record(change.ReceiptID, kindApplied)
		}
	}
	return record{}, invalid("there is no change to undo", "chatgpt-pro workspace log lists the changes")
}
