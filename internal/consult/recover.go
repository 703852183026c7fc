package consult

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"chatgpt-pro/internal/chatgpt"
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

// confirmSend decides, from the tab in which Send was or may have been pressed, whether the prompt went out.
func (d *driver) confirmSend(ctx context.Context) error {
	view, refusal, err := d.page.AwaitTurn(ctx, d.anchor())
	if err != nil {
		return err
	}
	if view.Turn != nil {
		return d.markSent(ctx, view.Turn)
	}
	d.photograph(ctx)
	if refusal != nil && view.ComposerHolds {
		return d.provedUnsent(refusal)
	}
	if view.Conversation == d.run.Work.ConversationID && view.Composer && !view.ComposerHolds && refusal == nil {
		d.run.Work.ComposerEmptied = true
		if err := d.run.Save(); err != nil {
			return err
		}
	}
	if view.Conversation != d.run.Work.ConversationID && slices.Contains(d.run.Work.OtherChats, view.Conversation) {
		d.forgetTab()
	}
	return d.search(ctx, refusal, view.ComposerHolds)
}

func (d *driver) provedUnsent(why *fault.Error) error {
	d.run.Sent, why.Err = "no", errNotSent
	return why
}

// search rereads the site for the prompt, and never sends it again to find out.
// "Not sent" needs evidence: without any the run is unknown.
func (d *driver) search(ctx context.Context, refusal *fault.Error, stayedInComposer bool) error {
	d.say("looking for the prompt on the site")
	if err := cmp.Or(sleep(ctx, time.Until(d.run.SentAt.Add(arrivalTime))), d.newTab(ctx)); err != nil {
		return err
	}
	look := d.searchRecentChats
	if d.run.Work.ConversationID != "" {
		look = d.searchThread
	}
	view, absent, err := look(ctx)
	switch {
	case err != nil:
		return err
	case view.Turn != nil:
		d.photographed = false
		if err := d.markSent(ctx, view.Turn); err != nil {
			return err
		}
		return d.bind(ctx, view.URL)
	case (absent || stayedInComposer) && !d.run.Work.ComposerEmptied && d.run.State != runs.Sent:
		d.typed = true
		return d.provedUnsent(cmp.Or(refusal, notSent("the prompt never reached ChatGPT")))
	}
	d.run.State, d.run.Sent = runs.Unknown, "unknown"
	return cmp.Or(refusal, fault.New("send.no_user_message_observed", "Send may have been pressed, but the prompt is nowhere to be seen",
		"do not send it again yet; if it never shows, end the run with chatgpt-pro runs cancel "+d.run.RunID))
}

func (d *driver) searchThread(ctx context.Context) (view chatgpt.View, absent bool, err error) {
	if _, err := d.page.Open(ctx, d.run.Room.ConversationURL, d.run.Work.ConversationID); err != nil {
		return view, false, err
	}
	view, err = d.page.Seek(ctx, d.anchor())
	return view, view.Turn == nil && view.Newest != nil, err
}

func (d *driver) searchRecentChats(ctx context.Context) (view chatgpt.View, absent bool, err error) {
	if _, err := d.page.Open(ctx, d.run.Work.StartURL, ""); err != nil {
		return view, false, err
	}
	chats, err := d.page.RecentChats(ctx, arrivalTime)
	if err != nil {
		return view, false, err
	}
	if view, err = d.page.Look(ctx, d.anchor()); err != nil {
		return view, false, err
	}
	// An empty list may be one that did not load; the site's own draft of our text also shows that it never left.
	absent = len(chats) > 0 || view.ComposerHolds
	checked := slices.Clone(d.run.Work.OtherChats)
	for _, chat := range chats {
		if slices.Contains(checked, chat.ID) {
			continue
		}
		if checked = append(checked, chat.ID); len(checked) > len(d.run.Work.OtherChats)+mostChatsSearched {
			return view, false, nil
		}
		if _, err = d.page.Open(ctx, chat.URL, chat.ID); err == nil {
			view, err = d.page.Seek(ctx, d.anchor())
		}
		if fault.Is(err, "conversation.not_found") {
			absent = false
		} else if err != nil || view.Turn != nil {
			return view, false, err
		}
	}
	return view, absent, nil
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
