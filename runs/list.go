package runs

import (
	"slices"

	"chatgpt-pro/internal/fault"
)

// Filter chooses runs. An empty field matches all.
type Filter struct {
	ProjectID string
	Alias     string
	Limit     int
}

func (f Filter) matches(run *Run) bool {
	return (f.ProjectID == "" || run.Project.ID == f.ProjectID) && (f.Alias == "" || run.Room.Alias == f.Alias)
}

// List returns runs, newest first.
func (s *Store) List(filter Filter) ([]*Run, error) {
	ids, err := s.ids("open", "done")
	found := []*Run{}
	for _, id := range slices.Backward(ids) {
		if filter.Limit > 0 && len(found) == filter.Limit {
			break
		}
		run, err := s.Load(id)
		if err != nil && !fault.Is(err, "run.not_found") {
			return nil, err
		}
		if err == nil && filter.matches(run) {
			found = append(found, run)
		}
	}
	return found, err
}
