package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/lock"
	"chatgpt-pro/runs"
)

var errStillGenerating = errors.New("the conversation is still generating")

// send queues, and presses Send at most once. What takes a person or another answer is awaited outside the lock.
func (d *driver) send(ctx context.Context) error {
	if d.headless() && d.run.Origin != "demo" {
		d.warn(headlessWarning)
	}
	deadline := time.Now().Add(cmp.Or(d.Settings.LockTimeout, d.Settings.Timeout))
	for {
		err := d.sendInTurn(ctx)
		d.run.SetQueued(false)
		switch {
		case d.run.State != runs.Prepared:
			return err
		case errors.Is(err, errStillGenerating):
			err = d.awaitIdle(ctx, deadline)
		case d.canAskToLogIn(err):
			err = d.awaitLogin(ctx, d.page, err)
		}
		if err != nil {
			return err
		}
	}
}

func (d *driver) awaitIdle(ctx context.Context, deadline time.Time) error {
	busy := chatgpt.Busy()
	if d.patience.NoWait {
		return busy
	}
	d.sayWaiting("ChatGPT is still answering an earlier message in this conversation")
	if idle, err := d.page.AwaitIdle(ctx, time.Until(deadline)); err != nil || idle {
		return err
	}
	return busy
}

func (d *driver) sendInTurn(ctx context.Context) error {
	var held *lock.Held
	began := time.Now()
	err := d.step("queue", func() (err error) {
		held, err = d.queue(ctx, d.patience, d.tryTurn)
		return err
	})
	if d.run.Lock.WaitMs += time.Since(began).Milliseconds(); err != nil {
		return err
	}
	defer func() {
		held.Release()
		d.run.Lock.HeldMs += time.Since(held.Owner.Since).Milliseconds()
	}()
	d.run.Owner = runs.Owner{RunID: d.run.RunID, PID: held.Owner.PID, Hostname: held.Owner.Hostname}
	for _, stage := range []struct {
		name string
		work func(context.Context) error
	}{{"context", d.refreshContext}, {"browser", d.connect}, {"open", d.openThread}, {"level", d.chooseLevel}, {"type", d.typeMessage}, {"tool", d.chooseTool}, {"attach", d.attachFiles}} {
		if err = d.step(stage.name, func() error { return stage.work(ctx) }); err != nil {
			break
		}
	}
	if err == nil {
		err = d.step("send", func() error { return d.press(ctx, held) })
	}
	// Both are done inside the lock: the next sender must find no draft of ours, and must find the cooldown.
	if err != nil && d.run.Sent == runs.SentNo {
		d.withdraw(ctx)
	}
	return d.noteThrottle(ctx, err)
}

func (d *driver) openThread(ctx context.Context) error {
	if err := d.newTab(ctx); err != nil {
		return err
	}
	view, err := d.openStart(ctx)
	if err == nil && view.HasTurns {
		view, err = d.page.ScrollToEnd(ctx)
	}
	if err == nil {
		err = d.page.Unblock(ctx, view)
	}
	if err != nil {
		return err
	}
	if wanted := d.run.Work.OnlyAfterTurn; wanted != "" && (view.Newest == nil || view.Newest.ID != wanted) {
		return fault.New("conversation.moved_on", "someone wrote in the conversation meanwhile, so nothing was sent", "read it before you reply")
	}
	if d.run.Actual.Generation = view.Generation; view.Newest.Running() {
		return errStillGenerating
	}
	if view.Newest != nil {
		d.run.MessageAnchor.AfterTurnID = view.Newest.ID
	}
	return nil
}

func (d *driver) chooseLevel(ctx context.Context) error {
	chosen, err := d.page.Choose(ctx, chatgpt.Choice{Level: d.run.Desired.Level, Model: d.run.Desired.Model})
	d.run.Actual.Level, d.run.Actual.Model = chosen.Level, chosen.Model
	return err
}

func (d *driver) chooseTool(ctx context.Context) error {
	if d.run.Desired.Tool == "" {
		return nil
	}
	return d.page.ChooseTool(ctx, d.run.Desired.Tool)
}

func (d *driver) typedText() (string, error) {
	if d.run.Input.Delivery == "file" {
		return d.run.Input.TypedText, nil
	}
	return d.Runs.Prompt(d.run.RunID)
}

