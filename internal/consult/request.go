package consult

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"chatgpt-pro/context/bundle"
	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

// The ways in which a call chooses its conversation.
const (
	Continue = "continue"
	Fresh    = "fresh"
	NewBound = "new_bound"
	Rebind   = "rebind"
)

// Request is one question. Its paths are absolute.
type Request struct {
	Prompt string
	// Alias is a room, or the address or tab id of a conversation.
	Alias           string
	Mode            string
	ConversationURL string

	Level string
	Model string
	// KeepLevel leaves the picker alone when no level is named.
	KeepLevel bool

	// Project is the address or exact name of the ChatGPT Project in which a new chat begins.
	Project       string
	CreateProject bool
	// Tool is "web-search", "deep-research" or "create-image".
	Tool string

	UploadFiles  []string
	ContextFile  string
	ContextLabel string
	ContextDir   string
	RepoContext  string
	Selection    bundle.Selection
	// FullContext sends everything, even to a conversation that has had it.
	FullContext bool
	// Confirmed is the user's consent to generated context leaving the machine.
	Confirmed bool

	// OnlyAfterTurn, if set, is the exchange that must still be the newest when the run comes to send.
	OnlyAfterTurn string
	// RequestID makes a repeat of this request join its run.
	RequestID string
	// Origin and Notice mark a run that is not an ordinary call.
	Origin string
	Notice string
}

// ThreadMode returns the mode that the flags choose.
func ThreadMode(fresh, newBound, rebind bool) (string, error) {
	mode := Continue
	for name, chosen := range map[string]bool{Fresh: fresh, NewBound: newBound, Rebind: rebind} {
		if chosen && mode != Continue {
			return "", fault.New("session.thread_mode_conflict", "only one of --fresh, --new and --rebind-alias can be given", "choose one")
		}
		if chosen {
			mode = name
		}
	}
	return mode, nil
}

var tabID = lazy.Regexp(`^[0-9A-F]{32}$`)

// aim settles where a run goes, as far as that does not depend on other runs.
func (s *Service) aim(ctx context.Context, store *rooms.Store, request Request, run *runs.Run) (err error) {
	run.Room = runs.Room{Alias: request.Alias, ThreadMode: cmp.Or(request.Mode, Continue)}
	mode, address := run.Room.ThreadMode, request.ConversationURL
	if strings.Contains(request.Alias, "://") && mode == Continue {
		run.Room.Alias, address = "", request.Alias
	}
	var room rooms.Room
	var exists bool
	if run.Room.Alias != "" {
		if room, exists, err = store.Get(run.Room.Alias); err != nil {
			return err
		}
	}
	_, startErr := rooms.ParseConversation(s.Settings.StartURL)
	switch {
	case run.Room.Alias == "" && (mode == NewBound || mode == Rebind):
		return fault.New("session.alias_required", "moving a room needs its name", "add --alias, such as --alias main")
	case address != "" && mode != Rebind && (run.Room.Alias != "" || mode != Continue):
		return fault.New("session.thread_mode_conflict", "--conversation-url does not go with this thread mode", "add --rebind-alias to move the room there, or drop one of them")
	case !exists && mode == Continue && tabID().MatchString(run.Room.Alias):
		address, err = s.openConversation(ctx, run.Room.Alias)
		run.Room.Alias = ""
	case address == "" && run.Room.Alias == "" && mode == Continue && startErr == nil:
		address = s.Settings.StartURL
	case address == "" && (mode == Rebind || run.Room.Alias == "" && mode == Continue && !s.Settings.NewChat):
		address, err = s.openConversation(ctx, "")
	}
	if err != nil {
		return err
	}
	if run.Work.StartURL, err = s.startURL(room.StartURL); err != nil {
		return err
	}
	if err := s.aimAtProject(request, room.StartURL, run); err != nil || address == "" {
		return err
	}
	conversation, err := rooms.ParseConversation(address)
	run.Room.ConversationURL, run.Work.ConversationID = conversation.URL, conversation.ID
	return err
}

// startURL returns the page on which a new chat begins.
func (s *Service) startURL(roomsOwn string) (string, error) {
	address := cmp.Or(roomsOwn, s.Settings.StartURL)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" || parsed.Host != "chatgpt.com" || parsed.Query().Has("temporary-chat") {
		return "", fault.New("input.url_invalid", "BROWSER_TARGET_URL (start-url) is not a page of https://chatgpt.com that keeps its chats",
			"unset it, or give the address of a project; a temporary chat could not be collected later")
	}
	if _, err := rooms.ParseConversation(address); err == nil {
		return "https://chatgpt.com/", nil
	}
	return address, nil
}

// openConversation returns the address of the conversation in the given tab, or else in the first one that is the user's.
func (s *Service) openConversation(ctx context.Context, id string) (string, error) {
	browser, err := chrome.Attach(ctx, s.ChromeOptions())
	if err != nil {
		return "", err
	}
	var tabs []chrome.TabInfo
	if browser != nil {
		defer browser.Disconnect()
		if tabs, err = browser.Tabs(ctx); err != nil {
			return "", err
		}
	}
	open, err := s.Runs.OpenRuns()
	if err != nil {
		return "", err
	}
	for _, tab := range tabs {
		ours := slices.ContainsFunc(open, func(run *runs.Run) bool { return run.Work.TabID == tab.ID })
		if conversation, err := rooms.ParseConversation(tab.URL); err == nil && (tab.ID == id || id == "" && !ours) {
			return conversation.URL, nil
		}
	}
	if id != "" {
		return "", fault.New("session.not_found", fmt.Sprintf("there is no room %s, and no tab with that id shows a conversation", id), "chatgpt-pro rooms list shows the rooms")
	}
	return "", fault.New("room.conversation_url_required", "no conversation is open in the browser", "pass its address with --conversation-url")
}

// followRoom points a waiting run at its room's thread, which an earlier run may only now have begun.
func (s *Service) followRoom(run *runs.Run) (moved bool, err error) {
	if run.Room.Alias == "" || run.Room.ThreadMode == Fresh {
		return false, nil
	}
	room, _, err := s.roomsOf(run).Get(run.Room.Alias)
	if err != nil {
		return false, err
	}
	run.Work.RoomRevision = room.Revision
	if run.Room.ThreadMode != Continue {
		return false, nil
	}
	conversation, _ := room.Conversation()
	moved = conversation.ID != run.Work.ConversationID
	run.Room.ConversationURL, run.Work.ConversationID = conversation.URL, conversation.ID
	return moved, nil
}
