package consult

import (
	"context"
	"fmt"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/rooms"
)

// RebindRoom moves a room to a conversation: the given one, else the one open in the browser.
// Unless registryOnly, the site must show it first.
func (s *Service) RebindRoom(ctx context.Context, alias, address string, registryOnly bool, patience Patience) (rooms.Room, error) {
	store, err := s.Rooms()
	if err != nil {
		return rooms.Room{}, err
	}
	if _, _, err := store.Get(alias); err != nil && !fault.Is(err, "session.alias_project_mismatch") {
		return rooms.Room{}, err
	}
	if address == "" && !registryOnly {
		if address, err = s.openConversation(ctx, ""); err != nil {
			return rooms.Room{}, err
		}
	}
	conversation, err := rooms.ParseConversation(address)
	if err == nil && !registryOnly {
		conversation, _, err = s.confirmConversation(ctx, "rooms rebind", conversation, patience)
	}
	if err != nil {
		return rooms.Room{}, err
	}
	return store.Rebind(ctx, alias, conversation.URL)
}

// RepairRoom checks that the site still has a room's conversation, and refreshes its address and title.
func (s *Service) RepairRoom(ctx context.Context, alias string, patience Patience) (rooms.Room, error) {
	store, err := s.Rooms()
	if err != nil {
		return rooms.Room{}, err
	}
	conversation, err := boundConversation(store, alias)
	if err != nil {
		return rooms.Room{}, err
	}
	conversation, title, err := s.confirmConversation(ctx, "rooms repair", conversation, patience)
	if err != nil {
		return rooms.Room{}, err
	}
	return store.MarkVerified(ctx, alias, conversation, title)
}

func boundConversation(store *rooms.Store, alias string) (rooms.Conversation, error) {
	room, exists, err := store.Get(alias)
	if err != nil {
		return rooms.Conversation{}, err
	}
	if !exists {
		return rooms.Conversation{}, fault.New("session.not_found", fmt.Sprintf("this repository has no room %q", alias), "chatgpt-pro rooms list shows the rooms")
	}
	conversation, bound := room.Conversation()
	if !bound {
		return conversation, fault.New("room.conversation_url_missing", fmt.Sprintf("the room %q has no conversation yet", alias),
			"ask something in it, or bind it with chatgpt-pro rooms rebind")
	}
	return conversation, nil
}

func (s *Service) confirmConversation(ctx context.Context, operation string, conversation rooms.Conversation, patience Patience) (shown rooms.Conversation, title string, err error) {
	err = s.withLock(ctx, operation, patience, func() error {
		return s.visit(ctx, conversation, func(_ *chatgpt.Page, view chatgpt.View, err error) error {
			if err == nil {
				title = s.redact(view.Passing.Title)
				shown, err = rooms.ParseConversation(view.URL)
			}
			return err
		})
	})
	return shown, title, err
}
