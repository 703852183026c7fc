package consult

import (
	"fmt"
	"slices"
	"strings"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/runs"
)

// ListRuns returns the latest runs of this repository, or of all.
func (s *Service) ListRuns(alias string, all bool, limit int) ([]runs.Brief, error) {
	filter, briefs := runs.Filter{Alias: alias, Limit: limit}, []runs.Brief{}
	if !all {
		store, err := s.PeekRooms()
		if err != nil || store.Project().ID == "" {
			return briefs, err
		}
		filter.ProjectID = store.Project().ID
	}
	found, err := s.Runs.List(filter)
	for _, run := range found {
		briefs = append(briefs, run.Brief())
	}
	return briefs, err
}

// openRuns returns the repository's open runs, or only a room's.
func (s *Service) openRuns(projectID, alias string) ([]*runs.Run, error) {
	open, err := s.Runs.OpenRuns()
	return slices.DeleteFunc(open, func(run *runs.Run) bool {
		return run.Project.ID != projectID || alias != "" && run.Room.Alias != alias
	}), err
}

// Pick returns the id of the run that is meant: the named one, else the only open one, else the latest.
func (s *Service) Pick(name, alias string) (string, error) {
	if name != "" {
		run, err := s.Runs.Find(name)
		if err != nil {
			return "", err
		}
		return run.RunID, nil
	}
	store, err := s.PeekRooms()
	if err != nil {
		return "", err
	}
	candidates, err := s.openRuns(store.Project().ID, alias)
	if err == nil && len(candidates) == 0 {
		candidates, err = s.Runs.List(runs.Filter{ProjectID: store.Project().ID, Alias: alias, Limit: 1})
		if store.Project().ID == "" {
			candidates = nil
		}
	}
	switch {
	case err != nil:
		return "", err
	case len(candidates) == 0:
		return "", fault.New("run.not_found", "there is no run to wait for here", "chatgpt-pro runs list --all shows those of every repository")
	case len(candidates) == 1:
		return candidates[0].RunID, nil
	}
	var lines []string
	var briefs []runs.Brief
	for _, run := range candidates {
		lines, briefs = append(lines, fmt.Sprintf("%s (%s, room %q)", run.RunID, run.State, run.Room.Alias)), append(briefs, run.Brief())
	}
	return "", fault.New("run.ambiguous", "several runs are open: "+strings.Join(lines, ", "), "name one: chatgpt-pro wait RUN").With("runs", briefs)
}
