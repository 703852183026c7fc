package consult

import (
	"context"
	"errors"
	"slices"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/runs"
)

const tidyingTime = 10 * time.Second

// conclude records how far the run came, writes its folder and tidies the browser.
func (d *driver) conclude(ctx context.Context, outcome error) error {
	defer d.disconnect()
	if outcome != nil && errors.Is(context.Cause(ctx), errHandedBack) {
		return outcome
	}
	if outcome != nil && ctx.Err() != nil {
		if outcome = ctx.Err(); errors.Is(context.Cause(ctx), errCancelled) {
			outcome = cancelled()
		}
	}
	// The record is owed even after Ctrl-C.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyingTime)
	defer cancel()
	if errors.Is(outcome, errDetached) {
		outcome = nil
	}
	d.settle(outcome)
	if outcome != nil && d.page != nil && (d.run.Sent == runs.SentYes || d.run.Kind == runs.KindRead) {
		if partial, err := d.page.Partial(ctx, d.anchor()); err == nil && partial != "" {
			d.run.SetAnswer(partial, true)
		}
	}
	d.closeGiven()
	d.keepEvidence(ctx)
	d.keepSkeleton(ctx)
	if d.run.State.Final() || d.run.Work.Idle || d.run.State == runs.Unknown || needsPerson(outcome) {
		// The answer is durable before its tab goes, and the tab is gone before the run counts as done.
		if err := d.run.Save(); err != nil {
			return err
		}
		d.releaseTab(ctx, needsPerson(outcome))
	}
	d.releasePlace(ctx)
	if err := d.run.Publish(); err != nil {
		return err
	}
	return d.run.Err()
}

// settle moves the run to the state that the outcome means, and words the next step.
func (d *driver) settle(outcome error) {
	run := d.run
	if outcome == nil {
		if run.SetError(nil); run.State != runs.Answered {
			run.NextAction = collectLater(run.RunID)
		}
		return
	}
	failure := *fault.From(outcome)
	failure.Msg, d.remedy = d.redact(failure.Msg), failure.Next
	switch {
	case run.State == runs.Prepared || errors.Is(outcome, errNotSent):
		run.State, run.Sent = runs.Failed, runs.SentNo
	case errors.Is(outcome, chatgpt.ErrTurnOver), errors.Is(outcome, errCancelled), run.Kind == runs.KindRead && run.MessageAnchor.TurnID == "":
		run.State = runs.Failed
	case fault.Is(&failure, "run.interrupted", "browser.disconnected"):
		failure.Next = collectLater(run.RunID)
	default:
		failure.Next += "; " + collectLater(run.RunID)
		stillWorking := stopsEveryone(outcome) || fault.Is(outcome, "chatgpt.throttled") || fault.Is(outcome, "chatgpt.response_timeout") && !d.adopted
		run.Work.Idle = !stillWorking
	}
	if run.SetError(&failure); (run.Sent != runs.SentNo || run.Kind == runs.KindRead) && run.Room.ConversationURL != "" {
		run.Error += "; the conversation is " + run.Room.ConversationURL
	}
}

func collectLater(id string) string { return "collect the answer with: chatgpt-pro wait " + id }

func (d *driver) photograph(ctx context.Context) {
	if d.page == nil || d.photographed {
		return
	}
	png, err := d.page.Tab.Screenshot(ctx)
	if err == nil {
		err = d.run.Keep("screenshot", "final.png", png)
	}
	if d.photographed = err == nil; err != nil && ctx.Err() == nil {
		d.run.Warn("no screenshot could be taken")
	}
}

// keepEvidence saves what the page showed and did. None of it is worth failing a run for.
func (d *driver) keepEvidence(ctx context.Context) {
	if d.page == nil {
		return
	}
	d.photograph(ctx)
	console, network := d.page.Tab.Logs()
	for i := range console {
		console[i].Text = d.redact(console[i].Text)
	}
	for i := range network {
		network[i].URL = d.redact(network[i].URL)
	}
	for name, entries := range map[string]any{"console": console, "network": network} {
		data, err := store.Marshal(entries)
		if err == nil {
			err = d.run.Keep(name, name+".json", data)
		}
		if err != nil {
			d.run.Warn("the " + name + " log could not be saved")
		}
	}
}

func needsPerson(err error) bool { return fault.Is(err, "auth.login_required", "auth.challenge") }

// releaseTab closes the run's tab, if the browser is still there to be asked.
func (d *driver) releaseTab(ctx context.Context, forPerson bool) {
	// A slow screenshot must not use up the time for this.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyingTime)
	defer cancel()
	if d.browser == nil {
		if d.browser, _ = chrome.Attach(ctx, d.ChromeOptions()); d.browser == nil {
			return
		}
	}
	switch {
	case forPerson && d.page != nil && isOnlySiteTab(ctx, d.browser, d.page.Tab.ID):
		d.forgetTab()
	case forPerson && d.page != nil:
		// A sign-in page is not on the site, but no person took the tab there.
		if d.page.Tab.Close(ctx) == nil {
			d.forgetTab()
		}
	default:
		// A run that sent nothing has just put the picker back, or cleared the composer.
		if d.page != nil && d.run.Sent == runs.SentNo && d.run.Kind != runs.KindRead {
			d.page.Tab.AwaitSaves(ctx)
		}
		_ = d.closeTab(ctx)
	}
}

// isOnlySiteTab reports whether closing the tab would leave the user no page to log in on.
func isOnlySiteTab(ctx context.Context, browser *chrome.Browser, id string) bool {
	tabs, err := browser.Tabs(ctx)
	return err == nil && !slices.ContainsFunc(tabs, func(tab chrome.TabInfo) bool { return tab.ID != id && chatgpt.OnSite(tab.URL) })
}
