package consult

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/clock"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

const (
	// arrivalTime is how long after the press the site may take to list a prompt.
	arrivalTime       = 5 * time.Second
	mostChatsSearched = 10
)

// errNotSent marks a failure that comes with evidence that nothing went out.
var errNotSent = errors.New("nothing was sent")

func notSent(why string) *fault.Error {
	return &fault.Error{Code: "chatgpt.prompt_not_submitted", Msg: why, Next: "nothing was sent, so it is safe to ask again", Err: errNotSent}
}

// A finding is what rereading the site says about a prompt that it does not show.
type finding int

const (
	// unread means that a place where the prompt may be could not be read.
	unread finding = iota
	// unlisted means that it is in none of the chats that show, but their list may be short.
	unlisted
	absent
)

// lastSight is what the tab in which Send was pressed showed in place of our turn.
type lastSight struct {
	refusal          *fault.Error
	stayedInComposer bool
	// newChat is where the tab had gone, if that chat may be ours.
	newChat []chatgpt.Chat
}

// declined reports whether the site turned the prompt down. A general error or a dialog can also follow one that arrived.
func (l lastSight) declined() bool {
	return l.refusal != nil && fault.Is(l.refusal, "chatgpt.throttled", "chatgpt.usage_limit", "conversation.too_long", "input.message_too_long")
}

// confirmSend decides, from the tab in which Send was or may have been pressed, whether the prompt went out.
func (d *driver) confirmSend(ctx context.Context) error {
	view, refusal, err := d.page.AwaitTurn(ctx, d.anchor(), d.run.SentAt)
	if err != nil {
		return err
	}
	if view.Turn != nil {
		return d.markSent(ctx, view.Turn)
	}
	d.photograph(ctx)
	work, sight := &d.run.Work, lastSight{refusal: refusal, stayedInComposer: view.ComposerHolds}
	stayed := view.Conversation == work.ConversationID
	left := !stayed && slices.Contains(work.OtherChats, view.Conversation)
	if work.ConversationID == "" && !stayed && !left {
		sight.newChat = []chatgpt.Chat{{ID: view.Conversation, URL: view.URL}}
	}
	emptied := stayed && view.Composer && !view.ComposerHolds && !sight.declined()
	work.PromptTaken = work.PromptTaken || emptied || sight.newChat != nil
	if !work.PromptTaken && d.page.ReplyMayCome(d.run.SentAt) {
		// A request has become slow since the watch ended. It may be unrelated, so its outcome is awaited.
		d.photographed = false
		return d.confirmSend(ctx)
	}
	work.PromptTaken = work.PromptTaken || d.page.AwaitsReply(d.run.SentAt)
	if sight.declined() && view.ComposerHolds && !work.PromptTaken {
		return d.provedUnsent(refusal)
	}
	if left {
		d.forgetTab()
	}
	if err := d.run.Save(); err != nil {
		return err
	}
	return d.search(ctx, sight)
}

func (d *driver) provedUnsent(why *fault.Error) error {
	d.run.Sent, why.Err = runs.SentNo, errNotSent
	return why
}

// search rereads the site for the prompt, and never sends it again to find out.
// "Not sent" needs evidence: without any the run is unknown.
func (d *driver) search(ctx context.Context, sight lastSight) error {
	d.say("looking for the prompt on the site")
	if err := cmp.Or(clock.Sleep(ctx, time.Until(d.run.SentAt.Add(arrivalTime))), d.newTab(ctx)); err != nil {
		return err
	}
	var view chatgpt.View
	var found finding
	var err error
	if d.run.Work.ConversationID != "" {
		view, found, err = d.searchChat(ctx, chatgpt.Chat{ID: d.run.Work.ConversationID, URL: d.run.Room.ConversationURL})
	} else {
		view, found, err = d.searchRecentChats(ctx, sight.newChat)
	}
	switch {
	case err != nil:
		return err
	case view.Turn != nil:
		d.photographed = false
		if err := d.markSent(ctx, view.Turn); err != nil {
			return err
		}
		return d.bind(ctx, view.URL)
	case !d.run.Work.PromptTaken && (found == absent || found == unlisted && sight.stayedInComposer):
		d.typed = true
		return d.provedUnsent(cmp.Or(sight.refusal, notSent("the prompt never reached ChatGPT")))
	}
	d.run.State, d.run.Sent = runs.Unknown, runs.SentUnknown
	why := "Send may have been pressed, but the prompt is nowhere to be seen"
	if sight.declined() {
		return sight.refusal
	} else if sight.refusal != nil {
		why += "; meanwhile " + sight.refusal.Msg
	}
	return fault.New("send.no_user_message_observed", why, "do not send it again yet; if it never shows, end the run with chatgpt-pro runs cancel "+d.run.RunID)
}

