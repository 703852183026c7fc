package consult

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"chatgpt-pro/internal/clock"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

// Wait collects a run's answer. While another process drives the run it follows, and takes over if that one stops.
func (s *Service) Wait(ctx context.Context, id string) (*runs.Run, error) {
	return s.join(ctx, id, Patience{}, time.Now().Add(s.Settings.Timeout))
}

func (s *Service) join(ctx context.Context, id string, patience Patience, deadline time.Time) (*runs.Run, error) {
	for told := false; ; told = true {
		claim, err := s.Runs.TryClaim(id)
		if err != nil {
			return nil, err
		}
		if claim != nil {
			defer claim.Release()
			d := s.drive(claim, patience)
			d.deadline = deadline
			return claim.Run, d.resume(ctx)
		}
		if patience.Detach {
			if run, err := s.Runs.Load(id); err != nil || run.State == runs.Sent && run.Work.ConversationID != "" {
				return s.asSeenByFollower(id, err)
			}
		}
		if !told {
			s.say("another process is following run %s; waiting for it", id)
		}
		if err = clock.Sleep(ctx, 200*time.Millisecond); err == nil && time.Now().After(deadline) {
			err = timedOut(s.Settings.Timeout)
		}
		if err != nil {
			return s.asSeenByFollower(id, err)
		}
	}
}

// asSeenByFollower returns a run with the follower's own failure, which is not written to it.
func (s *Service) asSeenByFollower(id string, failure error) (*runs.Run, error) {
	run, err := s.Runs.Load(id)
	if err != nil {
		return nil, err
	}
	if !run.State.Final() {
		if run.SetError(nil); failure != nil {
			run.SetError(fault.From(failure))
		}
		run.OK, run.NextAction = failure == nil, collectLater(id)
	}
	return run, run.Err()
}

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

// Read returns the newest answer of a room's conversation, whoever asked, once it is finished.
func (s *Service) Read(ctx context.Context, alias string) (*runs.Run, error) {
	store, err := s.Rooms()
	if err != nil {
		return nil, err
	}
	open, err := s.openRuns(store.Project().ID, alias)
	if err != nil {
		return nil, err
	}
	// A question under way is the newest there is, and may not have bound the room yet.
	if index := slices.IndexFunc(open, func(run *runs.Run) bool { return generating(run) && run.Room.ThreadMode != Fresh }); index >= 0 && alias != "" {
		return s.Wait(ctx, open[index].RunID)
	}
	conversation, err := s.conversationFor(ctx, store, alias)
	if err != nil {
		return nil, err
	}
	run := s.newRun(runs.KindRead, store.Project())
	run.State, run.SentAt, run.Work.ConversationID = runs.Sent, time.Now().UTC(), conversation.ID
	run.Room = runs.Room{Alias: alias, ThreadMode: Continue, AliasBound: alias != "", ConversationURL: conversation.URL}
	claim, err := s.Runs.Create(run, "")
	if err != nil {
		return nil, err
	}
	defer claim.Release()
	return claim.Run, s.drive(claim, Patience{}).resume(ctx)
}

// conversationFor returns the conversation that a room, an address or, without either, the browser has.
func (s *Service) conversationFor(ctx context.Context, store *rooms.Store, alias string) (_ rooms.Conversation, err error) {
	if err := s.checkBrowserSettings(); err != nil {
		return rooms.Conversation{}, err
	}
	switch {
	case alias == "" || tabID().MatchString(alias):
		if alias, err = s.openConversation(ctx, alias); err != nil {
			return rooms.Conversation{}, err
		}
	case !strings.Contains(alias, "://"):
		return boundConversation(store, alias)
	}
	return rooms.ParseConversation(alias)
}
