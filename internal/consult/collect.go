package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/clock"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/runs"
)

const (
	maxReconnects = 5
	// lastLookTime bounds the rereading that comes before a timeout is reported.
	lastLookTime  = 45 * time.Second
	progressEvery = 30 * time.Second
)

var (
	errDetached = errors.New("the caller does not wait")
	errTimedOut = errors.New("the time is up")
)

// collect waits for the answer of a run that was, or may have been, sent.
func (d *driver) collect(ctx context.Context) error {
	timeout := d.Settings.Timeout
	if d.adopted {
		timeout = max(timeout, time.Hour)
	}
	deadline := cmp.Or(d.deadline, time.Now().Add(timeout))
	timed, cancel := context.WithDeadlineCause(ctx, deadline, errTimedOut)
	defer cancel()
	d.run.Work.Idle = false
	err := d.step("answer", func() error { return d.pursue(timed, nil) })
	if err == nil || ctx.Err() != nil || timed.Err() == nil {
		return d.noteThrottle(ctx, err)
	}
	// The answer may have come while this machine slept, and then the open page is stale too.
	if overslept := time.Since(deadline) > 2*time.Second; overslept && d.run.Work.ConversationID != "" {
		d.disconnect()
		d.distrustTab = true
	}
	grace, cancel := context.WithTimeoutCause(ctx, lastLookTime, errTimedOut)
	defer cancel()
	err = d.pursue(grace, func(view chatgpt.View) bool { return view.Turn != nil && !view.Turn.Ended })
	if errors.Is(err, errTimedOut) || err != nil && grace.Err() != nil && ctx.Err() == nil {
		return timedOut(timeout)
	}
	return d.noteThrottle(ctx, err)
}

func timedOut(timeout time.Duration) error {
	return fault.New("chatgpt.response_timeout", fmt.Sprintf("the answer was not finished after %s", timeout), "do not send again")
}

// pursue follows the answer through closed tabs, lost connections and dead browsers, until giveUp.
func (d *driver) pursue(ctx context.Context, giveUp func(chatgpt.View) bool) error {
	for failures := 0; ; failures++ {
		began := time.Now()
		err := d.findTurn(ctx)
		if err == nil {
			err = d.follow(ctx, giveUp)
		}
		if time.Since(began) > time.Minute {
			failures = 0
		}
		switch {
		case failures == maxReconnects || ctx.Err() != nil:
			return err
		case fault.Is(err, "page.moved"):
			d.say("the tab was taken elsewhere; opening another")
			d.forgetTab()
		case chrome.Lost(err) || failures > 0 && fault.Is(err, "browser.cdp_unreachable", "page.load_failed"):
			d.say("lost the browser; reconnecting")
			d.disconnect()
			// Until the address is known, the tab is the best evidence that there is.
			d.distrustTab = d.run.State == runs.Sent && d.run.Work.ConversationID != "" || failures > 0
			if err := clock.Sleep(ctx, time.Duration(failures)*time.Second); err != nil {
				return err
			}
		default:
			return err
		}
	}
}

// findTurn leaves d.page on the run's conversation: in its own tab, else by its address, else among the recent chats.
func (d *driver) findTurn(ctx context.Context) error {
	if d.page != nil && d.run.State == runs.Sent {
		return nil
	}
	if err := d.connect(ctx); err != nil {
		return err
	}
	if err := d.reattach(ctx); err != nil {
		return err
	}
	switch {
	case d.page != nil && d.run.State == runs.Sent:
		return nil
	case d.page != nil:
		return d.confirmSend(ctx)
	case d.run.State != runs.Sent || d.run.Work.ConversationID == "":
		return d.search(ctx, lastSight{})
	}
	if err := d.newTab(ctx); err != nil {
		return err
	}
	if _, err := d.page.Open(ctx, d.run.Room.ConversationURL, d.run.Work.ConversationID); err != nil {
		return err
	}
	view, err := d.page.ScrollToEnd(ctx)
	if err == nil && d.anchor() == (chatgpt.Anchor{}) && view.Newest != nil {
		d.run.MessageAnchor.TurnID = view.Newest.ID
	}
	return err
}

