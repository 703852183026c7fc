package runs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

const formatVersion = 1

// Store holds every run's record under the home folder, where git clean cannot
// reach it. The folder in the repository is written from that record.
type Store struct {
	home string
	// whereabouts remembers, by id, the part of a finished record that names its project and room.
	whereabouts sync.Map
}

// NewStore returns the runs of a home folder. It touches nothing yet.
func NewStore(home string) *Store { return &Store{home: home} }

func (s *Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.home, "runs"}, parts...)...)
}

func (s *Store) openPath(id string) string   { return s.path("open", id+".json") }
func (s *Store) donePath(id string) string   { return s.path("done", id+".json") }
func (s *Store) promptPath(id string) string { return s.path("prompts", id+".md") }
func (s *Store) lockPath(id string) string   { return s.path("locks", id+".flock") }

// Load returns the run with exactly that id.
func (s *Store) Load(id string) (*Run, error) {
	if filepath.IsLocal(id) && filepath.Base(id) == id {
		// In this order, a run that finishes meanwhile is still found.
		for _, path := range []string{s.openPath(id), s.donePath(id)} {
			var run Run
			if err := store.LoadJSON(path, formatVersion, &run); !errors.Is(err, fs.ErrNotExist) {
				return &run, err
			}
		}
	}
	return nil, notFound(id)
}

func notFound(id string) error {
	return fault.New("run.not_found", fmt.Sprintf("there is no run %q", id), "chatgpt-pro runs list --all shows the runs")
}

// Find returns the run that a person means: by its id, its folder, or a beginning that only one id has.
func (s *Store) Find(name string) (*Run, error) {
	name = filepath.Base(name)
	run, err := s.Load(name)
	if !fault.Is(err, "run.not_found") {
		return run, err
	}
	ids, err := s.ids("open", "done")
	if err != nil {
		return nil, err
	}
	switch ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, name) }); len(ids) {
	case 0:
		return nil, notFound(name)
	case 1:
		return s.Load(ids[0])
	}
	return nil, fault.New("run.ambiguous", fmt.Sprintf("%d runs begin with %q", len(ids), name), "give more of the id")
}

// ids lists the runs in the given folders, oldest first.
func (s *Store) ids(folders ...string) ([]string, error) {
	var ids []string
	for _, folder := range folders {
		entries, err := os.ReadDir(s.path(folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.Wrap(err, "store.unreadable", "cannot list the runs", "check the folder's permissions")
		}
		for _, entry := range entries {
			if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok && !strings.HasPrefix(id, ".") {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// OpenRuns returns the runs that are not final, of every repository, in order of arrival.
func (s *Store) OpenRuns() ([]*Run, error) {
	ids, err := s.ids("open")
	var open []*Run
	for _, id := range ids {
		run, err := s.Load(id)
		if err != nil && !fault.Is(err, "run.not_found") {
			return nil, err
		}
		if err == nil && !run.State.Final() {
			open = append(open, run)
		}
	}
	return open, err
}

// Prompt returns the message that a run sent, which is empty for a read.
func (s *Store) Prompt(id string) (string, error) {
	prompt, err := os.ReadFile(s.promptPath(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fault.Wrap(err, "store.unreadable", "cannot read the prompt of run "+id, "check the file's permissions")
	}
	return string(prompt), nil
}

// Question is Prompt without the marker, the line that opens every one.
func (s *Store) Question(id string) (string, error) {
	prompt, err := s.Prompt(id)
	if first, rest, _ := strings.Cut(prompt, "\n"); strings.HasPrefix(first, "[chatgpt-pro run ") && strings.HasSuffix(first, "]") {
		return rest, nil
	}
	return prompt, err
}

// Queued reports whether a run's process has lately said that it is waiting its turn.
// One that is suspended stops saying so, and so holds nobody up.
func (s *Store) Queued(id string) bool {
	info, err := os.Stat(s.lockPath(id))
	return err == nil && time.Since(info.ModTime()) < 10*time.Second
}
