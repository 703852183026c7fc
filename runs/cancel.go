package runs

import (
	"os"

	"chatgpt-pro/internal/store"
)

func (s *Store) cancelPath(id string) string { return s.path("locks", id+".cancel") }

// AskToCancel tells the process that has a run to give it up, since only that process may write the record.
func (s *Store) AskToCancel(id string) error { return store.Save(s.cancelPath(id), nil) }

// CancelAsked reports whether someone wants the run given up.
func (s *Store) CancelAsked(id string) bool {
	_, err := os.Stat(s.cancelPath(id))
	return err == nil
}