func (d *driver) reattach(ctx context.Context) error {
	own, err := d.ownTabs(ctx)
	distrusted := d.distrustTab
	d.page, d.distrustTab = nil, false
	for _, info := range own {
		// A tab that was only being used to search says nothing about the press.
		if !distrusted && info.ID == d.run.Work.TabID && chatgpt.OnSite(info.URL) && d.run.Work.TabShowsRun {
			tab, err := d.browser.AttachTab(ctx, info.ID)
			if err != nil {
				return err
			}
			return d.use(ctx, tab)
		}
	}
	return err
}

func (d *driver) follow(ctx context.Context, giveUp func(chatgpt.View) bool) error {
	if d.patience.Detach && d.run.Work.ConversationID != "" {
		return errDetached
	}
	lastReport, quiet := time.Now(), d.Settings.QuietPeriod
	if d.run.Desired.Tool == chatgpt.DeepResearch {
		// The plan that comes first looks like a finished answer, but for its countdown.
		quiet *= reportQuietPeriods
	}
	answer, err := d.page.Follow(ctx, chatgpt.Following{
		Anchor: d.anchor(), URL: d.run.Room.ConversationURL, Conversation: d.run.Work.ConversationID,
		OtherChats: d.run.Work.OtherChats, Quiet: quiet,
		OnAddress: func(view chatgpt.View) error {
			if err := d.bind(ctx, view.URL); err != nil || !d.patience.Detach {
				return err
			}
			return errDetached
		},
		OnView: func(view chatgpt.View) error {
			if giveUp != nil && giveUp(view) {
				return errTimedOut
			}
			if view.Turn == nil {
				return nil
			}
			if time.Since(lastReport) > progressEvery {
				lastReport = time.Now()
				d.say("ChatGPT is %s (%s)", activity(view.Turn), time.Since(d.run.SentAt).Round(time.Second))
			}
			return d.sighted(view.Turn)
		},
		OnRead: func() {
			d.checkAttachments(ctx)
			d.photographed = false
			d.photograph(ctx)
		},
	})
	if err == nil {
		answer, err = d.withOutputs(ctx, answer)
	}
	if err != nil {
		d.photographed = false
		return err
	}
	d.checkProject(ctx)
	return d.accept(answer)
}

// sighted notes that the tab shows our turn, whose id the site may only now have settled.
func (d *driver) sighted(turn *chatgpt.Turn) error {
	if d.run.Work.TabShowsRun && d.run.MessageAnchor.TurnID == turn.ID {
		return nil
	}
	d.run.Work.TabShowsRun, d.run.MessageAnchor.TurnID = true, turn.ID
	return d.run.Save()
}

func activity(turn *chatgpt.Turn) string {
	if turn.HasAnswer {
		return "writing"
	}
	return "thinking"
}

func (d *driver) checkAttachments(ctx context.Context) {
	if names := d.attachedNames(); len(names) > 0 && !d.run.Upload.OK {
		d.run.Upload.OK, _ = d.page.ShowsFiles(ctx, d.anchor(), names)
	}
}

func (d *driver) accept(answer *chatgpt.Answer) error {
	response := &d.run.Response
	response.Method, response.MethodReason, response.Lost, response.FinishDetectedBy = answer.Method, answer.Reason, answer.Lost, answer.Evidence
	d.run.Actual.AnsweredBy = answer.Model
	if strings.TrimSpace(answer.Markdown) == "" {
		return fault.New("response.unreadable", "the answer has no text that can be read: "+strings.Join(answer.Lost, " "),
			"look at it in the conversation")
	}
	if len(d.attachedNames()) > 0 && !d.run.Upload.OK {
		d.warn("the sent message does not show every attachment; check that ChatGPT had them")
	}
	if strings.EqualFold(d.run.Desired.Level, "Pro") && answer.Model != "" && !strings.Contains(strings.ToLower(answer.Model), "pro") {
		d.warn("Pro was selected, but the page says that " + answer.Model + " answered")
	}
	for _, lost := range answer.Lost {
		d.say("not in the answer: %s", lost)
	}
	d.run.SetAnswer(answer.Markdown, false)
	d.run.State = runs.Answered
	return nil
}