func (d *driver) typeMessage(ctx context.Context) error {
	text, err := d.typedText()
	if err == nil {
		err = d.clearComposer(ctx, d.keepLeftovers)
	}
	if err == nil {
		d.typed = true
		err = d.page.Type(ctx, text)
	}
	if !fault.Is(err, "composer.input_mismatch") || d.run.Input.Delivery == "file" || len(d.run.Upload.Files) == chatgpt.MaxFiles {
		return err
	}
	d.warn("the editor changed the pasted prompt, so it travels as a file instead")
	// The cause may be a person's draft that the page restored late.
	keep := func(left chatgpt.Leftovers) error { return d.keepLeftovers(chatgpt.Leftovers{Draft: left.Draft}) }
	if d.run.Artifacts["draft"] != "" {
		keep = chatgpt.Discard
	}
	if err := cmp.Or(d.clearComposer(ctx, keep), sendAsFile(d.run, text)); err != nil {
		return err
	}
	return d.page.Type(ctx, d.run.Input.TypedText)
}

// clearComposer begins again on a fresh page if an attachment had to go. Only Shell is known not to need that.
func (d *driver) clearComposer(ctx context.Context, keep func(chatgpt.Leftovers) error) error {
	if err := d.page.Clear(ctx, keep); err != nil || !d.page.MayBeJammed() || d.run.Actual.Generation == "shell" {
		return err
	}
	d.page.Tab.AwaitSaves(ctx)
	if err := d.openThread(ctx); err != nil {
		return err
	}
	if err := d.chooseLevel(ctx); err != nil {
		return err
	}
	return d.page.Clear(ctx, keep)
}

func (d *driver) keepLeftovers(left chatgpt.Leftovers) error {
	if len(left.Files) > 0 {
		d.warn(d.redact("attachments left in the composer were taken off: " + strings.Join(left.Files, "; ")))
	}
	if strings.TrimSpace(left.Draft) == "" {
		return nil
	}
	if err := d.run.Keep("draft", "draft.md", []byte(d.redact(left.Draft))); err != nil {
		return err
	}
	d.warn("a draft left in the composer was not sent; it is saved in " + d.run.Artifacts["draft"])
	return d.run.Save()
}

// press is the only place where a prompt leaves.
func (d *driver) press(ctx context.Context, held *lock.Held) error {
	text, err := d.typedText()
	message := chatgpt.Message{Text: text, Files: len(d.attachedNames()), Tool: d.run.Desired.Tool != "", Conversation: d.run.Work.ConversationID}
	if err = cmp.Or(err, d.page.AwaitSendable(ctx, message)); err != nil {
		return err
	}
	if d.run.Work.ConversationID == "" {
		chats, err := d.page.RecentChats(ctx, 0)
		if err != nil {
			return err
		}
		for _, chat := range chats[:min(len(chats), 50)] {
			d.run.Work.OtherChats = append(d.run.Work.OtherChats, chat.ID)
		}
	}
	d.run.State, d.run.Sent, d.run.SentAt = runs.Sending, runs.SentUnknown, time.Now().UTC()
	d.run.Work.TabShowsRun = true
	var pressed bool
	if err = cmp.Or(d.run.SaveBeforeSend(), ctx.Err()); err == nil {
		err = held.BeforeSend(ctx)
	}
	if err == nil {
		// Ctrl-C must not fall between the mouse going down and coming up.
		pressed, err = d.page.Send(context.WithoutCancel(ctx), message)
	}
	if !pressed {
		d.run.State, d.run.Sent, d.run.SentAt = runs.Prepared, runs.SentNo, time.Time{}
	}
	if err != nil {
		return err
	}
	return d.confirmSend(ctx)
}

// withdraw takes our text and files back out of the composer, where the site would keep them as a draft.
func (d *driver) withdraw(ctx context.Context) {
	if d.page == nil || !d.typed {
		return
	}
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	d.photograph(brief)
	// Failing that, the next call knows the draft by its first line and drops it.
	_ = d.page.Clear(brief, func(chatgpt.Leftovers) error { return errors.New("the draft is a person's") })
}

func (s *Service) noteThrottle(ctx context.Context, err error) error {
	if fault.Is(err, "chatgpt.throttled") {
		if failure := s.lock.StartCooldown(context.WithoutCancel(ctx), s.Settings.Cooldown); failure != nil {
			s.say("warning: %v", failure)
		}
	}
	return err
}

func (d *driver) markSent(ctx context.Context, turn *chatgpt.Turn) error {
	d.run.State, d.run.Sent, d.run.MessageAnchor.TurnID = runs.Sent, runs.SentYes, turn.ID
	d.run.Work.PromptTaken = true
	d.run.MessageAnchor.SentUserMessage = &runs.Message{TextSHA256: d.run.Input.PromptSHA256, CharCount: d.run.Input.PromptCharCount}
	d.say("sent%s; waiting for the answer", atLevel(d.run.Actual))
	if d.run.Work.ConversationID != "" {
		return d.bind(ctx, d.run.Room.ConversationURL)
	}
	return d.run.Save()
}

func atLevel(selection runs.Selection) string {
	if selection.Level == "" {
		return ""
	}
	return fmt.Sprintf(" at level %s", selection.Level)
}
