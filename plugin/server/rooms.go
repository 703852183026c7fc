package server

import (
	"cmp"
	"context"
	"fmt"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/mcptool"
	"chatgpt-pro/rooms"
)

type moveArgs struct {
	Room            string `json:"room" jsonschema:"The room to move."`
	ConversationURL string `json:"conversation_url,omitempty" jsonschema:"Address of an existing conversation. Without one, the room's next question begins a new conversation."`
	place
}

type historyArgs struct {
	Room string `json:"room,omitempty" jsonschema:"A room, or a conversation's address. Default main."`
	Last *int   `json:"last,omitempty" jsonschema:"How many of the newest messages. Default 10; 0 for the whole conversation."`
	paging
	place
}

// roomBrief is as much of a room as a model needs.
type roomBrief struct {
	Room            string `json:"room"`
	ConversationURL string `json:"conversationUrl"`
	Title           string `json:"title,omitempty"`
	Calls           int    `json:"calls"`
	LastUsedAt      string `json:"lastUsedAt,omitempty"`
	LastRunID       string `json:"lastRunId,omitempty"`
}

func briefs(all ...rooms.Room) []roomBrief {
	brief := []roomBrief{}
	for _, room := range all {
		conversation, _ := room.Conversation()
		brief = append(brief, roomBrief{room.Alias, conversation.URL, room.Title, room.CallCount, room.LastUsedAt, room.LastRunID})
	}
	return brief
}

func (t *tools) addRooms() {
	add(t, mcptool.Tool{
		Name: "chatgpt_status", Title: "Show the status", ReadOnly: true,
		Description: "Show which repository is meant, its rooms, the open runs, who has the browser, any cooldown, and the levels and models last seen. It opens no browser, so it does not check the login.",
	}, status)
	add(t, mcptool.Tool{
		Name: "list_rooms", Title: "List the rooms", ReadOnly: true,
		Description: "List this repository's rooms: its lasting ChatGPT conversations, by name.",
	}, listRooms)
	add(t, mcptool.Tool{
		Name: "move_room", Title: "Move a room", OpenWorld: true,
		Description: "Point a room at a new conversation, or at an existing one by its address. Nothing is sent or deleted, and the room keeps a list of its earlier conversations.",
	}, moveRoom)
	add(t, mcptool.Tool{
		Name: "read_history", Title: "Read a conversation", ReadOnly: true, OpenWorld: true,
		Description: "Read a conversation from ChatGPT itself, with what the user wrote there by hand. It uses the browser and sends nothing. For answers that ask_chatgpt got, get_run is quicker.",
	}, readHistory)
}

func status(ctx context.Context, service *consult.Service, _ place) (string, error) {
	state, err := service.Status(ctx, "main")
	if err != nil {
		return "", err
	}
	return mcptool.JSON(map[string]any{
		"repoRoot": service.Root, "rooms": briefs(state.Room.Rooms...), "openRuns": state.OpenRuns,
		"browser": state.Locks.Browser, "models": state.ModelCache,
	})
}

func listRooms(_ context.Context, service *consult.Service, _ place) (string, error) {
	store, err := service.PeekRooms()
	if err != nil {
		return "", err
	}
	registry, err := store.List()
	if err != nil {
		return "", err
	}
	return mcptool.JSON(map[string]any{"repoRoot": service.Root, "rooms": briefs(registry.Rooms...)})
}

func moveRoom(ctx context.Context, service *consult.Service, args moveArgs) (string, error) {
	store, err := service.Rooms()
	if err != nil {
		return "", err
	}
	var room rooms.Room
	if args.ConversationURL == "" {
		room, err = store.Reset(ctx, args.Room, "")
	} else {
		room, err = service.RebindRoom(ctx, args.Room, args.ConversationURL, false, consult.Patience{})
	}
	if err != nil {
		return "", err
	}
	return mcptool.JSON(briefs(room)[0])
}

func readHistory(ctx context.Context, service *consult.Service, args historyArgs) (string, error) {
	last := *cmp.Or(args.Last, new(defaultListed))
	export, failure := service.History(ctx, consult.HistoryRequest{Alias: args.Room, Last: last, LoadAll: last == 0}, consult.Patience{})
	if export == nil {
		return "", failure
	}
	var out fields
	out.add("conversation_url", export.Target.URL)
	out.add("messages", fmt.Sprint(export.MessageCount))
	err := out.addPage(export.Markdown(), args.Page, "read_history with the same arguments", "")
	return out.String(), cmp.Or(err, failure)
}
