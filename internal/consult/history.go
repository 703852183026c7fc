package consult

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/history"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

// HistoryRequest says which conversation to read, and how far back.
type HistoryRequest struct {
	// Alias is a room, by default main, or a conversation's address.
	Alias string
	// ConversationURL is read in place of the room's conversation.
	ConversationURL string
	// Rebind moves the room to ConversationURL, or without one to the conversation open in the browser.
	Rebind bool
	// Last is how many of the newest messages to give; 0 means all that are read.
	Last int
	// RequireMin is the fewest messages that the conversation must have.
	RequireMin int
	// LoadAll goes back to the start.
	LoadAll bool
}

// LastMessages returns the last count messages of a room's conversation, or of the one at an address. It exports nothing.
func (s *Service) LastMessages(ctx context.Context, aliasOrURL string, count int) (*history.Export, error) {
	return s.History(ctx, HistoryRequest{Alias: aliasOrURL, Last: count}, Patience{})
}

// ExportHistory is History, saved in outDir or else in a new folder under .devspace.
func (s *Service) ExportHistory(ctx context.Context, request HistoryRequest, outDir string, patience Patience) (*history.Export, error) {
	if outDir != "" {
		if err := history.CheckFolder(outDir); err != nil {
			return nil, err
		}
	}
	export, failure := s.History(ctx, request, patience)
	if export == nil {
		return nil, failure
	}
	registry, err := s.Rooms()
	if err == nil && outDir == "" {
		name := cmp.Or(export.Alias, "conversation")
		outDir, err = store.Devspace(s.Root, history.Folder, name, store.Stamp(export.ExportedAt)+"-chatgpt-history-"+name)
	}
	if err == nil {
		export.Project.ID = registry.Project().ID
		err = export.Save(s.Settings.Home, outDir)
	}
	if err != nil {
		return nil, err
	}
	return export, failure
}

// History reads a conversation. If the page gives less than was asked for, what it gave comes with the error history.incomplete.
func (s *Service) History(ctx context.Context, request HistoryRequest, patience Patience) (*history.Export, error) {
	if request.Last < 0 || request.RequireMin < 0 {
		return nil, fault.New("cli.usage", "a number of messages cannot be negative", "give 0 or more")
	}
	request.Alias = cmp.Or(request.Alias, "main")
	registry, conversation, err := s.historySource(ctx, request)
	if err != nil {
		return nil, err
	}
	// Reading happens in a tab of its own, so it lets a send or a login end first and then keeps nobody waiting.
	began := time.Now()
	if err := s.withLock(ctx, "history export", patience, func() error { return nil }); err != nil {
		return nil, err
	}
	waited := time.Since(began)
	export, err := s.readThread(ctx, conversation, request, registry)
	if err != nil {
		return nil, err
	}
	export.Operation = map[string]any{"name": "history.export", "totalMs": time.Since(began).Milliseconds()}
	export.Locks = map[string]runs.Lock{"browser": {WaitMs: waited.Milliseconds()}}
	s.placeExport(export, request, registry)
	return judgeExport(export, request.RequireMin)
}

func (s *Service) historySource(ctx context.Context, request HistoryRequest) (registry *rooms.Store, conversation rooms.Conversation, err error) {
	open, source := s.PeekRooms, request.Alias
	if request.Rebind {
		if err := rooms.CheckAlias(request.Alias); err != nil {
			return nil, conversation, err
		}
		open, source = s.Rooms, ""
	}
	if registry, err = open(); err != nil {
		return nil, conversation, err
	}
	if request.ConversationURL != "" {
		conversation, err = rooms.ParseConversation(request.ConversationURL)
	} else {
		conversation, err = s.conversationFor(ctx, registry, source)
	}
	return registry, conversation, err
}

func (s *Service) readThread(ctx context.Context, conversation rooms.Conversation, request HistoryRequest, registry *rooms.Store) (export *history.Export, err error) {
	reach := chatgpt.Reach{Last: request.Last, AtLeast: request.RequireMin, All: request.LoadAll, Quiet: s.Settings.QuietPeriod, OnProgress: func(messages int) {
		if messages%100 == 0 {
			s.say("read %d messages", messages)
		}
	}}
	err = s.visit(ctx, conversation, func(page *chatgpt.Page, view chatgpt.View, err error) error {
		if err == nil && request.Rebind {
			_, err = registry.Rebind(ctx, request.Alias, view.URL)
		}
		if err != nil {
			return err
		}
		thread, err := page.History(ctx, view, reach)
		export = history.New(thread, request.Last, request.LoadAll)
		export.Target = history.Target{ID: conversation.ID, Title: s.redact(view.Passing.Title), URL: view.URL}
		return err
	})
	return export, err
}

// placeExport records the repository and the room that an export is for.
func (s *Service) placeExport(export *history.Export, request HistoryRequest, registry *rooms.Store) {
	export.Project = runs.Project{ID: registry.Project().ID, Root: s.Root, DisplayName: registry.Project().DisplayName}
	export.RoomTarget.Resolution = "conversation_url"
	if rooms.CheckAlias(request.Alias) != nil {
		return
	}
	bound, err := boundConversation(registry, request.Alias)
	export.Alias, export.RoomTarget.TargetBoundToRoom = request.Alias, err == nil && bound.ID == export.Target.ID
	if export.RoomTarget.TargetBoundToRoom && request.ConversationURL == "" {
		export.RoomTarget.Resolution = "room"
	}
}

// judgeExport withholds an export that has too few messages, and flags one that falls short of what was asked.
func judgeExport(export *history.Export, requireMin int) (*history.Export, error) {
	read := export.TotalVisibleMessageCount
	if read < requireMin {
		return nil, fault.New("history.visible_message_count_too_low", fmt.Sprintf("the conversation gave %d messages, and at least %d are required", read, requireMin),
			"check that this is the conversation that you mean, or lower --require-visible-min").With("visibleMessageCount", read).With("requireVisibleMin", requireMin)
	}
	if shortfall := export.Completeness.Shortfall; shortfall != "" {
		return export, fault.New("history.incomplete", fmt.Sprintf("only the last %d messages could be read: %s", read, shortfall),
			"check the network connection and export again, or use the messages that were read")
	}
	return export, nil
}
