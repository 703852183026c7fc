package runs

import (
	"bytes"
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

// Filter chooses runs. An empty field matches all.
type Filter struct {
	ProjectID string
	Alias     string
	// Since leaves out the runs that began before it.
	Since time.Time
	// OnlyOpen leaves out those that have ended.
	OnlyOpen bool
	Limit    int
}

func (f Filter) matches(run *Run) bool {
	return (f.ProjectID == "" || run.Project.ID == f.ProjectID) && (f.Alias == "" || run.Room.Alias == f.Alias) &&
		!run.StartedAt.Before(f.Since) && (!f.OnlyOpen || !run.State.Final())
}

// excludes tells from a record's bytes, many times faster than decoding them, that it is another project's or room's.
func (f Filter) excludes(record []byte) bool {
	lacks := func(key, value string) bool {
		field := []byte(`"` + key + `": "`)
		quoted, _ := json.Marshal(value)
		return value != "" && len(quoted) == len(value)+2 && bytes.Contains(record, field) && !bytes.Contains(record, append(field, quoted[1:]...))
	}
	return lacks("projectId", f.ProjectID) || lacks("alias", f.Alias)
}

// finishedRecord returns the bytes of a finished run's record. It is nil for any other run, which Load has to judge.
func (s *Store) finishedRecord(id string) []byte {
	record, _ := os.ReadFile(s.donePath(id))
	return record
}

// whereaboutsOf returns enough of a finished record for excludes. That never changes, so a
// server that lists a small room among many runs reads their files only once.
func (s *Store) whereaboutsOf(id string) []byte {
	if known, found := s.whereabouts.Load(id); found {
		return known.([]byte)
	}
	record := s.finishedRecord(id)
	_, rest, _ := bytes.Cut(record, []byte("\n    \"project\": {"))
	part, _, found := bytes.Cut(rest, []byte("\n    \"input\": {"))
	if !found {
		return record
	}
	s.whereabouts.Store(id, bytes.Clone(part))
	return part
}

// List returns runs, newest first.
func (s *Store) List(filter Filter) ([]*Run, error) {
	found, damaged, err := s.Survey(filter)
	if len(damaged) > 0 {
		return nil, damaged[0]
	}
	return found, err
}

// Survey is List for those who can do without a record that cannot be read. Its error is among damaged.
func (s *Store) Survey(filter Filter) (found []*Run, damaged []error, err error) {
	ids, err := s.candidates(filter)
	found, damaged = pickFrom(ids, filter.Limit, func(id string) (*Run, error) {
		if (filter.ProjectID != "" || filter.Alias != "") && filter.excludes(s.whereaboutsOf(id)) {
			return nil, nil
		}
		run, err := s.Load(id)
		if err != nil || !filter.matches(run) {
			return nil, err
		}
		return run, nil
	})
	return found, damaged, err
}

// FinishedChangedAt returns when a finished run was last added or removed, at the same cost however many there are.
func (s *Store) FinishedChangedAt() time.Time {
	info, err := os.Stat(s.path("done"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// candidates lists, newest first, the runs that their ids and folders do not rule out.
func (s *Store) candidates(filter Filter) ([]string, error) {
	folders := []string{"open", "done"}
	if filter.OnlyOpen {
		folders = folders[:1]
	}
	ids, err := s.ids(folders...)
	if !filter.Since.IsZero() {
		first, _ := slices.BinarySearch(ids, store.Stamp(filter.Since))
		ids = ids[first:]
	}
	slices.Reverse(ids)
	return ids, err
}

// scan puts the runs, newest first and several at a time, to pick, until it has given limit results (0 for no limit).
func scan[Result any](s *Store, limit int, pick func(id string) (*Result, error)) (found []*Result, failures []error, err error) {
	ids, err := s.candidates(Filter{})
	found, failures = pickFrom(ids, limit, pick)
	return found, failures, err
}

func pickFrom[Result any](ids []string, limit int, pick func(id string) (*Result, error)) (found []*Result, failures []error) {
	found = []*Result{}
	for size := 8; len(ids) > 0; size = min(2*size, 512) {
		batch := ids[:min(size, len(ids))]
		ids = ids[len(batch):]
		results, errs := make([]*Result, len(batch)), make([]error, len(batch))
		inParallel(len(batch), func(i int) { results[i], errs[i] = pick(batch[i]) })
		for i, result := range results {
			if errs[i] != nil && !fault.Is(errs[i], "run.not_found") {
				failures = append(failures, errs[i])
			}
			if result == nil {
				continue
			}
			if found = append(found, result); len(found) == limit {
				return found, failures
			}
		}
	}
	return found, failures
}

func inParallel(count int, work func(i int)) {
	var group sync.WaitGroup
	workers := min(count, runtime.GOMAXPROCS(0))
	for first := range workers {
		group.Go(func() {
			for i := first; i < count; i += workers {
				work(i)
			}
		})
	}
	group.Wait()
}