func (d *driver) searchChat(ctx context.Context, chat chatgpt.Chat) (chatgpt.View, finding, error) {
	if view, err := d.page.Open(ctx, chat.URL, chat.ID); err != nil {
		return view, unread, err
	}
	view, passed, err := d.page.Seek(ctx, d.anchor())
	if passed {
		return view, absent, err
	}
	return view, unread, err
}

// searchRecentChats reads the likely chats, then those that are new since the press.
func (d *driver) searchRecentChats(ctx context.Context, likely []chatgpt.Chat) (view chatgpt.View, found finding, err error) {
	if _, err := d.page.Open(ctx, d.run.Work.StartURL, ""); err != nil {
		return view, unread, err
	}
	older := d.run.Work.OtherChats
	chats, err := d.page.SettledChats(ctx, len(older))
	if err == nil {
		view, err = d.page.Look(ctx, d.anchor())
	}
	if err != nil {
		return view, unread, err
	}
	// The list counts if it is as long as before the press, and reaches back to then.
	// Where there never was one, the site's own draft of our text shows that it did not leave.
	whole := len(chats) >= len(older) && slices.ContainsFunc(chats, func(chat chatgpt.Chat) bool { return slices.Contains(older, chat.ID) })
	if found = unlisted; whole || len(older) == 0 && (len(chats) > 0 || view.ComposerHolds) {
		found = absent
	}
	checked := slices.Clone(older)
	for _, chat := range slices.Concat(likely, chats) {
		if slices.Contains(checked, chat.ID) {
			continue
		}
		if checked = append(checked, chat.ID); len(checked) > len(older)+mostChatsSearched {
			return view, min(found, unlisted), nil
		}
		var inChat finding
		if view, inChat, err = d.searchChat(ctx, chat); view.Turn != nil || err != nil && !fault.Is(err, "conversation.not_found") {
			return view, unread, err
		}
		found = min(found, inChat)
	}
	return view, found, nil
}

// bind saves the conversation's durable address, and moves the room there unless a person has moved it meanwhile.
func (d *driver) bind(ctx context.Context, address string) error {
	conversation, err := rooms.ParseConversation(address)
	if err != nil {
		return err
	}
	room := &d.run.Room
	room.AliasBound, err = d.roomsOf(d.run.Run).Record(context.WithoutCancel(ctx), rooms.Use{
		Alias: room.Alias, Fresh: room.ThreadMode == Fresh, Revision: d.run.Work.RoomRevision, Conversation: conversation,
		RunID: d.run.RunID, ReceiptPath: d.run.ReceiptPath(), TranscriptPath: d.run.TranscriptPath(),
	})
	if err != nil {
		// The answer matters more than the room.
		d.warn("the room could not be updated: " + err.Error())
	} else if !room.AliasBound && room.Alias != "" && room.ThreadMode != Fresh {
		d.warn("the room was moved while this run was under way, and stays where it was put")
	}
	room.ConversationURL, d.run.Work.ConversationID, d.run.Work.OtherChats = conversation.URL, conversation.ID, nil
	d.recordGiven()
	return d.run.Save()
}
