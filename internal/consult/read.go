package consult

import (
	"context"
	"slices"
	"strings"
	"time"

	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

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
